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
    scalar: str = "GLfloat"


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
    "VertexAttribI": Family("VertexAttribI4i", 4, leading=1, scalar="GLint"),
    "VertexAttribL": Family("VertexAttribL4d", 4, leading=1, scalar="GLdouble"),
    "EvalCoord1": Family("EvalCoord1f", 1),
    "EvalCoord2": Family("EvalCoord2f", 2),
    "Rect": Family("Rectf", 4),
    "RasterPos": Family("RasterPos4f", 4),
    "WindowPos4": Family("WindowPos4fMESA", 4),
    "WindowPos": Family("WindowPos3f", 3),
    "DrawTex": Family("DrawTexfOES", 5),
}
DEFAULTS = ["0", "0", "0", "1"]
NAME = re.compile(
    rf"(?P<family>{'|'.join(FAMILIES)})(?P<packed>P?)(?P<count>[1-4]?)(?P<normalized>N?)"
    r"(?P<type>u?[bsi]|[fdh])(?P<vector>v?)(?P<suffix>NV|MESA|OES|)"
)


@dataclass(frozen=True)
class Conversion:
    target: str
    arguments: list[str]


def unpacked(match: re.Match[str], family: Family, names: list[str]) -> list[str]:
    """The names are the type, perhaps whether it is normalized, and the word."""
    is_generic = len(names) == 3
    normalized = names[1] if is_generic else str(family.normalized).lower()
    allows_floats = str(is_generic and match["count"] != "4").lower()
    word = f"*{names[-1]}" if match["vector"] else names[-1]
    vector = f"unpack_attribute({names[0]}, {word}, {normalized}, {allows_floats})"
    return [f"{vector}[{index}]" for index in range(int(match["count"]))]


def converted(match: re.Match[str], family: Family, values: list[str]) -> list[str]:
    if match["vector"]:
        length = int(match["count"] or family.components // len(values))
        values = [f"{vector}[{index}]" for vector in values for index in range(length)]
    convert = "normalize" if family.normalized or match["normalized"] else f"static_cast<{family.scalar}>"
    return [f"{'half_to_float' if match['type'] == 'h' else convert}({value})" for value in values]


def find_conversion(command: Command) -> Conversion | None:
    match = NAME.fullmatch(command.name)
    if not match or command.alias or (match["suffix"] == "NV") != (match["type"] == "h"):
        return None
    family = FAMILIES[match["family"]]
    if family.target == command.name or (match["suffix"] == "OES") != family.target.endswith("OES"):
        return None
    names = [parameter.name for parameter in command.parameters]
    values = (unpacked if match["packed"] else converted)(match, family, names[family.leading :])
    values = (values + DEFAULTS[len(values) :])[: family.components]
    return Conversion(family.target, names[: family.leading] + values)
