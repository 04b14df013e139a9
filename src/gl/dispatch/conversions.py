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
    count = int(match[2] or 1)
    names = [parameter.name for parameter in command.parameters]
    values = (
        [f"{names[-1]}[{index}]" for index in range(count)]
        if match[4]
        else names[family.leading :]
    )
    convert = "normalize" if family.normalized or match[3] else "static_cast<GLfloat>"
    floats = [f"{convert}({value})" for value in values] + DEFAULTS[
        count : family.components
    ]
    return Conversion(family.target, names[: family.leading] + floats)
