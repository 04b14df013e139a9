"""Turns a GPU's table of packets and instructions into a header for util/bit_layout.h.

docs/virtual-gpus.md gives the table's syntax.
"""

import argparse
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

MEMBER_TYPES = {"uint": "uint32_t", "hex": "uint32_t", "int": "int32_t", "bool": "bool", "float": "float"}
WIDEST_FIELD = 32
ADDRESS = "address"

NUMBER = r"(?:0x[0-9a-f]+|\d+)"
RECORD = re.compile(r"record (\w+) (\d+)(?: in (\w+))?")
ENUMERATOR = re.compile(rf"(\w+) ({NUMBER})")
FIELD = re.compile(rf"(\w+) (\d+) (\d+)(?: = ({NUMBER})|(?: (\w+))??(?: shift (\d+))?(?: minus (\d+))?)")


@dataclass
class Field:
    name: str
    start: int
    width: int
    type: str
    fixed: int | None
    shift: int
    minus: int


@dataclass
class Record:
    name: str
    bits: int
    family: str | None
    fields: list[Field] = field(default_factory=list)


@dataclass
class Table:
    namespace: str = ""
    includes: list[str] = field(default_factory=list)
    borrowed: list[str] = field(default_factory=list)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)


def parse_field(line: str, record: Record, table: Table) -> Field:
    if not (found := FIELD.fullmatch(line)):
        raise ValueError("expected NAME START WIDTH [TYPE] [shift N] [minus N], or NAME START WIDTH = VALUE")
    name, start, width, fixed, kind, shift, minus = found.groups()
    value = None if fixed is None else int(fixed, 0)
    new = Field(name, int(start), int(width), kind or "uint", value, int(shift or 0), int(minus or 0))
    if new.type not in [*MEMBER_TYPES, *table.enums, *table.borrowed, ADDRESS]:
        raise ValueError(f"there is no type {new.type}")
    widest = 2 * WIDEST_FIELD - new.shift if new.type == ADDRESS else WIDEST_FIELD
    if not 0 < new.width <= widest or new.start + new.width > record.bits:
        raise ValueError(f"{name} is wider than {widest} bits, or outside its record")
    for old in record.fields:
        if old.start < new.start + new.width and new.start < old.start + old.width:
            raise ValueError(f"{name} overlaps {old.name}")
    return new


def parse(path: Path) -> Table:
    table = Table()
    current: Record | dict[str, int] | None = None
    for number, raw in enumerate(path.read_text().splitlines(), 1):
        if not (line := " ".join(raw.partition("#")[0].split())):
            continue
        try:
            if raw[0].isspace() and isinstance(current, Record):
                current.fields.append(parse_field(line, current, table))
            elif raw[0].isspace() and isinstance(current, dict) and (found := ENUMERATOR.fullmatch(line)):
                current[found[1]] = int(found[2], 0)
            elif line.startswith("namespace "):
                table.namespace = line.split()[1]
            elif line.startswith("uses "):
                table.includes.append(line.split()[1])
                table.borrowed += parse(path.with_name(f"{table.includes[-1]}.table")).enums
            elif line.startswith("enum "):
                current = table.enums[line.split()[1]] = {}
            elif found := RECORD.fullmatch(line):
                current = Record(found[1], int(found[2]), found[3])
                table.records.append(current)
            else:
                raise ValueError("expected a namespace, an enum, a record or one of their members")
        except ValueError as error:
            sys.exit(f"{path}:{number}: {error}")
    return table


def enum_lines(name: str, values: dict[str, int]) -> list[str]:
    members = ", ".join(f"{key} = {value}" for key, value in values.items())
    names = ", ".join(f'{{"{key}", {value}}}' for key, value in values.items())
    return [
        f"enum class {name} : uint32_t {{ {members} }};",
        f"inline constexpr BitEnumerator k{name}Names[] = {{{names}}};",
    ]


def field_data(record: Record, item: Field) -> str:
    start = f'"{item.name}", {item.start}, {item.width}'
    if item.fixed is not None:
        return f"{{{start}, BitField::Fixed, 0, 0, 0, {item.fixed}u, {{}}}}"
    offset = f"offsetof({record.name}, {item.name})"
    if item.type == ADDRESS:
        low = WIDEST_FIELD - item.shift
        halves = [(item.start, low, item.shift, 0), (item.start + low, item.width - low, 0, 4)]
        return ", ".join(
            f'{{"{item.name}", {first}, {width}, BitField::Hex, {shift}, 0, {offset} + {byte}, 0, {{}}}}'
            for first, width, shift, byte in halves
        )
    kind, names = (item.type.title(), "{}") if item.type in MEMBER_TYPES else ("Enum", f"k{item.type}Names")
    return f"{{{start}, BitField::{kind}, {item.shift}, {item.minus}, {offset}, 0, {names}}}"


def record_lines(record: Record) -> list[str]:
    name = record.name
    members = [item for item in record.fields if item.fixed is None]
    types = MEMBER_TYPES | {ADDRESS: "uint64_t"}
    return [
        f"struct {name} {{",
        *(f"    {types.get(item.type, item.type)} {item.name}{{}};" for item in members),
        f"    static constexpr unsigned kBits = {record.bits}, kBytes = {(record.bits + 7) // 8};",
        "    static const BitLayout kLayout;",
        "};",
        f"inline constexpr BitField k{name}Fields[] = {{",
        *(f"    {field_data(record, item)}," for item in record.fields),
        "};",
        f'inline constexpr BitLayout {name}::kLayout = {{"{name}", {record.bits}, k{name}Fields}};',
    ]


def header(table: Table) -> str:
    includes = [f'#include "{name}_table.h"' for name in table.includes]
    lines = ["#pragma once", '#include "util/bit_layout.h"', *includes, f"namespace {table.namespace} {{"]
    for name, values in table.enums.items():
        lines += enum_lines(name, values)
    for record in table.records:
        lines += record_lines(record)
    for family in sorted({record.family for record in table.records if record.family}):
        members = ", ".join(f"&{record.name}::kLayout" for record in table.records if record.family == family)
        lines.append(f"inline constexpr const BitLayout* k{family}[] = {{{members}}};")
    return "\n".join([*lines, "}", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("header", type=Path)
    arguments = parser.parse_args()
    arguments.header.write_text(header(parse(arguments.table)))


if __name__ == "__main__":
    main()
