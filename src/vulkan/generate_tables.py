"""Writes the runtime's tables from the Vulkan registry and the list of offered extensions.

Usage: generate_tables.py VK_XML EXTENSIONS_TXT FORMATS_DEF OUTPUT_DIRECTORY [PLATFORM...]

Each table is a file of macro calls, one a row:
  vk_functions.inc   FUNCTION(name, pointer type), what the runtime defines
  vk_commands.inc    COMMAND(API name, function, level, extension or Core)
  vk_extensions.inc  EXTENSION(name less VK_, revision, is for instances)
  vk_features.inc    FEATURES(structure type, number of members, mask of the true ones, extension or Core)
  vk_structures.inc  STRUCTURE(struct, structure type), for those that extend another
  vk_formats.inc     FORMAT(name), for the formats that Vulkan and formats.def both have
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

LEVELS = {
    "VkInstance": "Instance",
    "VkPhysicalDevice": "PhysicalDevice",
    "VkDevice": "Device",
    "VkQueue": "Device",
    "VkCommandBuffer": "Device",
}


def for_vulkan(elements: Iterable[Element]) -> list[Element]:
    return [element for element in elements if "vulkan" in element.get("api", "vulkan").split(",")]


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


def label_of(provider: Element) -> str:
    return "Core" if provider.tag == "feature" else name_of(provider).removeprefix("VK_")


def definition(table: dict[str, Element], name: str) -> Element:
    return table[table[name].get("alias", name)]


def read_offered(path: Path) -> dict[str, list[str]]:
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return {words[0]: words[1:] for words in lines if words}


class Registry:
    def __init__(self, path: Path, offered: dict[str, list[str]], platforms: list[str]) -> None:
        self.root = parse(path).getroot()
        self.features_on = offered
        self.commands = {name_of(item): item for item in for_vulkan(self.root.findall("commands/command"))}
        self.types = {name_of(item): item for item in for_vulkan(self.root.findall("types/type"))}
        extensions = self.root.findall("extensions/extension")
        usable = [item for item in extensions if item.get("platform") in (None, *platforms)]
        self.extensions = sorted((item for item in usable if name_of(item) in offered), key=name_of)
        self.versions = [item for item in self.root.findall("feature") if name_of(item) in offered]
        self.providers = self.versions + self.extensions
        self.available = set(map(name_of, self.providers))
        if unknown := set(offered) - set(map(name_of, extensions + self.versions)):
            sys.exit(f"the registry lacks {', '.join(sorted(unknown))}")

    def holds(self, condition: str) -> bool:
        choices = re.sub(r"[()]", "", condition).split(",")
        return any(self.available.issuperset(choice.split("+")) for choice in choices)

    def required(self, provider: Element, tag: str) -> Iterator[str]:
        for block in for_vulkan(provider.findall("require")):
            if all(
                self.holds(block.attrib[key])
                for key in ("depends", "extension", "feature")
                if key in block.attrib
            ):
                yield from map(name_of, block.findall(tag))

    def provided_commands(self) -> Iterator[tuple[str, Element, str]]:
        for provider in self.providers:
            for name in self.required(provider, "command"):
                yield name, definition(self.commands, name), label_of(provider)

    def extending_structs(self, extension: Element) -> list[Element]:
        types = [definition(self.types, name) for name in self.required(extension, "type")]
        return [item for item in types if item.get("structextends")]


def structure_type(struct: Element) -> str:
    return struct.findall("member")[0].attrib["values"]


def function_rows(registry: Registry) -> list[str]:
    names = {name_of(command) for _, command, _ in registry.provided_commands()}
    return [f"FUNCTION({name.removeprefix('vk')}, PFN_{name})" for name in sorted(names)]


def command_rows(registry: Registry) -> list[str]:
    rows = []
    for name, command, provider in sorted(registry.provided_commands(), key=lambda entry: entry[0]):
        level = LEVELS.get(command.findtext("param/type", ""), "Global")
        rows.append(f"COMMAND({name}, {name_of(command).removeprefix('vk')}, {level}, {provider})")
    return rows


def extension_rows(registry: Registry) -> list[str]:
    rows = []
    for extension in registry.extensions:
        enums = extension.findall("require/enum[@value]")
        revision = next(item.attrib["value"] for item in enums if name_of(item).endswith("_SPEC_VERSION"))
        is_instance = str(extension.get("type") == "instance").lower()
        rows.append(f"EXTENSION({name_of(extension).removeprefix('VK_')}, {revision}, {is_instance})")
    return rows


def feature_rows(registry: Registry) -> list[str]:
    rows = {}  # an extension's row replaces that of the version which took it in
    for provider in registry.providers:
        wanted = set(registry.features_on[name_of(provider)])
        for struct in registry.extending_structs(provider):
            if "VkPhysicalDeviceFeatures2" in struct.attrib["structextends"]:
                members = [name_of(member) for member in struct.findall("member")[2:]]
                mask = sum(
                    1 << index
                    for index, member in enumerate(members)
                    if member in registry.features_on[name_of(provider)]
                )
                rows[structure_type(struct)] = f"{len(members)}, {mask:#x}, {label_of(provider)}"
                wanted -= set(members)
        if wanted:
            sys.exit(f"{name_of(provider)} has no feature named {', '.join(sorted(wanted))}")
    return [f"FEATURES({key}, {rest})" for key, rest in rows.items()]


def structure_rows(registry: Registry) -> list[str]:
    structs = [struct for provider in registry.providers for struct in registry.extending_structs(provider)]
    return sorted({f"STRUCTURE({name_of(struct)}, {structure_type(struct)})" for struct in structs})


def format_rows(registry: Registry, formats: Path) -> list[str]:
    theirs = {name_of(item) for item in registry.root.findall("formats/format")}
    ours = re.findall(r"^\w+\((\w+)", formats.read_text(), re.MULTILINE)
    return [f"FORMAT({name})" for name in ours if f"VK_FORMAT_{name}" in theirs]


def main() -> None:
    vk_xml, extensions, formats, output = map(Path, sys.argv[1:5])
    registry = Registry(vk_xml, read_offered(extensions), sys.argv[5:])
    tables = {
        "functions": function_rows(registry),
        "commands": command_rows(registry),
        "extensions": extension_rows(registry),
        "features": feature_rows(registry),
        "structures": structure_rows(registry),
        "formats": format_rows(registry, formats),
    }
    for name, rows in tables.items():
        (output / f"vk_{name}.inc").write_text("".join(f"{row}\n" for row in rows))


if __name__ == "__main__":
    main()
