"""Writes the files that come from gl.xml: generate.py GL_XML [--defined LIST] OUTPUT...

An output's file name says what goes into it. LIST comes from find_entry_points.py.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from conversions import find_conversion
from forwards import find_forwards
from registry import Command, Provision, Registry
from uniforms import set_uniform_arguments, uniform_functions

TOKEN_LIMIT = 0x10000  # gl::kTokenLimit


def parameter_list(command: Command) -> str:
    parameters = ["Context& context_"] + [f"{each.type} {each.name}" for each in command.parameters]
    return f"({', '.join(parameters)})"


def provision_row(macro: str, item: str, provision: Provision) -> str:
    return f"{macro}({item}, {int(provision.apis)}, {provision.version}, {provision.extension or 'None'})"


def types_header(registry: Registry) -> Iterator[str]:
    yield "#pragma once\n#include <KHR/khrplatform.h>"
    yield from registry.types
    yield from (f"#define {name} {value}" for name, value in registry.tokens.items())
    yield "namespace tepui::gl {\nenum class Ext : unsigned short {\nNone,"
    yield from (f"{name}," for name in registry.extensions)
    yield "Count\n};\n}"


def api_header(registry: Registry) -> Iterator[str]:
    yield '#pragma once\n#include "gl/dispatch/types.h"'
    yield "namespace tepui::gl {\nclass Context;\n#pragma GCC visibility push(hidden)\nnamespace api {"
    yield from (f"{each.result} {each.name}{parameter_list(each)};" for each in registry.commands.values())
    yield "}\n#pragma GCC visibility pop\n}"


def token_rows(registry: Registry) -> Iterator[str]:
    values = {name: int(text.rstrip("ul"), 0) for name, text in registry.tokens.items()}
    values = {name: value for name, value in values.items() if 0 <= value < TOKEN_LIMIT}
    provisions = [provision for provision in registry.provisions if provision.name in values]
    names: dict[int, str] = {}
    for provision in provisions:
        if not provision.name.endswith("_BIT"):
            names.setdefault(values[provision.name], provision.name)
    yield from (f'TOKEN_NAME({value}, "{name}")' for value, name in sorted(names.items()))
    yield from (provision_row("TOKEN_PROVISION", str(values[each.name]), each) for each in provisions)
    yield from (f"EXTENSION({name}, {int(apis)})" for name, apis in registry.extensions.items())


def uniform_rows(registry: Registry) -> Iterator[str]:
    for command in uniform_functions(registry):
        yield f"SET_UNIFORM({command.name}, {parameter_list(command)}, {set_uniform_arguments(command)})"


def entry_point_rows(registry: Registry, defined: set[str]) -> Iterator[str]:
    functions = defined | {command.name for command in uniform_functions(registry)}
    functions |= {each.command.name for each in find_forwards(registry, defined)}
    for command in registry.commands.values():
        conversion = find_conversion(command)
        if conversion and conversion.target in defined and command.name not in defined:
            functions.add(command.name)
            call = ", ".join([conversion.target, *conversion.arguments])
            yield f"CONVERSION({command.name}, {parameter_list(command)}, {call})"
    yield from (f"FUNCTION({name})" for name in sorted(functions))

    def function_of(name: str) -> str | None:
        return next(
            (each for each in (name, registry.commands[name].alias) if each in functions),
            None,
        )

    provisions = [provision for provision in registry.provisions if provision.name in registry.commands]
    in_a_version = {provision.name for provision in provisions if provision.version}
    for name in sorted(registry.commands):
        if function := function_of(name):
            yield f"NAME({name}, {function})"
        elif name in in_a_version:
            yield f"MISSING({name})"
    for provision in provisions:
        if function := function_of(provision.name):
            yield provision_row("PROVISION", function, provision)


def forward_rows(registry: Registry, defined: set[str]) -> Iterator[str]:
    for each in find_forwards(registry, defined):
        head = f"{each.command.result}, {each.command.name}, {parameter_list(each.command)}"
        arguments = ", ".join(["context_", *each.arguments])
        yield f"FORWARD({head}, {each.dropped}, {each.selector}, {each.target}, ({arguments}))"


def with_optional_macros(rows: Iterator[str], macros: list[str]) -> Iterator[str]:
    """Lets a file that includes the rows define only the macros that it needs."""
    yield from (f"#ifndef {macro}\n#define {macro}(...)\n#endif" for macro in macros)
    yield from rows
    yield from (f"#undef {macro}" for macro in macros)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("outputs", type=Path, nargs="+")
    parser.add_argument("--defined", type=Path)
    arguments = parser.parse_args()
    registry = Registry(arguments.registry)
    defined = set(arguments.defined.read_text().split()) if arguments.defined else set()
    contents = {
        "types.h": types_header(registry),
        "api.h": api_header(registry),
        "uniform_functions.def": uniform_rows(registry),
        "tokens.def": with_optional_macros(
            token_rows(registry), ["TOKEN_NAME", "TOKEN_PROVISION", "EXTENSION"]
        ),
        "forwards.def": with_optional_macros(forward_rows(registry, defined), ["FORWARD"]),
        "entry_points.def": with_optional_macros(
            entry_point_rows(registry, defined),
            ["CONVERSION", "FUNCTION", "NAME", "MISSING", "PROVISION"],
        ),
    }
    for output in arguments.outputs:
        text = "\n".join(["// Generated from gl.xml.", *contents[output.name], ""])
        if not output.exists() or output.read_text() != text:
            output.write_text(text)


if __name__ == "__main__":
    main()
