"""The programs that bin/bench times, and how each says what it took."""

import platform
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

PIGLIT = Path(f"/usr/lib/{platform.machine()}-linux-gnu/piglit")


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]
    # It finds the program's own figures. Without it, the figure is the time that the program ran.
    pattern: str = ""
    is_rate: bool = False
    # Each run starts with an empty shader cache.
    is_latency: bool = False

    def cost(self, output: str, seconds: float) -> float | None:
        """A number that is lower on a faster driver."""
        if not self.pattern:
            return seconds
        figures = [float(figure) for figure in re.findall(self.pattern, output)]
        if not figures:
            return None
        mean = statistics.geometric_mean(figures)
        return 1 / mean if self.is_rate else mean


def glmark2(name: str, scene: str, frames: int) -> Workload:
    command = ["glmark2", "--off-screen", "-s", "1280x720", "-b", f"{scene}:nframes={frames}:duration=999"]
    return Workload(name, command, r"FrameTime: ([\d.]+) ms")


def draws(name: str, test: int) -> Workload:
    command = [str(PIGLIT / "bin/drawoverhead"), "-nocolor", "-duration", "1", "-test", str(test)]
    return Workload(name, command, r"change,\s+(\d+),", is_rate=True)


def new_shaders() -> Workload:
    folder = PIGLIT / "generated_tests/spec/glsl-1.30/execution/built-in-functions"
    scripts = sorted(str(path) for path in folder.glob("fs-*ivec4*.shader_test"))[:50]
    command = [str(PIGLIT / "bin/shader_runner"), *scripts, "-auto", "-fbo", "-report-subtests"]
    return Workload("new shaders", command, is_latency=True)


WORKLOADS = [
    glmark2("small triangles", "shading:shading=phong", 100),
    glmark2("mipmapped texture", "texture:texture-filter=mipmap", 200),
    glmark2("blurred windows", "desktop:effect=blur", 10),
    glmark2("blending", "jellyfish", 30),
    glmark2("shadow map", "shadow", 60),
    glmark2("buffer updates", "buffer:update-method=map", 60),
    glmark2("terrain", "terrain", 4),
    draws("draw calls", 1),
    Workload(
        "Vulkan cube", ["vkcube", "--c", "300", "--present_mode", "0", "--width", "1280", "--height", "720"]
    ),
    Workload("first context", ["wflinfo", "--platform=surfaceless_egl", "--api=gl"], is_latency=True),
    new_shaders(),
]
