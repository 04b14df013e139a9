"""The entry points that set uniforms, which differ only in the shape of their values."""

import re
from collections.abc import Iterator

from registry import Command, Registry

NAME = re.compile(r"(Program)?Uniform(Matrix)?([1-4])(?:x([2-4]))?(?:f|d|u?i(?:64)?)(v?)(?:ARB|EXT|NV)?")


def uniform_functions(registry: Registry) -> Iterator[Command]:
    return (each for each in registry.commands.values() if NAME.fullmatch(each.name) and not each.alias)


def set_uniform_arguments(command: Command) -> str:
    """Those of gl::set_uniform: the program, the location, the count, the shape and the values."""
    match = NAME.fullmatch(command.name)
    assert match
    names = [parameter.name for parameter in command.parameters]
    program = f"named_program(context_, {names.pop(0)})" if match[1] else "program_in_use(context_)"
    scalar = command.parameters[-1].type.removeprefix("const").strip(" *")
    if match[2]:
        location, count, transpose, values = names
        shape = f"{match[4] or match[3]}, {match[3]}, {transpose}"
    elif match[5]:
        location, count, values = names
        shape = match[3]
    else:
        location, count, values = names[0], "1", f"std::array{{{', '.join(names[1:])}}}.data()"
        shape = match[3]
    return f"{program}, {location}, {count}, shape_of<{scalar}>({shape}), {values}"
