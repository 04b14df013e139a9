"""Times the workloads on Tepui and on a peer, in turns. bin/bench starts it."""

import argparse
import math
import os
import platform
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import chart
from workloads import WORKLOADS, Workload

SYSTEM_MESA = [
    "env",
    "LIBGL_ALWAYS_SOFTWARE=1",
    "__GLX_VENDOR_LIBRARY_NAME=mesa",
    "__EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json",
    f"VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json",
]
PROBES = {
    "wflinfo --platform=glx --api=gl": r"OpenGL version string: (.*)",
    "vulkaninfo --summary": r"deviceName\s*= (.*)",
}
TIMEOUT_SECONDS = 300


class Failure(Exception):
    pass


def run(command: list[str], cache: Path) -> str:
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "vblank_mode": "0"}
    try:
        done = subprocess.run(
            command,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode:
        raise Failure(f"{shlex.join(command)[:200]} ended with {done.returncode}:\n{done.stderr[-500:]}")
    return done.stdout


def identify(launcher: list[str], is_tepui: bool, cache: Path) -> str:
    """The loaders fall back to another driver without a word, so each side is asked who it is."""
    names = []
    for probe, pattern in PROBES.items():
        found = re.search(pattern, run([*launcher, *probe.split()], cache))
        if not found or ("Tepui" in found[1]) != is_tepui:
            raise Failure(f"{shlex.join(launcher)} gives {probe} {found[1] if found else 'no driver'}")
        names.append(found[1])
    return names[0]


def measure(launcher: list[str], workload: Workload, cache: Path) -> float:
    start = time.perf_counter()
    output = run([*launcher, *workload.command], cache)
    cost = workload.cost(output, time.perf_counter() - start)
    if cost is None:
        raise Failure(f"{workload.name} printed no figure:\n{output[-500:]}")
    return cost


def compare(launchers: list[list[str]], workload: Workload, runs: int, scratch: Path) -> float:
    """Throughput gets one more turn, which fills the shader caches."""
    best = [math.inf, math.inf]
    for turn in range(runs + (not workload.is_latency)):
        for side, launcher in enumerate(launchers):
            cache = scratch / f"{workload.name} {side} {turn if workload.is_latency else 0}"
            cache.mkdir(exist_ok=True)
            best[side] = min(best[side], measure(launcher, workload, cache))
    return best[1] / best[0]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bin/bench")
    parser.add_argument("build", type=Path)
    parser.add_argument("--match", default="")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", type=shlex.split, default=SYSTEM_MESA)
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    try:
        arguments.workloads = [
            each for each in WORKLOADS if re.search(arguments.match, each.name, re.IGNORECASE)
        ]
    except re.error as error:
        parser.error(f"--match is no regular expression: {error}")
    if not arguments.workloads:
        parser.error(f"--match fits none of: {', '.join(each.name for each in WORKLOADS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    launchers = [[str(arguments.build / "tepui-run")], arguments.peer]
    ratios: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        identify(launchers[0], True, Path(scratch))
        title = f"Tepui's speed over that of {identify(launchers[1], False, Path(scratch))}"
        print(title)
        for workload in arguments.workloads:
            ratios[workload.name] = compare(launchers, workload, arguments.runs, Path(scratch))
            print(f"{workload.name:20} {ratios[workload.name]:6.2f}x", flush=True)
    for kind, is_latency in (("throughput", False), ("latency", True)):
        if of_kind := [ratios[each.name] for each in arguments.workloads if each.is_latency == is_latency]:
            print(f"Geometric mean of {kind}: {statistics.geometric_mean(of_kind):.2f}x")
    path = arguments.chart or arguments.build / "bench.svg"
    path.write_text(chart.draw(title, ratios), encoding="utf-8")
    print(f"The chart is {path}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"bin/bench: {failure}")
