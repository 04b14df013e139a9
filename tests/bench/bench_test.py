import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import bench
import chart
from workloads import Workload


def printing(text):
    return [sys.executable, "-c", f"print({text!r})"]


class Bench(unittest.TestCase):
    def compare(self, ours, peers, **options):
        workload = Workload("test", [], r"figure (\d+)", **options)
        with tempfile.TemporaryDirectory() as scratch:
            return bench.compare([printing(ours), printing(peers)], workload, 1, Path(scratch))

    def test_a_faster_driver_has_a_ratio_above_one(self):
        self.assertAlmostEqual(self.compare("figure 2 figure 8", "figure 12"), 3)
        self.assertAlmostEqual(self.compare("figure 12", "figure 4", is_rate=True), 3)

    def test_a_run_without_a_figure_fails(self):
        with self.assertRaisesRegex(bench.Failure, "no figure"):
            self.compare("nothing", "figure 1")

    def test_a_fallback_to_another_driver_is_refused(self):
        with self.assertRaisesRegex(bench.Failure, "Mesa"):
            bench.identify(printing("OpenGL version string: 4.5 Mesa"), True, Path())

    def test_bars_grow_from_one_and_names_stay_text(self):
        svg = ElementTree.fromstring(chart.draw("<a & b>", {"half": 0.5, "twice": 2, "four times": 4}))
        self.assertEqual(svg.find("{*}text").text, "<a & b>")
        _, half, twice, four = svg.findall("{*}rect")
        self.assertEqual(int(half.get("x")) + int(half.get("width")), int(twice.get("x")))
        self.assertAlmostEqual(int(four.get("width")), 2 * int(twice.get("width")), delta=2)


if __name__ == "__main__":
    unittest.main()
