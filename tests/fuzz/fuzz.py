"""Runs the fuzzers side by side, or with --replay runs each once on its seeds and its past findings."""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

TARGETS = ["glsl", "arb", "spirv", "ir-text", "ir-binary", "program-binary", "cache"]
FINDINGS = Path(__file__).resolve().parent / "findings"
# An input of this size takes milliseconds, so the time is that of a hang even on a busy machine.
LIMITS = ["-max_len=8192", "-timeout=120", "-rss_limit_mb=2560"]
# A compilation reaches so much code that the default schedule's bookkeeping takes nine tenths of the time.
PLAIN_SCHEDULE = "-entropic=0"


def write_seeds(fuzzer: Path, target: str, work: Path) -> Path:
    folder = work / "seeds" / target
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    if target in seeds.SEEDS:
        for number, seed in enumerate(seeds.SEEDS[target]()):
            (folder / str(number)).write_bytes(seed)
    else:
        sources = sorted(write_seeds(fuzzer, "glsl", work).iterdir())
        subprocess.run([fuzzer, f"--target={target}", "--derive", folder, *sources], check=True)
    return folder


def replay(fuzzer: Path, target: str, work: Path) -> bool:
    inputs = [*write_seeds(fuzzer, target, work).iterdir(), *FINDINGS.glob(f"{target}/*")]
    result = subprocess.run([fuzzer, f"--target={target}", *inputs], capture_output=True, check=False)
    print(f"{target}: {len(inputs)} inputs")
    if result.returncode != 0:
        print("failed on", result.stderr.rpartition(b"Running: ")[2].decode(errors="replace"))
    return result.returncode == 0 and bool(inputs)


def fuzz(fuzzer: Path, target: str, work: Path, seconds: int) -> bool:
    corpus, log, words = work / "corpus" / target, work / f"{target}.log", work / f"{target}.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    options = [
        *LIMITS,
        PLAIN_SCHEDULE,
        f"-max_total_time={seconds}",
        f"-artifact_prefix={work}/{target}-",
        "-print_final_stats=1",
    ]
    if words.write_text(seeds.dictionary(target)):
        options.append(f"-dict={words}")
    with log.open("w") as output:
        command = [str(fuzzer), f"--target={target}", *options, str(corpus), str(work / "seeds" / target)]
        status = subprocess.run(command, stderr=output, check=False).returncode
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))
    verdict = "no finding" if status == 0 else f"FINDING, in {log}"
    print(f"{target}: {runs[-1] if runs else 0} executions, {verdict}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="bin/fuzz", description=__doc__)
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("targets", nargs="*", metavar="TARGET")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--replay", action="store_true")
    arguments = parser.parse_intermixed_args()
    fuzzer, targets = arguments.fuzzer.resolve(), arguments.targets or TARGETS
    if unknown := set(targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}; there is {', '.join(TARGETS)}")
    if arguments.replay:
        with tempfile.TemporaryDirectory() as folder:
            results = [replay(fuzzer, target, Path(folder)) for target in targets]
        return int(not all(results))
    work = fuzzer.parents[2] / "fuzz"
    for target in targets:
        write_seeds(fuzzer, target, work)
    with ThreadPoolExecutor(len(targets)) as pool:
        results = list(
            pool.map(lambda target: fuzz(fuzzer, target, work, int(arguments.minutes * 60)), targets)
        )
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
