"""What the dispatch generator needs to know of gl.xml."""

import enum
import xml.etree.ElementTree as ET
from dataclasses import dataclass, replace
from pathlib import Path


class Apis(enum.IntFlag):
    """The bits of gl::Flavors."""

    ES1 = 1
    ES2 = 2
    COMPATIBILITY = 4
    CORE = 8


DESKTOP = Apis.COMPATIBILITY | Apis.CORE
ALL = DESKTOP | Apis.ES1 | Apis.ES2
BY_API = {
    None: ALL,
    "gles1": Apis.ES1,
    "gles2": Apis.ES2,
    "gl": DESKTOP,
    "glcore": Apis.CORE,
}
BY_SUPPORT = BY_API | {"gl": Apis.COMPATIBILITY}
BY_PROFILE = {"compatibility": Apis.COMPATIBILITY, "core": Apis.CORE}
# Extensions that gl.xml leaves out. They have no commands or tokens.
UNLISTED_EXTENSIONS = {
    "APPLE_packed_pixels": Apis.COMPATIBILITY,
    "ATI_blend_equation_separate": Apis.COMPATIBILITY,
    "ATI_texture_compression_3dc": Apis.COMPATIBILITY,
    "EXT_demote_to_helper_invocation": DESKTOP | Apis.ES2,
    "EXT_frag_depth": Apis.ES2,
    "EXT_shader_clock": DESKTOP | Apis.ES2,
    "EXT_texture_edge_clamp": Apis.COMPATIBILITY,
    "EXT_texture_rectangle": Apis.COMPATIBILITY,
    "INTEL_shader_atomic_float_minmax": DESKTOP,
    "MESA_texture_signed_rgba": DESKTOP,
    "NV_pack_subimage": Apis.ES2,
    "OES_EGL_sync": Apis.ES1 | Apis.ES2,
    "OES_depth_texture_cube_map": Apis.ES2,
    "SUN_multi_draw_arrays": Apis.COMPATIBILITY,
}


# The extensions whose functions are those of the same name without the suffix, where gl.xml does not say so.
SUFFIXED = {
    "ARB_robustness",
    "EXT_blend_func_extended",
    "EXT_disjoint_timer_query",
    "EXT_occlusion_query_boolean",
    "EXT_robustness",
    "EXT_separate_shader_objects",
    "EXT_texture_object",
    "MESA_framebuffer_flip_y",
    "NV_copy_image",
    "NV_draw_buffers",
    "NV_read_buffer",
    "NV_texture_barrier",
    "OES_blend_equation_separate",
    "OES_blend_func_separate",
    "OES_blend_subtract",
    "OES_fixed_point",
    "OES_framebuffer_object",
    "OES_single_precision",
    "OES_texture_3D",
    "OES_texture_cube_map",
}
UNLISTED_ALIASES = {
    "DisableClientStateiEXT": "DisableClientStateIndexedEXT",
    "EnableClientStateiEXT": "EnableClientStateIndexedEXT",
    "GetPointeri_vEXT": "GetPointerIndexedvEXT",
    "GetUniformi64vNV": "GetUniformi64vARB",
    "GetUniformui64vNV": "GetUniformui64vARB",
    "PrimitiveRestartIndexNV": "PrimitiveRestartIndex",
}


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str


@dataclass(frozen=True)
class Command:
    name: str  # without "gl"
    result: str
    parameters: tuple[Parameter, ...]
    alias: str | None


@dataclass(frozen=True)
class Provision:
    """A version or an extension brings a command or a token to some APIs."""

    name: str
    apis: Apis
    version: int = 0
    extension: str | None = None


def type_of(declaration: ET.Element) -> str:
    return "".join(declaration.itertext()).removesuffix(declaration.findtext("name", "")).strip()


def read_command(element: ET.Element) -> Command:
    prototype = element.findall("proto")[0]
    alias = element.find("alias")
    return Command(
        prototype.findtext("name", "").removeprefix("gl"),
        type_of(prototype),
        tuple(Parameter(type_of(each), each.findtext("name", "")) for each in element.findall("param")),
        None if alias is None else alias.attrib["name"].removeprefix("gl"),
    )


def required(block: ET.Element, apis: Apis) -> list[tuple[str, Apis]]:
    apis &= BY_API.get(block.get("api"), Apis(0)) & BY_PROFILE.get(block.get("profile", ""), ALL)
    items = block.findall("command") + block.findall("enum")
    return [(item.attrib["name"].removeprefix("gl"), apis) for item in items if apis]


def read_versions(root: ET.Element) -> list[Provision]:
    provisions: list[Provision] = []
    for feature in root.findall("feature"):
        apis = BY_API.get(feature.get("api"), Apis(0))
        version = int(feature.attrib["number"].replace(".", ""))
        for block in feature.findall("require"):
            provisions += [Provision(name, where, version) for name, where in required(block, apis)]
        removed = {
            name: where for block in feature.findall("remove") for name, where in required(block, apis)
        }
        if removed:
            provisions = [Provision(p.name, p.apis & ~removed.get(p.name, 0), p.version) for p in provisions]
    return provisions


class Registry:
    def __init__(self, path: Path) -> None:
        root = ET.parse(path).getroot()
        self.types = [
            "".join(element.itertext())
            for element in root.findall("types/type")
            if element.get("name") != "khrplatform"
        ]
        self.tokens = {
            element.attrib["name"]: element.attrib["value"] + element.get("type", "")
            for element in root.findall("enums/enum")
            if element.get("api") != "gles2"
        }
        self.commands = {c.name: c for c in map(read_command, root.findall("commands/command"))}
        self.provisions = read_versions(root)
        self.extensions = dict(UNLISTED_EXTENSIONS)
        for element in root.findall("extensions/extension"):
            self.add_extension(element)
        suffixed = {
            each.name: each.name.removesuffix(each.extension.split("_")[0])
            for each in self.provisions
            if each.extension and each.extension in SUFFIXED
        }
        for name, alias in (suffixed | UNLISTED_ALIASES).items():
            if name != alias and alias in self.commands:
                self.commands[name] = replace(self.commands[name], alias=alias)

    def add_extension(self, element: ET.Element) -> None:
        name = element.attrib["name"].removeprefix("GL_")
        apis = Apis(sum(BY_SUPPORT.get(api, 0) for api in element.attrib["supported"].split("|")))
        if not apis or not name.isidentifier():
            return
        self.extensions[name] = apis
        for block in element.findall("require"):
            self.provisions += [Provision(item, where, 0, name) for item, where in required(block, ALL)]
