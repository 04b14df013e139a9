"""Writes the tables of grammar.cpp from SPIR-V's machine-readable grammar.

Usage: generate_grammar.py GRAMMAR_DIRECTORY OUTPUT
"""

import json
import sys
from pathlib import Path
from typing import Any

# The grammar's instruction classes that we translate, and their names in grammar.h.
CLASSES = {
    "Annotation": "Annotation",
    "Arithmetic": "Arithmetic",
    "Atomic": "Atomic",
    "Barrier": "Barrier",
    "Bit": "Arithmetic",
    "Composite": "Composite",
    "Constant-Creation": "Constant",
    "Control-Flow": "ControlFlow",
    "Conversion": "Arithmetic",
    "Debug": "Debug",
    "Derivative": "Arithmetic",
    "Group": "Subgroup",
    "Image": "Image",
    "Memory": "Memory",
    "Non-Uniform": "Subgroup",
    "Relational_and_Logical": "Arithmetic",
    "Type-Declaration": "Type",
}
NAMED_ENUMS = ("BuiltIn", "Capability", "ExecutionMode", "StorageClass")


def opcode_row(instruction: dict[str, Any]) -> str:
    required = [item["kind"] for item in instruction.get("operands", []) if "quantifier" not in item]
    has_type, has_result = "IdResultType" in required, "IdResult" in required
    kind = CLASSES.get(instruction.get("class", ""), "Other")
    return (
        f'{{{instruction["opcode"]}, "{instruction["opname"]}", OpClass::{kind}, '
        f"{int(has_type)}, {int(has_result)}, {len(required) - has_type - has_result}}}"
    )


def table(element: str, name: str, rows: dict[int, str]) -> str:
    body = "".join(f"    {rows[key]},\n" for key in sorted(rows))
    return f"constexpr {element} {name}[] = {{\n{body}}};\n"


def opcode_table(name: str, grammar: dict[str, Any]) -> str:
    # Reversed, so that the first of several aliases gives the name.
    return table("OpInfo", name, {op["opcode"]: opcode_row(op) for op in reversed(grammar["instructions"])})


def enum_table(kind: dict[str, Any]) -> str:
    rows = {item["value"]: f'{{{item["value"]}, "{item["enumerant"]}"}}' for item in kind["enumerants"][::-1]}
    return table("Enumerant", f"k{kind['kind']}Names", rows)


def main() -> None:
    directory, output = map(Path, sys.argv[1:])
    core = json.loads((directory / "spirv.core.grammar.json").read_text())
    glsl = json.loads((directory / "extinst.glsl.std.450.grammar.json").read_text())
    tables = [opcode_table("kOpcodes", core), opcode_table("kGlslOpcodes", glsl)]
    tables += [enum_table(kind) for kind in core["operand_kinds"] if kind["kind"] in NAMED_ENUMS]
    output.write_text("\n".join(tables))


if __name__ == "__main__":
    main()
