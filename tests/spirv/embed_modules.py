"""Compiles a file of GLSL or SPIR-V assembly cases, and writes them as rows of tests/spirv/module.h.

Usage: embed_modules.py GLSLANG SPIRV_AS CASES OUTPUT

A case starts at "=== NAME.EXTENSION", and lines "--- KEY: VALUE" tell the test what to expect of it. What comes
before the first case is a template for all of them: a case's text replaces its line "[body]", and the text
after a line "[NAME]" in the case replaces that line in the template. A name that starts with "opengl_" is
compiled for OpenGL.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SECTION = re.compile(r"^\[(\w+)\]\n", re.MULTILINE)
NOTE = re.compile(r"^--- (\w+): (.*)\n", re.MULTILINE)


def expand(template: str, text: str) -> str:
    parts = ["body", *SECTION.split(NOTE.sub("", text))]
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return SECTION.sub(lambda marker: sections.get(marker[1], ""), template)


def compile_module(glslang: str, assembler: str, name: str, source: str) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        path, binary = Path(directory, name), Path(directory, "module.spv")
        path.write_text(source)
        client = ["-G"] if name.startswith("opengl_") else ["-V", "--target-env", "vulkan1.2"]
        is_assembly = path.suffix == ".spvasm"
        tool = [assembler, "--target-env", "spv1.4"] if is_assembly else [glslang, *client, "--quiet"]
        subprocess.run([*tool, path, "-o", binary], check=True)
        return binary.read_bytes()


def read_cases(path: Path) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each case's name, whole source and notes."""
    template, *rest = re.split(r"^=== (\S+)\n", path.read_text(), flags=re.MULTILINE)
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        yield name, expand(template, text), NOTE.findall(text)


def main() -> None:
    glslang, assembler, cases, output = sys.argv[1:]
    rows = []
    for name, source, expected in read_cases(Path(cases)):
        binary = compile_module(glslang, assembler, name, source)
        words = "".join(f"\\x{byte:02x}" for byte in binary)
        notes = ", ".join(f"{{{json.dumps(key)}, {json.dumps(value)}}}" for key, value in expected)
        rows.append(f'{{"{name}", {{"{words}", {len(binary)}}}, {{{notes}}}}},\n')
    Path(output).write_text("".join(rows))


if __name__ == "__main__":
    main()
