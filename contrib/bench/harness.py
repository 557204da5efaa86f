"""Timing commands side by side, and judging ratios against their targets."""
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Dict, List, Sequence

ROOT = Path(__file__).resolve().parents[2]
GHC_PERF = str(ROOT / os.environ.get("GHC_PERF_BUILD", "build") / "ghc-perf")

misses: List[str] = []


def run(command: Sequence[str]) -> float:
    """Runs a command with its output discarded, and gives its wall time."""
    start = time.perf_counter()
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def nofib_program(name: str) -> Path:
    """Gives the folder of a benchmark in the checkout of nofib that the variable NOFIB names."""
    if "NOFIB" not in os.environ:
        sys.exit("Set NOFIB to a checkout of nofib.")
    return next(Path(os.environ["NOFIB"]).glob(f"*/{name}"))


def peak_megabytes(command: Sequence[str]) -> float:
    run(["/usr/bin/time", "-f", "%M", "-o", "peak", *command])
    return int(Path("peak").read_text()) * 1024 / 1e6


def interleave(commands: Dict[str, Sequence[str]], rounds: int) -> Dict[str, List[float]]:
    """Each round runs every command once, in random order, so that all meet the same noise."""
    times: Dict[str, List[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name in random.sample(list(commands), len(commands)):
            times[name].append(run(commands[name]))
    for name, values in times.items():
        print(f"{name:52} {statistics.median(values):8.3f} s")
    return times


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return statistics.median(a / b for a, b in zip(ours, theirs))


def judge(what: str, value: float, most: float) -> None:
    """Prints a figure beside its target, which is MOST or less, and remembers a miss."""
    print(f"{what:52} {value:8.3f}   target {most:g}: {'met' if value <= most else 'MISSED'}")
    if value > most:
        misses.append(what)


def main(benchmark: Callable[[], None]) -> None:
    """Runs BENCHMARK in a scratch folder, and exits with 1 if it missed a target."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark()
    sys.exit(1 if misses else 0)
