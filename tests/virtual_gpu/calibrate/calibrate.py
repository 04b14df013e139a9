"""Runs Mesa's driver on a model, and records what it exercised. bin/calibrate starts it."""

import argparse
import ast
import gzip
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mesa_root

MODELS = Path(__file__).resolve().parents[1]
NATIVE_PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
SECONDS_PER_CASE = 180
PASSING_PERCENT = 90
HEADING = (
    "# What Mesa's driver used in the cases that it passed on the model. bin/calibrate writes this file.\n"
)
DEQP_VK = Path(os.environ.get("DEQP_DIR", "")) / "external/vulkancts/modules/vulkan/deqp-vk"
MEASURES = ("instructions", "bytes", "spills")
# The GPUs whose drivers Debian ships for this machine.
NATIVE = {"intel", "amd"}


def piglit_commands(piglit: Path) -> dict[str, list[str]]:
    commands = {}
    for profile in "quick_gl", "quick_shader":
        with gzip.open(piglit / "tests" / f"{profile}.xml.gz") as listing:
            for test in ElementTree.parse(listing).getroot():
                if (option := test.find("option[@name='command']")) is not None:
                    commands[test.attrib["name"]] = [
                        *ast.literal_eval(option.attrib["value"]),
                        "-auto",
                        "-fbo",
                    ]
    return commands


@dataclass
class Bench:
    """Mesa on one model. Each case leaves its output in `results`, and its features if it passed."""

    build: Path
    gpu: str

    def __post_init__(self) -> None:
        self.results = self.build / "calibration" / self.gpu
        self.shim = self.build / "calibration" / "shim-arm64.so"
        self.results.mkdir(parents=True, exist_ok=True)
        self.host = self.build / "tests/virtual_gpu/virtual-gpu"
        self.piglit = NATIVE_PIGLIT if self.gpu in NATIVE else mesa_root.PIGLIT
        if self.gpu in NATIVE:
            mesa_root.prepare("amd64-mesa")
        else:
            mesa_root.prepare("arm64", "amd64")
            mesa_root.compile_shim(MODELS / "shim", self.shim)

    def file(self, case: str, suffix: str) -> Path:
        return self.results / (re.sub(r"[^\w.@-]", "_", case) + suffix)

    def variables(self, root: Path) -> list[str]:
        """The model's mesa.txt has those that choose the drivers, and turn off what the model lacks."""
        variables: dict[str, str | Path] = {
            "__EGL_VENDOR_LIBRARY_FILENAMES": root / "usr/share/glvnd/egl_vendor.d/50_mesa.json",
            "VK_DRIVER_FILES": root / "usr/share/vulkan/icd.d",
            "MESA_SHADER_CACHE_DISABLE": "true",
            "PIGLIT_PLATFORM": "surfaceless_egl",
            "PIGLIT_NO_WINDOW": "1",
            "PIGLIT_SOURCE_DIR": self.piglit,
        }
        for name, _, value in (line.partition("=") for line in listed(MODELS / self.gpu / "mesa.txt")):
            variables[name] = ",".join(filter(None, [value, os.environ.get(name)]))
        return [f"{name}={value}" for name, value in variables.items()]

    def native_launcher(self) -> list[str | Path]:
        libraries = mesa_root.NATIVE_ROOT / "usr/lib/x86_64-linux-gnu"
        return [self.gpu, "env", f"LD_LIBRARY_PATH={libraries}", *self.variables(mesa_root.NATIVE_ROOT)]

    def emulator(self) -> list[str | Path]:
        libraries = [f"LD_PRELOAD={self.shim}", f"LD_LIBRARY_PATH={self.piglit / 'lib'}"]
        # The emulator's own option would split a value at its commas.
        inherited = ["env", *self.variables(mesa_root.ROOT)]
        settings = [word for setting in libraries for word in ("-E", setting)]
        machine: list[str | Path] = ["-L", mesa_root.ROOT, "-cpu", "cortex-a53"]
        return ["--no-preload", self.gpu, *inherited, mesa_root.EMULATOR, *machine, *settings]

    def command(self, program: list[str], record: Path) -> list[str | Path]:
        """The program is one of piglit's, unless its path is absolute."""
        launcher = self.native_launcher() if self.gpu in NATIVE else self.emulator()
        return [self.host, "--record", record, *launcher, self.piglit / "bin" / program[0], *program[1:]]

    def run(self, case: str, program: list[str]) -> str:
        record, log = self.file(case, ".features"), self.file(case, ".log")
        record.unlink(missing_ok=True)
        with log.open("w") as output:
            command = ["timeout", str(SECONDS_PER_CASE), *self.command(program, record)]
            folder = DEQP_VK.parent if case.startswith("dEQP") else self.piglit
            process = subprocess.run(command, cwd=folder, stdout=output, stderr=output, check=False)
        verdict = verdict_of(log.read_text(errors="replace"), process.returncode)
        if verdict != "pass":
            record.unlink(missing_ok=True)
        return verdict

    def vulkan_scenes(self, cases: list[str]) -> dict[str, list[str]]:
        """Commands that compare a scene with the CPU driver's picture of it."""
        program = native = self.build / "tests/virtual_gpu/vulkan_scenes/vulkan_scenes"
        if cases and self.gpu not in NATIVE:
            program = native.with_suffix(".arm64")
            sources = sorted((MODELS / "vulkan_scenes").glob("*.cpp"))
            mesa_root.compile_program(sources, program, "libvulkan.so.1")
        commands = {}
        for case in cases:
            scene, picture = case.removeprefix("vulkan@"), self.file(case, ".ppm")
            drawn = subprocess.run([self.build / "tepui-run", native, scene], capture_output=True, check=True)
            picture.write_bytes(drawn.stdout)
            commands[case] = [str(program), scene, str(picture)]
        return commands

    def features(self, case: str) -> set[str]:
        return set(listed(self.file(case, ".features")))

    def count_on_tepui(self, program: list[str]) -> Counter[str]:
        """The code that Tepui's driver draws with, or none if the case does not pass."""
        record = self.results / "tepui.features"
        record.unlink(missing_ok=True)
        host = [self.host, "--record", record, self.gpu]
        native = [self.build / "tepui-run", NATIVE_PIGLIT / "bin" / program[0], *program[1:]]
        variables = {"TEPUI_DEVICE": self.gpu, "PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_NO_WINDOW": "1"}
        command = [str(word) for word in (*host, *native)]
        process = subprocess.run(
            command, cwd=self.piglit, env=os.environ | variables, capture_output=True, check=False
        )
        return code_in(record) if process.returncode == 0 else Counter()


def code_in(record: Path) -> Counter[str]:
    text = record.read_text() if record.exists() else ""
    return +Counter({unit: sum(map(int, re.findall(rf"# (\d+) {unit}", text))) for unit in MEASURES})


def verdict_of(output: str, status: int) -> str:
    if "virtual GPU: " in output:
        return "fault"
    if "dEQP Core" in output:
        # A name with a wildcard is a group, none of which may fail.
        if status != 0 or "  Fail (" in output:
            return "fail"
        return "pass" if "  Pass (" in output else "skip" if "  NotSupported (" in output else "fail"
    results = re.findall(r'^PIGLIT: \{"result": "(\w+)"', output, re.MULTILINE)
    if results[-1:] == ["skip"]:
        return "skip"
    return "pass" if results[-1:] == ["pass"] and status == 0 else "fail"


def listed(path: Path) -> list[str]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [line for line in lines if line and not line.startswith("#")]


def calibrate(bench: Bench, arguments: argparse.Namespace) -> int:
    every_case = listed(MODELS / bench.gpu / "cases.txt")
    cases = [case for case in every_case if re.search(arguments.match, case)][:: arguments.every]
    if not cases:
        sys.exit(f"no case of {MODELS / bench.gpu / 'cases.txt'} matches")
    commands = piglit_commands(bench.piglit)
    quiet = ["--deqp-log-filename=/dev/null", "--deqp-shadercache=disable"]
    commands |= {case: [str(DEQP_VK), "-n", case, *quiet] for case in cases if case.startswith("dEQP")}
    if probes := [case for case in cases if case.startswith("probes@")]:
        program = bench.results / "probes"
        mesa_root.compile_program(
            [MODELS / bench.gpu / "probes.cpp"], program, "libEGL.so.1", "libGLESv2.so.2"
        )
        commands |= {case: [str(program), case.removeprefix("probes@")] for case in probes}
    commands |= bench.vulkan_scenes([case for case in cases if case.startswith("vulkan@")])

    def run(case: str) -> str:
        if arguments.again and bench.features(case):
            return "pass"
        verdict = bench.run(case, commands[case])
        if verdict != "pass":
            output = bench.file(case, ".log").read_text(errors="replace")
            cause = (
                output[-2000:] if arguments.verbose else "".join(re.findall("virtual GPU: .*", output)[:1])
            )
            print(f"{verdict}: {case}  {cause}", flush=True)
        return verdict

    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = Counter(pool.map(run, cases))
    calibrated = MODELS / bench.gpu / "calibrated.txt"
    if arguments.add or cases == every_case:
        features = set(listed(calibrated) if arguments.add else []).union(*map(bench.features, cases))
        calibrated.write_text(HEADING + "".join(f"{feature}\n" for feature in sorted(features)))
    percent = 100 * verdicts["pass"] / len(cases)
    print(f"Each case's output is in {bench.results}")
    print(f"{bench.gpu}: Mesa passes {percent:.1f}% of {len(cases)} cases: {dict(verdicts)}")
    return int(percent < PASSING_PERCENT or verdicts["fault"] > 0)


def compare_counts(bench: Bench, arguments: argparse.Namespace) -> int:
    """Only the cases that both drivers pass are counted."""
    commands = piglit_commands(bench.piglit)
    counts = []
    for case in listed(arguments.count):
        program = commands.get(case)
        if not program and not Path(case).is_file():
            print(f"left out: {case} is neither a file nor a case of this piglit", flush=True)
            continue
        if not program:
            runner = "shader_runner_gles2" if "GL ES" in Path(case).read_text() else "shader_runner"
            program = [runner, str(Path(case).resolve()), "-auto", "-fbo"]
        record = bench.file(case, ".features")
        ours = bench.count_on_tepui(program)
        if ours and not (arguments.again and code_in(record)):
            bench.run(case, program)
        if ours and (theirs := code_in(record)):
            counts.append((ours, theirs))
            print(f"{ours['instructions']:6} {theirs['instructions']:6}  {case}", flush=True)
    if not counts:
        sys.exit("no case passes on both drivers")
    for unit in MEASURES:
        mine, mesas = (sum(pair[side][unit] for pair in counts) for side in range(2))
        ratio = f": {mine / mesas:.2f}x" if mesas else ""
        print(f"{bench.gpu}: over {len(counts)} cases, {mine} {unit} to Mesa's {mesas}{ratio}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="bin/calibrate")
    parser.add_argument("build", type=Path)
    parser.add_argument("gpu")
    parser.add_argument("--match", default="")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    for flag in "--again", "--add", "--verbose":
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--count", type=Path)
    parser.add_argument("--run", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.gpu)
    if arguments.run:
        command = bench.command(arguments.run, Path(os.devnull))
        return subprocess.run(command, cwd=bench.piglit, check=False).returncode
    return (compare_counts if arguments.count else calibrate)(bench, arguments)


if __name__ == "__main__":
    sys.exit(main())
