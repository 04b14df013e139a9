"""Runs clang-tidy on the project's sources in a finished build, skipping those that are known to be clean.

Ninja rebuilds an object whenever its source, a header or a flag changes, so a clean result holds for as long as
the object and the checks are older than it.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def is_clean(tidy: str, build: Path, source: Path, compiled: Path) -> bool:
    stamp = build / "tidy" / source.relative_to(ROOT).with_suffix(".clean")
    inputs = compiled, ROOT / ".clang-tidy"
    # A target that is not built by default has no object, so its sources are always checked.
    is_known = stamp.exists() and compiled.exists()
    if is_known and all(path.stat().st_mtime < stamp.stat().st_mtime for path in inputs):
        return True

    # The build's warnings are GCC's business. Skipping the templates that a file never uses saves a fifth.
    options = ["--quiet", "--extra-arg=-w", "--extra-arg=-fdelayed-template-parsing"]
    command = [tidy, "-p", str(build), *options, str(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"clang-tidy {source.relative_to(ROOT)}\n{result.stdout}{result.stderr}", flush=True)
        return False
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.touch()
    return True


def main() -> int:
    tidy, build = sys.argv[1], Path(sys.argv[2]).resolve()
    commands = json.loads((build / "compile_commands.json").read_text())
    objects = {(build / command["file"]).resolve(): build / command["output"] for command in commands}
    sources = [source for source in objects if not source.is_relative_to(build)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda source: is_clean(tidy, build, source, objects[source]), sources))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return int(not all(clean))


if __name__ == "__main__":
    sys.exit(main())
