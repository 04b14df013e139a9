"""tepui-run, tepui-info and what the libraries export: launcher_test.py BUILD"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
EGL = "src/egl/libEGL_tepui.so.0"
GLX = "src/glx/libGLX_tepui.so.0"
VULKAN = "src/vulkan/libvulkan_tepui.so"


def run(*command, **environment):
    # Meson puts the original libraries on the path, where a copy of the build would find them.
    environment = os.environ | {"LD_LIBRARY_PATH": ""} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Launcher(unittest.TestCase):
    def copy_of_build(self):
        copy = Path(self.enterContext(tempfile.TemporaryDirectory())) / "moved build"
        for pattern in ["tepui-run", "src/*.so", "src/*/*.so", "src/*/*.so.0", "src/*/tepui_*.json"]:
            for original in BUILD.glob(pattern):
                target = copy / original.relative_to(BUILD)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(original, target)
        return copy

    def assert_refuses(self, build, cause, **environment):
        result = run(build / "tepui-run", "echo", "started", **environment)
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stdout, "")
        self.assertIn(cause, result.stderr)

    def test_points_the_loaders_at_its_own_folder(self):
        build = self.copy_of_build()
        output = run(build / "tepui-run", "env", LD_LIBRARY_PATH="/inherited").stdout
        variables = dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
        self.assertEqual(variables["LD_LIBRARY_PATH"], f"{build}/src/egl:{build}/src/glx:/inherited")
        self.assertEqual(variables["__EGL_VENDOR_LIBRARY_FILENAMES"], f"{build}/src/egl/tepui_egl.json")
        self.assertEqual(variables["__GLX_VENDOR_LIBRARY_NAME"], "tepui")
        self.assertEqual(variables["VK_DRIVER_FILES"], f"{build}/src/vulkan/tepui_icd.json")

    def test_passes_on_the_exit_status(self):
        self.assertEqual(run(BUILD / "tepui-run", "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(run(BUILD / "tepui-run", "no-such-program").returncode, 127)

    def test_refuses_a_wrong_device(self):
        self.assert_refuses(BUILD, "TEPUI_DEVICE=abacus", TEPUI_DEVICE="abacus")

    def test_refuses_a_gpu_without_a_model(self):
        result = run(BUILD / "tepui-run", "--gpu", "abacus", "echo", "started")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stdout, "")

    def test_refuses_a_missing_plugin(self):
        build = self.copy_of_build()
        (build / "src/libtepui_vc4.so").unlink(missing_ok=True)
        self.assert_refuses(build, "vc4", TEPUI_DEVICE="vc4")

    def test_refuses_a_missing_file(self):
        for name in [EGL, VULKAN, "src/libtepui_gl.so", "src/libtepui_core.so", "src/egl/tepui_egl.json"]:
            build = self.copy_of_build()
            (build / name).unlink()
            self.assert_refuses(build, Path(name).name)

    def test_refuses_a_damaged_library(self):
        build = self.copy_of_build()
        (build / EGL).write_text("not a library")
        self.assert_refuses(build, "libEGL_tepui")

    def test_info_lists_the_device(self):
        output = run(BUILD / "src/tools/tepui-info").stdout
        self.assertIn("TEPUI_DEVICE=cpu", output)
        self.assertRegex(output, r"B8G8R8A8_UNORM +sampled filtered color")


class Libraries(unittest.TestCase):
    def test_export_only_their_entry_point_and_need_no_libstdcxx(self):
        for library, entry_point in [(EGL, "__egl_Main"), (GLX, "__glx_Main")]:
            if library == GLX and not (BUILD / library).exists():
                continue
            symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", BUILD / library).stdout
            self.assertEqual(symbols.split(), [entry_point])
            self.assertNotIn("libstdc++", run("ldd", BUILD / library).stdout)


unittest.main()
