"""The manual's table of features and extensions is what the list generates."""

import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Manual(unittest.TestCase):
    def test_the_table_is_current(self):
        source = ROOT / "src" / "vulkan"
        command = [sys.executable, source / "offers.py", source / "extensions.txt"]
        generated = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.assertEqual((ROOT / "docs" / "vulkan-extensions.md").read_text(), generated)


if __name__ == "__main__":
    unittest.main()
