"""Compares piglit's and dEQP's results with a driver's known failures. bin/conformance starts it."""

import argparse
import os
import re
import sys
import zlib
from collections import Counter
from pathlib import Path

import deqp
import piglit

KNOWN_FAILURES = Path(__file__).resolve().parents[1] / "conformance"
PIGLIT_PROFILES = {"piglit-gl": "quick_gl", "piglit-shader": "quick_shader", "piglit-glsl": "glslparser"}
# These measure, or use up all memory.
NOT_TESTS = re.compile(r"\.(performance|stress)\.")

Results = dict[str, str]


def choose(cases: list[str], pattern: str, every: int) -> list[str]:
    """By a hash of the name, so that a case stays in the sample when others come and go."""
    wanted = (case for case in cases if re.search(pattern, case) and not NOT_TESTS.search(case))
    return sorted(case for case in wanted if zlib.crc32(case.encode()) % every == 0)


def read_known(path: Path) -> Results:
    lines = path.read_text().splitlines() if path.exists() else []
    return {case: result for case, _, result in (line.rpartition(" ") for line in lines)}


def format_known(results: Results) -> str:
    return "".join(f"{case} {result}\n" for case, result in sorted(results.items()) if result != "pass")


def changes(known: Results, results: Results) -> list[str]:
    return [
        f"{'FIXED' if result == 'pass' else 'CHANGED' if case in known else 'REGRESSED'} {case}: "
        f"{known.get(case, 'pass')} -> {result}"
        for case, result in sorted(results.items())
        if result != known.get(case, "pass")
    ]


def run_suite(suite: str, arguments: argparse.Namespace) -> Results:
    launcher = arguments.build / "tepui-run"
    if module := deqp.MODULES.get(suite):
        cases = choose(module.list_cases(launcher, arguments.deqp), arguments.match, arguments.every)
        return module.run(launcher, arguments.deqp, cases, arguments.jobs)

    cases = choose(piglit.list_cases(launcher, PIGLIT_PROFILES[suite]), arguments.match, arguments.every)
    if not cases:
        return {}
    listing = arguments.build / f"{suite}-cases.txt"
    listing.write_text("".join(f"{case}\n" for case in cases))
    folder = arguments.build / f"{suite}-results"
    records = piglit.run(launcher, PIGLIT_PROFILES[suite], listing, folder, arguments.jobs)
    results = {case: records.get(case, {}).get("result", "notrun") for case in cases}
    return {case: "pass" if result == "warn" else result for case, result in results.items()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bin/conformance", usage="%(prog)s [SUITE...] [OPTION...]")
    parser.add_argument("build", type=Path)
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--every", type=int, default=100)
    parser.add_argument("--match", default="")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--deqp", type=Path, default=os.environ.get("DEQP_DIR"))
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_intermixed_args()
    if min(arguments.every, arguments.jobs) < 1:
        parser.error("--every and --jobs must be at least 1")
    try:
        re.compile(arguments.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    built = [
        name
        for name, module in deqp.MODULES.items()
        if arguments.deqp and (arguments.deqp / module.program).exists()
    ]
    available = [*PIGLIT_PROFILES, *built]
    for name in set(arguments.suites) - set(available):
        parser.error(
            f"{name} needs --deqp, with a build of it"
            if name in deqp.MODULES
            else f"there is no suite named {name}"
        )
    arguments.suites = arguments.suites or available
    return arguments


def main() -> int:
    arguments = parse_arguments()
    launcher = arguments.build / "tepui-run"
    if reason := piglit.other_renderer(launcher):
        sys.exit(f"not run, because {reason}")
    driver = piglit.renderer_on(launcher, "glx", "gl").split()[1].lower()

    totals: Counter[str] = Counter()
    changed = 0
    for suite in arguments.suites:
        print(f"Running {suite} on {driver}", flush=True)
        results = run_suite(suite, arguments)
        path = KNOWN_FAILURES / driver / f"{suite}.txt"
        known = read_known(path)
        for line in changes(known, results):
            print(line)
            changed += 1
        counts = Counter(results.values())
        totals += counts
        print(
            f"{suite}: {', '.join(f'{count} {result}' for result, count in counts.most_common()) or 'no cases'}"
        )
        if arguments.update:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(format_known(known | results))
    if not totals:
        sys.exit("no case was chosen; try --every 1")
    print(f"{totals.total()} cases, {changed} changed")
    return int(changed > 0 and not arguments.update)


if __name__ == "__main__":
    sys.exit(main())
