"""What the back end makes of mediump and of too many values. probes.cpp checks the results of both."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

VERTEX = """#version 300 es
in vec4 position;
out vec4 seed;
void main() { gl_Position = seed = position; }
"""

# Every vector is live throughout the loop.
FRAGMENT = """#version 300 es
precision {precision} float;
uniform int rounds;
in vec4 seed;
out vec4 color;
void main() {{
    {declarations}
    for (int round = 0; round < rounds; ++round) {{ {steps} }}
    color = {total};
}}
"""


class Listing(NamedTuple):
    text: str
    registers: int
    spills: int


def compile_fragment(precision: str, vectors: int) -> Listing:
    names = [f"v{index}" for index in range(vectors)]
    source = FRAGMENT.format(
        precision=precision,
        declarations=" ".join(f"vec4 {name} = seed + {index}.0;" for index, name in enumerate(names)),
        steps=" ".join(f"{name} *= {names[index - 1]};" for index, name in enumerate(names)),
        total=" + ".join(names),
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.vert").write_text(VERTEX)
        Path(folder, "a.frag").write_text(source)
        text = subprocess.check_output(
            [TOOL, "--target", "freedreno", "a.vert", "a.frag"], cwd=folder, text=True
        )
    registers, spills = re.findall(r"; fragment: \d+ instructions, (\d+) registers, (\d+) spills", text)[0]
    return Listing(text, int(registers), int(spills))


class BackEnd(unittest.TestCase):
    def test_mediump_takes_half_registers(self) -> None:
        wide, narrow = compile_fragment("highp", 16), compile_fragment("mediump", 16)
        self.assertNotRegex(wide.text, r"mul\.f h")
        self.assertRegex(narrow.text, r"mul\.f h")
        self.assertLess(narrow.registers, wide.registers * 0.7)

    def test_spills_only_what_does_not_fit(self) -> None:
        self.assertEqual(compile_fragment("highp", 40).spills, 0)
        crowded = compile_fragment("highp", 56)
        self.assertGreater(crowded.spills, 0)
        self.assertLessEqual(crowded.registers, 48)


if __name__ == "__main__":
    TOOL = sys.argv.pop(1)
    unittest.main()
