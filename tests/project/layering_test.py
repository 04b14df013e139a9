"""Each part of the source includes only the parts below it. docs/architecture.md says why."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

EVERYONE = {"util", "format"}
PASSES = {"compiler/ir", "compiler/analysis", "compiler/opt", "compiler/lower"}
# `compiler` is the files at the top of that folder, and `hal` is include/tepui.
SHARED_COMPILER = PASSES | {"compiler", "compiler/spirv", "compiler/backend"}
COMPILER = SHARED_COMPILER | {"compiler/glsl", "compiler/arb"}
GPU_DRIVER = SHARED_COMPILER | {"meta", "drm", "hal", "drivers/gpu_base"}
GLES2_DRIVER = GPU_DRIVER | {"drivers/gles2_tier"}
VULKAN_DRIVER = GPU_DRIVER | {"drivers/vulkan_tier"}
WINDOW_API = {"gl", "gl_winsys", "winsys", "device", "drm", "hal"}

MAY_USE = {
    "util": set(),
    "format": set(),
    "hal": {"compiler/ir"},
    "compiler/ir": set(),
    "compiler/analysis": {"compiler/ir"},
    "compiler/opt": {"compiler/ir", "compiler/analysis"},
    "compiler/lower": {"compiler/ir", "compiler/analysis"},
    "compiler/backend": {"compiler/ir", "compiler/analysis"},
    "compiler": PASSES,
    "compiler/spirv": PASSES,
    "compiler/glsl": PASSES,
    "compiler/arb": PASSES,
    "linker": COMPILER,
    "meta": SHARED_COMPILER | {"hal"},
    "drm": set(),
    "drivers/cpu": SHARED_COMPILER | {"meta", "drm", "hal"},
    "drivers/gpu_base": {"drm", "hal"},
    "drivers/gles2_tier": GPU_DRIVER,
    "drivers/vc4": GLES2_DRIVER,
    "drivers/lima": GLES2_DRIVER,
    "drivers/vulkan_tier": GPU_DRIVER,
    "drivers/intel": VULKAN_DRIVER,
    "drivers/amd": VULKAN_DRIVER,
    "drivers/v3d": VULKAN_DRIVER,
    "drivers/freedreno": VULKAN_DRIVER,
    "device": {"hal", "drm", "drivers/cpu/driver.h"},
    "winsys": {"drm", "hal"},
    "gl": COMPILER | {"linker", "meta", "hal"},
    "vulkan": SHARED_COMPILER | {"meta", "device", "winsys", "hal"},
    "gl_winsys": {"gl", "winsys", "device", "hal"},
    "egl": WINDOW_API | {"gbm/device.h"},
    "glx": WINDOW_API,
    "gbm": WINDOW_API,
}
MAY_USE["tools"] = set(MAY_USE)


def part_of(header):
    """The part that holds a file, which is named as an #include line would name it."""
    folders = Path(header).parent.parts
    if folders[:1] == ("tepui",):
        return "hal"
    return "/".join(folders[: 2 if folders[:1] in (("compiler",), ("drivers",)) else 1])


def violations(name, text):
    part = part_of(name)
    if part not in MAY_USE:
        return [f"{name}: {part} has no row in the table"]
    allowed = MAY_USE[part] | EVERYONE | {part}
    found = []
    for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.MULTILINE):
        is_ours = any((ROOT / folder / header).is_file() for folder in ("src", "include"))
        if ".." in header or (is_ours and not allowed & {part_of(header), header}):
            found.append(f"{name} includes {header}")
    return found


class Layering(unittest.TestCase):
    def test_the_source_follows_the_table(self):
        files = {
            str(path.relative_to(ROOT / folder)): path
            for folder in ("src", "include")
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".h", ".cpp", ".def")
        }
        self.assertIn("tepui/hal.h", files)
        self.assertEqual(
            [line for name, path in files.items() for line in violations(name, path.read_text())], []
        )

    def test_a_wrong_include_is_caught(self):
        for name, line in [
            ("vulkan/a.cpp", '#include "compiler/glsl/compile.h"'),
            ("compiler/ir/a.cpp", "#include <tepui/hal.h>"),
            ("device/a.cpp", '#include "drivers/cpu/routine.h"'),
            ("meta/a.cpp", '#include "../gl/window_api.h"'),
            ("unlisted/a.cpp", ""),
        ]:
            self.assertEqual(len(violations(name, line)), 1, name)


if __name__ == "__main__":
    unittest.main()
