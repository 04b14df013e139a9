"""Lists and runs piglit's cases, through piglit's own runner."""

import bz2
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

SECONDS_PER_CASE = 120


def renderer_on(launcher: Path, platform: str, api: str) -> str:
    command = [str(launcher), "wflinfo", "--platform", platform, "--api", api]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    found = re.search(r"renderer string: (.*)", output)
    return found[1] if found else "no renderer"


def other_renderer(launcher: Path) -> str | None:
    """libglvnd falls back to another driver without a word, and that one would pass."""
    for platform, api in ("glx", "gl"), ("x11_egl", "gles2"):
        renderer = renderer_on(launcher, platform, api)
        if not renderer.startswith("Tepui"):
            return f"{api} on {platform} has {renderer}"
    return None


def list_cases(launcher: Path, profile: str) -> list[str]:
    command = [str(launcher), "piglit", "print-cmd", "--format", "{name}", profile]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def run(launcher: Path, profile: str, case_list: Path, folder: Path, jobs: int) -> dict[str, dict[str, Any]]:
    """Gives piglit's record of each case that ran, and leaves its report in the folder."""
    report = folder / "results.json.bz2"
    report.unlink(missing_ok=True)
    options = ["--test-list", str(case_list), "--ignore-missing", "--overwrite", "--all-concurrent"]
    options += ["--jobs", str(jobs), "--timeout", str(SECONDS_PER_CASE), "--platform", "mixed_glx_egl"]
    options += ["--log-level", "quiet" if sys.stdout.isatty() else "dummy"]
    environment = os.environ | {"PIGLIT_COMPRESSION": "bz2"}
    subprocess.run([launcher, "piglit", "run", *options, profile, folder], env=environment, check=False)
    return dict(json.loads(bz2.decompress(report.read_bytes()))["tests"]) if report.exists() else {}
