"""The fuzzers' first inputs, taken from the project's tests, and the words that help to change them."""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
sys.path.insert(0, str(TESTS / "spirv"))

from embed_modules import compile_module, read_cases  # type: ignore[import]

PLAIN = r'"(?:[^"\\\n]|\\.)*"'
# Comments and characters are matched so that a quote inside one starts no string.
TOKEN = re.compile(rf"""R"\((.*?)\)"|((?:{PLAIN}\s*)+)|//[^\n]*|'(?:[^'\\]|\\.)'""", re.DOTALL)
STAGES = {
    "Vertex": "v",
    "TessControl": "t",
    "TessEvaluation": "e",
    "Geometry": "g",
    "Fragment": "f",
    "Compute": "c",
}
STAGE_AND_VERSION = re.compile(rf'\{{({"|".join(STAGES)}),\s*(?:"(\d+[ \w]*)",\s*)?$')


def literals(*patterns: str) -> Iterator[tuple[str, str]]:
    """Each string of the C++ files, after the code that comes just before it."""
    for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        text = path.read_text()
        for token in TOKEN.finditer(text):
            pieces = re.findall(PLAIN, token[2] or "")
            literal = token[1] or "".join(ast.literal_eval(piece) for piece in pieces)
            yield text[max(token.start() - 60, 0) : token.start()], literal


def glsl_shaders() -> Iterator[str]:
    """Many of the tests' strings are parts of a shader, which this completes."""
    for before, text in literals("tests/glsl/*.cpp", "tests/linker/*.cpp", "tests/gl/*.cpp"):
        # The tests of the limits on size take a minute each under the sanitizers.
        if ";" not in text or re.search(r"\[\d{5,}\]", text):
            continue
        row = STAGE_AND_VERSION.search(before)
        stage = STAGES[row[1]] if row else "f" if re.search("gl_Frag|discard", text) else "v"
        text = text.replace("@", "")
        if "#version" not in text and not (row and not row[2]):
            text = f"#version {row[2] if row else '460 compatibility'}\n{text}"
        yield f"@{stage}{text}" + ("" if "main" in text else "\nvoid main() {}")


def glsl() -> Iterator[bytes]:
    shaders = list(glsl_shaders())
    pairs = [first + second for first, second in pairwise(shaders) if first[1] != second[1]]
    return (text.encode("latin-1", "replace") for text in shaders + pairs)


def arb() -> Iterator[bytes]:
    for _, text in literals("tests/arb/*.cpp", "tests/gl/*.cpp"):
        if "!!ARB" in text:
            yield text.encode("latin-1")
        elif re.match(r"[A-Z_]{3,} ", text):
            for language, result in ("vp", "position"), ("fp", "color"):
                start = f"!!ARB{language}1.0\nTEMP r; PARAM a = program.env[0];"
                yield f"{start} {text.replace('^', '').rstrip('; ')}; MOV result.{result}, r; END".encode()


def spirv() -> Iterator[bytes]:
    for path in "spirv/glsl_cases.txt", "spirv/assembly_cases.txt", "vulkan/shaders.txt":
        for name, source, _ in read_cases(TESTS / path):
            yield compile_module("glslangValidator", "spirv-as", name, source)


def ir_text() -> Iterator[bytes]:
    for path in sorted(TESTS.glob("**/*.ir")):
        yield from re.split(rb"^===.*\n", path.read_bytes(), flags=re.MULTILINE)


# The other targets derive theirs from GLSL's.
SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "glsl": glsl,
    "arb": arb,
    "spirv": spirv,
    "ir-text": ir_text,
}
FRONT_ENDS = {"glsl": "glsl", "arb": "arb", "ir-text": "ir"}


def dictionary(target: str) -> str:
    """In libFuzzer's form: the names in the tables of the target's parser."""
    if target not in FRONT_ENDS:
        return ""
    folder = f"src/compiler/{FRONT_ENDS[target]}"
    words = {text for _, text in literals(f"{folder}/**/*.cpp") if re.fullmatch(r"\w{2,40}", text)}
    for table in ROOT.glob(f"{folder}/**/*.def"):
        words.update(re.findall(r"^[A-Z_]+\((\w+)", table.read_text(), re.MULTILINE))
    return "".join(f'"{word}"\n' for word in sorted(words))
