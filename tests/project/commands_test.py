"""The counting behind bin/test, and the parts of the manual that repeat a table of the source."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "runner"))

import run_tests


class Counting(unittest.TestCase):
    def test_cases_are_counted_once_and_a_crash_counts(self):
        passed = "[ RUN      ] A.b\n[       OK ] A.b (3 ms)\n"
        failed = "[  FAILED  ] A.c/0, where GetParam() = 4 (0 ms)\n[  FAILED  ] A.c/0, where GetParam() = 4\n"
        skipped = "[  SKIPPED ] A.d (0 ms)\n[  SKIPPED ] A.d\n"
        for result, output, expected in [
            ("OK", passed + skipped, [("t: A.b", "passed"), ("t: A.d", "skipped")]),
            ("FAIL", passed + failed, [("t: A.b", "passed"), ("t: A.c/0", "failed")]),
            ("FAIL", passed, [("t: A.b", "passed"), ("t", "failed")]),
            ("TIMEOUT", "", [("t", "failed")]),
            ("OK", "", [("t", "passed")]),
        ]:
            self.assertEqual(list(run_tests.cases_of_program("t", result, output)), expected)

    def test_piglit_needs_tepui(self):
        self.assertEqual(run_tests.other_renderer(Path("/bin/true")), "gl on glx has no renderer")


class Manual(unittest.TestCase):
    def assert_lists(self, page, pattern, source):
        names = re.findall(pattern, (ROOT / source).read_text())
        text = (ROOT / "docs" / page).read_text()
        self.assertTrue(names)
        self.assertEqual([name for name in names if f"`{name}`" not in text], [])

    def test_every_debug_switch_is_described(self):
        self.assert_lists("debugging.md", r'X\(\w+, "(\w+)"', "src/util/options.h")

    def test_every_build_option_is_described(self):
        self.assert_lists("building.md", r"option\('(\w+)'", "meson_options.txt")


if __name__ == "__main__":
    unittest.main()
