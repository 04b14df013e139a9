"""Runs the test suites on a finished build, and counts their cases. bin/test starts it, with a display."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import piglit

Verdict = Literal["passed", "failed", "skipped"]
Results = Iterator[tuple[str, Verdict]]

PIGLIT_CASES = Path(__file__).resolve().parents[1] / "piglit" / "quick.txt"
JOBS = str(len(os.sched_getaffinity(0)))

GTEST_CASE = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] (\S+?),?(?: where .*)? \(\d+ ms\)$", re.MULTILINE)
GTEST_VERDICTS: dict[str, Verdict] = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
MESON_VERDICTS: dict[str, Verdict] = {"OK": "passed", "SKIP": "skipped"}


def cases_of_program(name: str, meson_result: str, output: str) -> Results:
    """A program counts as a case itself if it reports none, or fails where none of them did."""
    cases = [(f"{name}: {case}", GTEST_VERDICTS[word]) for word, case in GTEST_CASE.findall(output)]
    yield from cases
    verdict = MESON_VERDICTS.get(meson_result, "failed")
    if not cases or (verdict == "failed" and all(own != "failed" for _, own in cases)):
        yield name, verdict


def run_meson(build: Path) -> Results:
    log = build / "meson-logs" / "testlog.json"
    log.unlink(missing_ok=True)
    options = ["--no-rebuild", "--print-errorlogs", "--num-processes", JOBS]
    subprocess.run(["meson", "test", "-C", build, *options], check=False)
    programs = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    if not programs:
        yield "meson ran no test", "failed"
    for program in programs:
        yield from cases_of_program(program["name"], program["result"], program.get("stdout", ""))


def run_piglit(build: Path) -> Results:
    """Every listed case is known to pass, so a skip is a failure."""
    launcher = build / "tepui-run"
    if reason := piglit.other_renderer(launcher):
        yield f"piglit: not run, because {reason}", "failed"
        return

    folder = build / "piglit-results"
    cases = PIGLIT_CASES.read_text().splitlines()
    print(f"Running {len(cases)} piglit cases; `piglit summary console {folder}` lists them.", flush=True)
    reported = piglit.run(launcher, "quick", PIGLIT_CASES, folder, int(JOBS))
    for case in cases:
        outcome = reported.get(case, {"result": "notrun"})
        if outcome["result"] == "pass":
            yield case, "passed"
        else:
            print(f"$ {outcome.get('command', case)}\n{outcome.get('out', '')}{outcome.get('err', '')}")
            yield f"piglit: {case} ({outcome['result']})", "failed"


SUITES = {"meson": run_meson, "piglit": run_piglit}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bin/test", usage="%(prog)s [meson] [piglit]")
    parser.add_argument("build", type=Path)
    parser.add_argument("suites", nargs="*")
    arguments = parser.parse_args()
    for name in set(arguments.suites) - SUITES.keys():
        parser.error(f"there is no suite named {name}")

    results = [result for name in arguments.suites or SUITES for result in SUITES[name](arguments.build)]
    for shown in "skipped", "failed":
        for case, verdict in results:
            if verdict == shown:
                print(f"{verdict.upper()} {case}")
    verdicts = [verdict for _, verdict in results]
    print(f"{verdicts.count('passed')} passed, {verdicts.count('failed')} failed")
    return int("failed" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
