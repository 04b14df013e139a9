"""The entry points that only convert their arguments, such as glColor3ubv, and call their family's widest."""

import re
from dataclasses import dataclass

from registry import Command


@dataclass(frozen=True)
class Family:
    target: str
    components: int
    normalized: bool = False
    leading: int = 0  # arguments that are passed on as they are


FAMILIES = {
    "Color": Family("Color4f", 4, normalized=True),
    "SecondaryColor": Family("SecondaryColor3f", 3, normalized=True),
    "Normal": Family("Normal3f", 3, normalized=True),
    "FogCoord": Family("FogCoordf", 1),
    "Index": Family("Indexf", 1),
    "TexCoord": Family("TexCoord4f", 4),
    "MultiTexCoord": Family("MultiTexCoord4f", 4, leading=1),
    "Vertex": Family("Vertex4f", 4),
    "VertexAttrib": Family("VertexAttrib4f", 4, leading=1),
    "EvalCoord1": Family("EvalCoord1f", 1),
    "EvalCoord2": Family("EvalCoord2f", 2),
    "Rect": Family("Rectf", 4),
    "RasterPos": Family("RasterPos4f", 4),
    "WindowPos": Family("WindowPos3f", 3),
}
DEFAULTS = ["0", "0", "0", "1"]
NAME = re.compile(rf"({'|'.join(FAMILIES)})([1-4]?)(N?)(?:u?[bsi]|f|d)(v?)")


@dataclass(frozen=True)
class Conversion:
    target: str
    arguments: list[str]


def find_conversion(command: Command) -> Conversion | None:
    match = NAME.fullmatch(command.name)
    if not match or FAMILIES[match[1]].target == command.name:
        return None
    family = FAMILIES[match[1]]
    names = [parameter.name for parameter in command.parameters]
    values = names[family.leading :]
    if match[4]:
        length = int(match[2] or family.components // len(values))
        values = [f"{vector}[{index}]" for vector in values for index in range(length)]
    convert = "normalize" if family.normalized or match[3] else "static_cast<GLfloat>"
    floats = [f"{convert}({value})" for value in values] + DEFAULTS[len(values) : family.components]
    return Conversion(family.target, names[: family.leading] + floats)
