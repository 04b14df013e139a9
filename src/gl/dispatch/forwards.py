"""The entry points that are another one with an object selected, or with fixed-point arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from registry import Apis, Command, Parameter, Registry


@dataclass(frozen=True)
class Shape:
    """A family of EXT_direct_state_access: direct/selection.h has the selectors."""

    pattern: str  # of the name without "EXT"
    target: str
    selector: str
    dropped: int = 1  # leading arguments that only the selector takes
    shared: int = 0  # those after them that both take
    inserted: str = ""  # a first argument for the target


SHAPES = [
    Shape(r"Matrix(Load|Mult)(Transpose|)([fd])", r"\1\2Matrix\3", "MatrixSelector"),
    Shape(r"Matrix(Push|Pop)", r"\1Matrix", "MatrixSelector"),
    Shape(r"Matrix(\w+)", r"\1", "MatrixSelector"),
    Shape(r"MultiTexCoordPointer", "TexCoordPointer", "ClientUnitSelector"),
    Shape(r"BindMultiTexture", "BindTexture", "UnitSelector"),
    Shape(r"GenerateMultiTexMipmap", "GenerateMipmap", "UnitSelector"),
    Shape(r"GenerateTextureMipmap", "GenerateMipmap", "TextureSelector", shared=1),
    Shape(r"VertexArray(\w+)Offset", r"\1Pointer", "ArraySourceSelector", dropped=2),
    Shape(r"VertexArray(\w+)", r"\1", "VertexArraySelector"),
    Shape(r"(\w+)VertexArrayAttrib", r"\1VertexAttribArray", "VertexArraySelector"),
    Shape(r"CheckNamedFramebufferStatus", "CheckFramebufferStatus", "FramebufferSelector"),
    Shape(r"(\w*)Named(Framebuffer\w+)", r"\1\2", "FramebufferSelector", inserted="GL_FRAMEBUFFER"),
    Shape(r"Framebuffer(DrawBuffers?|ReadBuffer)", r"\1", "FramebufferSelector"),
    Shape(r"(\w*)Named(Renderbuffer\w+)", r"\1\2", "RenderbufferSelector", inserted="GL_RENDERBUFFER"),
    Shape(r"(\w*)Named(Buffer\w*)", r"\1\2", "BufferSelector", inserted="GL_ARRAY_BUFFER"),
    Shape(r"(\w*)Named(Program\w+)", r"\1\2", "AssemblyProgramSelector", shared=1),
    Shape(r"(\w*)MultiTex(\w+)", r"\1Tex\2", "UnitSelector"),
    Shape(r"(\w*)Texture(\w+)", r"\1Tex\2", "TextureSelector", shared=1),
]
FIXED_POINT = re.compile(r"(\w+)x(v?)(OES|)")
FIXED_POINT_EXTENSIONS = {"OES_draw_texture", "OES_texture_cube_map"}


@dataclass(frozen=True)
class Forward:
    command: Command
    target: str
    arguments: list[str]
    selector: str = ""
    dropped: int = 0


def passed(parameter: Parameter, wanted: Parameter) -> str:
    is_offset = "*" in wanted.type and "*" not in parameter.type
    return f"reinterpret_cast<{wanted.type}>({parameter.name})" if is_offset else parameter.name


def direct_forward(registry: Registry, command: Command, functions: set[str]) -> Forward | None:
    for shape in SHAPES:
        if not (match := re.fullmatch(shape.pattern + "EXT", command.name)):
            continue
        names = [match.expand(shape.target) + suffix for suffix in ("ARB", "", "EXT")]
        if not (target := next((name for name in names if name in functions), None)):
            return None
        given = command.parameters[shape.dropped :]
        wanted = registry.commands[target].parameters[-len(given) :]
        arguments = ([shape.inserted] if shape.inserted else []) + list(map(passed, given, wanted))
        selected = ", ".join(each.name for each in command.parameters[: shape.dropped + shape.shared])
        selector = f"const {shape.selector} selector(context_, {selected})"
        return Forward(command, target, arguments, selector, shape.dropped)
    return None


def from_fixed_point(command: Command, parameter: Parameter, wanted: Parameter) -> str:
    """With the conversions of es1/fixed_point.h."""
    name = "pname" if any(each.name == "pname" for each in command.parameters) else "GL_NONE"
    if "const GLfixed *" in parameter.type:
        count = {"m": "16", "coords": "5"}.get(parameter.name, "4")
        length = f"values_of_parameter({name})" if name == "pname" else count
        return f"FixedInput({name}, {parameter.name}, {length}).floats()"
    if "GLfixed *" in parameter.type:
        return f"FixedOutput({name}, {parameter.name}).floats()"
    return parameter.name if parameter.type == wanted.type else f"from_fixed({name}, {parameter.name})"


def fixed_point_forward(registry: Registry, command: Command, functions: set[str]) -> Forward | None:
    match = FIXED_POINT.fullmatch(command.name.replace("GetFixedv", "GetFloatxv"))
    if not match or command.alias:
        return None
    names = [f"{match[1]}f{match[2]}{match[3]}", f"{match[1]}f{match[2]}", match[1] + match[2]]
    if not (target := next((name for name in names if name in functions), None)):
        return None
    pairs = zip(command.parameters, registry.commands[target].parameters, strict=True)
    return Forward(command, target, [from_fixed_point(command, *pair) for pair in pairs])


def find_forwards(registry: Registry, defined: set[str]) -> Iterator[Forward]:
    """Those whose targets are defined, or are earlier forwards."""
    functions = set(defined)
    for provision in registry.provisions:
        command = registry.commands.get(provision.name)
        if not command or command.name in functions:
            continue
        forward = None
        if provision.extension == "EXT_direct_state_access":
            forward = direct_forward(registry, command, functions)
        elif (
            provision.apis == Apis.ES1 and provision.version or provision.extension in FIXED_POINT_EXTENSIONS
        ):
            forward = fixed_point_forward(registry, command, functions)
        if forward:
            functions.add(command.name)
            yield forward
