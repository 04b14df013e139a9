"""The counting behind bin/test and bin/conformance, and the parts of the manual that repeat a table of the source."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "runner"))

import conformance
import deqp
import piglit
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
        self.assertEqual(piglit.other_renderer(Path("/bin/true")), "gl on glx has no renderer")


class Conformance(unittest.TestCase):
    def test_a_log_gives_each_case_its_result(self):
        def entry(name, end):
            return f"#beginTestCaseResult {name}\n<Text>words</Text>\n{end}\n"

        log = entry("a.ok", '<Result StatusCode="QualityWarning">') + entry(
            "a.bad", '<Result StatusCode="Fail">'
        )
        log += entry("a.slow", "#terminateTestCaseResult Timeout") + entry("a.last", "")
        self.assertEqual(
            deqp.read_log(log), {"a.ok": "pass", "a.bad": "fail", "a.slow": "timeout", "a.last": "crash"}
        )

    def test_a_regression_and_a_fix_both_show(self):
        known = {"fixed": "fail", "same": "fail", "not run": "crash", "worse": "fail"}
        results = {"fixed": "pass", "same": "fail", "broken": "skip", "good": "pass", "worse": "crash"}
        expected = [
            "REGRESSED broken: pass -> skip",
            "FIXED fixed: fail -> pass",
            "CHANGED worse: fail -> crash",
        ]
        self.assertEqual(conformance.changes(known, results), expected)

    def test_the_known_failures_read_back(self):
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(conformance.format_known({"with a space": "fail", "good": "pass"}))
            file.flush()
            self.assertEqual(conformance.read_known(Path(file.name)), {"with a space": "fail"})

    def test_a_sample_does_not_depend_on_other_cases(self):
        cases = [f"a.case_{number}" for number in range(200)]
        sample = conformance.choose(cases, "", 10)
        self.assertTrue(10 <= len(sample) <= 30)
        self.assertEqual(conformance.choose(cases[::2], "", 10), sorted(set(sample) & set(cases[::2])))


class Manual(unittest.TestCase):
    def assert_lists(self, page, pattern, source):
        names = re.findall(pattern, (ROOT / source).read_text())
        text = (ROOT / "docs" / page).read_text()
        self.assertTrue(names)
        self.assertEqual([name for name in names if f"`{name}`" not in text], [])

    def test_every_debug_switch_is_described(self):
        self.assert_lists("debugging.md", r'X\(\w+, "(\w+)"', "src/util/options.h")

    def test_every_setting_is_described(self):
        self.assert_lists("configuration.md", r'"(\w+)"', "src/util/settings.def")

    def test_every_build_option_is_described(self):
        self.assert_lists("building.md", r"option\('(\w+)'", "meson_options.txt")


if __name__ == "__main__":
    unittest.main()
