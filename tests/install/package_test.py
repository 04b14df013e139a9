"""The .deb and the tarball of a build, unpacked in a folder of their own: package_test.py BUILD GUEST_TEST"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, GUEST_TEST = Path(sys.argv.pop(1)).resolve(), Path(sys.argv.pop(1)).resolve()


def output(*command):
    # Meson puts the build's libraries on the path.
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        tarball, cls.deb = output(ROOT / "bin/package", "--build", BUILD, "--output", cls.folder).splitlines()
        cls.moved, cls.system = cls.folder / "any folder", cls.folder / "system"
        cls.moved.mkdir()
        output("tar", "--extract", "--file", tarball, "--directory", cls.moved, "--strip-components=1")
        output("dpkg-deb", "--extract", cls.deb, cls.system)

    def installed(self, path):
        return self.system / Path(path).relative_to("/")

    def test_the_tarball_draws_with_both_apis(self):
        result = output(self.moved / "tepui-run", GUEST_TEST, "--gtest_filter=*ALongLoop*")
        self.assertIn("[  PASSED  ] 2 tests", result)

    def test_nothing_leads_back_to_the_build(self):
        for library in self.moved.glob("*.so*"):
            for line in output("ldd", library).splitlines():
                self.assertNotIn("not found", line)
                if "tepui" in line:
                    self.assertIn(str(self.moved), line)
        variables = dict(
            line.split("=", 1) for line in output(self.moved / "tepui-run", "--env").splitlines()
        )
        self.assertEqual(variables["VK_DRIVER_FILES"], f"{self.moved}/tepui_icd.json")

    def test_the_manifests_and_links_lead_to_the_libraries(self):
        (egl,) = self.system.glob("**/glvnd/egl_vendor.d/*.json")
        (vulkan,) = self.system.glob("**/vulkan/icd.d/*.json")
        for manifest in egl, vulkan:
            self.assertTrue(self.installed(json.loads(manifest.read_text())["ICD"]["library_path"]).is_file())
        for link in filter(Path.is_symlink, self.system.rglob("*")):
            target = link.readlink()
            self.assertTrue((self.installed(target) if target.is_absolute() else link).is_file(), link)

    def test_the_deb_takes_over_nothing(self):
        (egl,) = self.system.glob("**/glvnd/egl_vendor.d/*.json")
        self.assertGreater(egl.name, "50_mesa.json")
        self.assertFalse((self.system / "etc").exists())
        files = [str(path.relative_to(self.system)) for path in self.system.rglob("*") if not path.is_dir()]
        self.assertEqual([name for name in files if "tepui" not in name], [])
        self.assertIn("libexpat1", output("dpkg-deb", "--field", self.deb, "Depends"))
        self.assertEqual(
            output("dpkg-deb", "--field", self.deb, "Provides", "Conflicts", "Replaces").strip(), ""
        )


if __name__ == "__main__":
    unittest.main()
