"""What the built libraries need, export and compute with. Usage: binaries_test.py BUILD_FOLDER"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1))
LIBRARIES = [
    path for path in (BUILD / "src").rglob("*tepui*.so*") if path.is_file() and path.suffix in (".so", ".0")
]
# The approximate reciprocals and x87's transcendentals give other bits on Intel's CPUs than on AMD's.
MAKERS_OWN = re.compile(r"\b(?:v?(?:rcp|rsqrt)(?:14|28)?[ps][sd]|f(?:sin|cos|sincos|ptan|patan|yl2x|2xm1))\b")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Libraries(unittest.TestCase):
    def test_none_needs_libstdcxx_or_llvm_and_all_stay_mapped(self):
        self.assertGreaterEqual(len(LIBRARIES), 4)
        for library in LIBRARIES:
            dynamic = output("readelf", "--dynamic", library)
            self.assertNotRegex(dynamic, r"NEEDED.*(libstdc\+\+|libLLVM)", library)
            self.assertIn("NODELETE", dynamic, library)

    def test_they_export_only_their_own_names(self):
        for library in LIBRARIES:
            names = output("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
            own = re.compile(r"_Z[A-Z]*5tepui|tepui_|vk_icd|__egl_Main|__glx_Main|gbmint_get_backend")
            self.assertEqual([name for name in names if not own.match(name)], [], library)

    def test_the_code_generator_has_no_instruction_that_differs_by_maker(self):
        sources = list((ROOT / "src/drivers/cpu/x86").iterdir())
        self.assertGreater(len(sources), 10)
        for source in sources:
            self.assertEqual(MAKERS_OWN.findall(source.read_text()), [], source)

    def test_nor_has_the_cpu_driver(self):
        code = output(
            "objdump", "--disassemble", "--no-show-raw-insn", "--no-addresses", BUILD / "src/libtepui_core.so"
        )
        mnemonics = set(re.findall(r"^\t(\w+)", code, re.MULTILINE))
        self.assertIn("ret", mnemonics)
        self.assertEqual([name for name in mnemonics if MAKERS_OWN.match(name)], [])


if __name__ == "__main__":
    unittest.main()
