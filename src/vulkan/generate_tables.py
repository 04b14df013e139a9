"""Writes the runtime's tables from the Vulkan registry and the list of offered extensions.

Usage: generate_tables.py VK_XML EXTENSIONS_TXT FORMATS_DEF OUTPUT_DIRECTORY [PLATFORM...]

Each table is a file of macro calls, one a row:
  vk_functions.inc   FUNCTION(name, pointer type), what the runtime defines
  vk_commands.inc    COMMAND(API name, function, level, extension or Core)
  vk_versions.inc    VERSION(major, minor, needs...)
  vk_extensions.inc  EXTENSION(name less VK_, revision, is for instances, needs...)
  vk_features.inc    FEATURES(structure type, number of members) and FEATURE(structure type, member, needs...)
  vk_promoted.inc    PROMOTED(structure type, struct, version's struct, member), for properties that both have
  vk_structures.inc  STRUCTURE(struct, structure type), for those that extend another
  vk_formats.inc     FORMAT(name), for the formats that Vulkan and formats.def both have
  vk_planar.inc      PLANAR(format, planes, bits, width divisor, height divisor, luma format, chroma format)
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from offers import Offer, read_offers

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


class Registry:
    def __init__(self, path: Path, offered: dict[str, Offer], platforms: list[str]) -> None:
        self.root = parse(path).getroot()
        self.offers = offered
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

    def structs_extending(self, base: str) -> list[Element]:
        structs = {name_of(item): item for each in self.providers for item in self.extending_structs(each)}
        return [item for item in structs.values() if base in item.attrib["structextends"].split(",")]


def structure_type(struct: Element) -> str:
    return struct.findall("member")[0].attrib["values"]


def own_members(struct: Element) -> list[str]:
    return [name for name in map(name_of, struct.findall("member")) if name not in ("sType", "pNext")]


def row(macro: str, *arguments: object) -> str:
    return f"{macro}({', '.join(map(str, arguments))})"


def function_rows(registry: Registry) -> list[str]:
    names = {name_of(command) for _, command, _ in registry.provided_commands()}
    return [f"FUNCTION({name.removeprefix('vk')}, PFN_{name})" for name in sorted(names)]


def command_rows(registry: Registry) -> list[str]:
    rows = []
    for name, command, provider in sorted(registry.provided_commands(), key=lambda entry: entry[0]):
        level = LEVELS.get(command.findtext("param/type", ""), "Global")
        rows.append(f"COMMAND({name}, {name_of(command).removeprefix('vk')}, {level}, {provider})")
    return rows


def version_rows(registry: Registry) -> list[str]:
    return [
        row("VERSION", *version.attrib["number"].split("."), *registry.offers[name_of(version)].needs)
        for version in registry.versions
    ]


def extension_rows(registry: Registry) -> list[str]:
    rows = []
    for extension in registry.extensions:
        enums = extension.findall("require/enum[@value]")
        revision = next(item.attrib["value"] for item in enums if name_of(item).endswith("_SPEC_VERSION"))
        is_instance = str(extension.get("type") == "instance").lower()
        needs = registry.offers[name_of(extension)].needs
        rows.append(row("EXTENSION", label_of(extension), revision, is_instance, *needs))
    return rows


def feature_rows(registry: Registry) -> list[str]:
    """A feature is true in every struct that has a member of its name."""
    needs = {
        feature: offer.needs + more
        for offer in registry.offers.values()
        for feature, more in offer.features.items()
    }
    base = "VkPhysicalDeviceFeatures2"
    structs = {structure_type(item): own_members(item) for item in registry.structs_extending(base)}
    structs[structure_type(registry.types[base])] = own_members(registry.types["VkPhysicalDeviceFeatures"])
    if unknown := set(needs).difference(*structs.values()):
        sys.exit(f"no offered struct has a feature named {', '.join(sorted(unknown))}")
    rows = []
    for kind, members in structs.items():
        rows.append(row("FEATURES", kind, len(members)))
        rows += [row("FEATURE", kind, at, *needs[name]) for at, name in enumerate(members) if name in needs]
    return rows


def promoted_rows(registry: Registry) -> list[str]:
    structs = registry.structs_extending("VkPhysicalDeviceProperties2")
    versions = [item for item in structs if re.search(r"Vulkan\d+Properties", name_of(item))]
    homes = {member: name_of(version) for version in versions for member in own_members(version)}
    return [
        row("PROMOTED", structure_type(struct), name_of(struct), homes[member], member)
        for struct in structs
        if struct not in versions
        for member in own_members(struct)
        if member in homes
    ]


def structure_rows(registry: Registry) -> list[str]:
    structs = [struct for provider in registry.providers for struct in registry.extending_structs(provider)]
    return sorted({f"STRUCTURE({name_of(struct)}, {structure_type(struct)})" for struct in structs})


def format_rows(registry: Registry, formats: Path) -> list[str]:
    theirs = {name_of(item) for item in registry.root.findall("formats/format")}
    ours = re.findall(r"^\w+\((\w+)", formats.read_text(), re.MULTILINE)
    return [f"FORMAT({name})" for name in ours if f"VK_FORMAT_{name}" in theirs]


def planar_rows(registry: Registry) -> list[str]:
    rows = []
    for item in registry.root.findall("formats/format[plane]"):
        planes = [plane.attrib for plane in item.findall("plane")]
        bits = item.findall("component")[0].attrib["bits"]
        divisors = planes[1]["widthDivisor"], planes[1]["heightDivisor"]
        formats = planes[0]["compatible"], planes[1]["compatible"]
        rows.append(row("PLANAR", name_of(item), len(planes), bits, *divisors, *formats))
    return rows


def main() -> None:
    vk_xml, extensions, formats, output = map(Path, sys.argv[1:5])
    registry = Registry(vk_xml, read_offers(extensions), sys.argv[5:])
    tables = {
        "functions": function_rows(registry),
        "commands": command_rows(registry),
        "versions": version_rows(registry),
        "extensions": extension_rows(registry),
        "features": feature_rows(registry),
        "promoted": promoted_rows(registry),
        "structures": structure_rows(registry),
        "formats": format_rows(registry, formats),
        "planar": planar_rows(registry),
    }
    for name, rows in tables.items():
        (output / f"vk_{name}.inc").write_text("".join(f"{line}\n" for line in rows))


if __name__ == "__main__":
    main()
