"""Checks that Intel's iga64 reads the shaders that the model saved as our tables do."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

# An opcode, with its function, and its lanes.
HEAD = re.compile(r"\b([a-z][a-z0-9]*)(?:\.\w+)? +\((\d+\|M\d+)\)")
REGISTER = re.compile(r"([-~]?)(?:\(abs\))?\br(\d+)(?:\.(\d+))?")
RENAMED = {"sends": "send", "sendsc": "sendc"}

Summary = tuple[str, str, bool, list[tuple[str, str, str]]]


def summary(line: str) -> Summary | None:
    """The opcode, the lanes, whether it ignores the mask, and each general register with its sign."""
    if re.search(r"\bwait\b", line) or not (head := HEAD.search(line)):
        return None
    operands = line[head.end() :].partition("//")[0]
    registers = [(sign, number, part or "0") for sign, number, part in REGISTER.findall(operands)]
    return RENAMED.get(head[1], head[1]), head[2], "(W" in line[: head.start()], registers


def summaries(text: str) -> list[Summary]:
    return [found for line in text.splitlines() if (found := summary(line))]


def difference(shader: Path) -> str:
    theirs = subprocess.run(["iga64", "-p=9", "-d", shader], capture_output=True, text=True, check=False)
    if theirs.returncode or theirs.stderr:
        return theirs.stderr
    mine, intels = summaries(shader.with_suffix(".txt").read_text()), summaries(theirs.stdout)
    for own, other in zip(mine, intels, strict=False):
        if own != other:
            return f"{own} is {other} to iga64"
    return "" if len(mine) == len(intels) else "the numbers of instructions differ"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what TEPUI_VIRTUAL_GPU_SHADERS named")
    shaders = sorted(parser.parse_args().folder.glob("*.bin"))
    differing = [(shader, text) for shader in shaders if (text := difference(shader))]
    for shader, text in differing:
        print(f"{shader}: {text}")
    print(f"{len(differing)} of {len(shaders)} shaders differ")
    return int(bool(differing) or not shaders)


if __name__ == "__main__":
    sys.exit(main())
