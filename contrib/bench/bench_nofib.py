"""The share of a run of `nofib` in which ghc-perf works, and no compiler, boot script or benchmark does.

perf records when each process starts and ends, so the tools' time comes from the same run. The default
sets are measured in fast mode with one compiler and one run. `imaginary` has the smallest programs,
so it is the worst case, and is measured by itself too.
"""
import os
import re
import subprocess
import sys
from typing import Dict, List, Sequence, Tuple

from harness import GHC_PERF, judge, main

SETS: Dict[str, List[str]] = {"imaginary": ["imaginary"], "the default sets": []}
TOOL = re.compile(r"ghc(?!-perf).*|bash|Main")


def lifetimes(command: Sequence[str]) -> Tuple[float, List[Tuple[float, float]]]:
    """Gives the seconds that the command takes, and when each tool under it starts and ends."""
    subprocess.run(["perf", "record", "-q", "-e", "dummy:u", "-o", "tasks.data", "--", *command],
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    listing = subprocess.check_output(["perf", "script", "-i", "tasks.data", "--show-task-events", "-F", "time"],
                                      text=True)
    started: Dict[str, float] = {}
    spans = []
    times = []
    for line in listing.splitlines():
        time = float(line.split(":")[0])
        if time:
            times.append(time)
        if (begun := re.search(r"PERF_RECORD_COMM exec: (.*):(\d+)/", line)) and TOOL.fullmatch(begun[1]):
            started.setdefault(begun[2], time)
        elif (ended := re.search(r"PERF_RECORD_EXIT\((\d+):\1\)", line)) and ended[1] in started:
            spans.append((started.pop(ended[1]), time))
    return max(times) - min(times), spans


def covered(spans: List[Tuple[float, float]]) -> float:
    """Gives the seconds that lie within any of the spans."""
    seconds = 0.0
    reached = 0.0
    for start, end in sorted(spans):
        seconds += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return seconds


def benchmark() -> None:
    if "NOFIB" not in os.environ:
        sys.exit("Set NOFIB to a checkout of nofib.")
    for name, sets in SETS.items():
        whole, spans = lifetimes([GHC_PERF, "nofib", "-q", "--mode", "fast", os.environ["NOFIB"], *sets])
        print(f"{name + ': the whole run':52} {whole:8.1f} s, with {len(spans)} runs of tools")
        judge(f"{name}: our share, in percent", 100 * (1 - covered(spans) / whole), 2)


main(benchmark)
