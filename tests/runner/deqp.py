"""Lists and runs the cases of one of dEQP's programs."""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CASES_IN_BATCH = 100
GL_OPTIONS = (
    "--deqp-gl-context-type=egl",
    "--deqp-gl-config-name=rgba8888d24s8ms0",
    "--deqp-surface-type=pbuffer",
    "--deqp-surface-width=256",
    "--deqp-surface-height=256",
    "--deqp-visibility=hidden",
)

LOGGED_CASE = re.compile(
    r"^#beginTestCaseResult (\S+)$(.*?)(?=^#beginTestCaseResult|\Z)", re.MULTILINE | re.DOTALL
)
STATUS = re.compile(r'<Result StatusCode="(\w+)"|^#terminateTestCaseResult (\w+)', re.MULTILINE)
RESULTS = {
    "Pass": "pass",
    "QualityWarning": "pass",
    "CompatibilityWarning": "pass",
    "NotSupported": "skip",
    "Crash": "crash",
    "Timeout": "timeout",
}


def read_log(text: str) -> dict[str, str]:
    """A case that began and has no status took the program down."""
    results = {}
    for case, entry in LOGGED_CASE.findall(text):
        status = STATUS.search(entry)
        results[case] = RESULTS.get(status[1] or status[2], "fail") if status else "crash"
    return results


@dataclass(frozen=True)
class Module:
    program: str  # in dEQP's build folder
    root: str  # of its cases' names
    options: tuple[str, ...] = GL_OPTIONS

    def start(self, launcher: Path, build: Path, *options: str) -> str:
        program = (build / self.program).resolve()
        command = [str(launcher.resolve()), str(program), *self.options, *options]
        return subprocess.run(
            command, cwd=program.parent, capture_output=True, errors="replace", check=False
        ).stdout

    def list_cases(self, launcher: Path, build: Path) -> list[str]:
        options = [
            "--deqp-runmode=stdout-caselist",
            f"--deqp-case={self.root}.*",
            "--deqp-log-filename=/dev/null",
        ]
        return re.findall(r"^TEST: (\S+)", self.start(launcher, build, *options), re.MULTILINE)

    def run_batch(self, launcher: Path, build: Path, cases: list[str]) -> dict[str, str]:
        """Starts the program again after a case that ends it. Its watchdog ends one that hangs."""
        results: dict[str, str] = {}
        while cases:
            with tempfile.TemporaryDirectory() as folder:
                listing, log = Path(folder) / "cases.txt", Path(folder) / "log.qpa"
                listing.write_text("".join(f"{case}\n" for case in cases))
                log.touch()
                options = [f"--deqp-caselist-file={listing}", f"--deqp-log-filename={log}"]
                self.start(launcher, build, *options, "--deqp-watchdog=enable", "--deqp-log-images=disable")
                results |= read_log(log.read_text(errors="replace")) or dict.fromkeys(cases, "crash")
            cases = [case for case in cases if case not in results]
        return results

    def run(self, launcher: Path, build: Path, cases: list[str], jobs: int) -> dict[str, str]:
        batches = [cases[first : first + CASES_IN_BATCH] for first in range(0, len(cases), CASES_IN_BATCH)]
        results: dict[str, str] = {}
        with ThreadPoolExecutor(jobs) as pool:
            for finished in pool.map(lambda batch: self.run_batch(launcher, build, batch), batches):
                results |= finished
                print(f"[{len(results)}/{len(cases)}]", end="\r" if sys.stdout.isatty() else "\n", flush=True)
        return results


MODULES = {
    "gles2": Module("modules/gles2/deqp-gles2", "dEQP-GLES2"),
    "gles3": Module("modules/gles3/deqp-gles3", "dEQP-GLES3"),
    "gles31": Module("modules/gles31/deqp-gles31", "dEQP-GLES31"),
    "gl46": Module("external/openglcts/modules/glcts", "KHR-GL46"),
    "egl": Module("modules/egl/deqp-egl", "dEQP-EGL"),
    "vk": Module("external/vulkancts/modules/vulkan/deqp-vk", "dEQP-VK", ("--deqp-shadercache=disable",)),
}
