"""The share of a run of `nofib` in which ghc-perf works, and no compiler, boot script or benchmark does.

perf records when each process starts and ends, so the tools' time comes from the same run. The default
sets are measured in fast mode with one compiler and one run. `imaginary` has the smallest programs,
so it is the worst case. It is measured by itself too, and with two compilers, which adds the comparison.
"""
import os
import re
import subprocess
import sys
from typing import Dict, List, NamedTuple, Sequence, Tuple

from harness import GHC_PERF, judge, main

CASES: Dict[str, List[str]] = {
    "imaginary": ["imaginary"],
    "imaginary, two compilers": ["imaginary", "--ghc", "ghc", "--ghc", "ghc -O1"],
    "the default sets": [],
}
BUILD_TOOL = re.compile(r"ghc(?!-perf).*|bash")


class Event(NamedTuple):
    thread: str
    time: float
    text: str


def record(command: Sequence[str]) -> List[Event]:
    """Runs the command, and gives each fork, exec, exit and switch of the processes under it."""
    subprocess.run(["perf", "record", "-q", "-e", "dummy:u", "--switch-events", "-o", "tasks.data", "--", *command],
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    listing = subprocess.check_output(["perf", "script", "-i", "tasks.data", "--show-task-events",
                                       "--show-switch-events", "-F", "tid,time"], text=True)
    lines = re.findall(r"^ *([1-9]\d*) +([\d.]+): PERF_RECORD_(.*)", listing, re.M)
    return [Event(thread, float(time), text) for thread, time, text in lines]


def lifetimes(events: List[Event]) -> List[Tuple[float, float]]:
    """Gives the times at which each tool starts and ends.

    The kernel frees a process's memory after its exit record, which takes some 10 ms for GHC, under a shell
    too. So a tool ends when its parent next gets a CPU.
    """
    top = events[0].thread
    parents: Dict[str, str] = {}
    started: Dict[str, float] = {}
    awaited: Dict[str, float] = {}
    spans = []
    for thread, time, text in events:
        if forked := re.match(r"FORK\((\d+):\1\)", text):
            parents[forked[1]] = thread
        elif begun := re.match(r"COMM exec: (.*):\d+/", text):
            # Builds run under workers. What ghc-perf itself asks of the compiler, through its spawner, is its own work.
            is_in_a_build = parents.get(parents.get(thread, top), top) != top
            if begun[1] == "Main" or (is_in_a_build and BUILD_TOOL.fullmatch(begun[1])):
                started.setdefault(thread, time)
        elif text.startswith("EXIT") and thread in started:
            awaited[parents[thread]] = started.pop(thread)
        elif text.startswith("SWITCH IN") and thread in awaited:
            spans.append((awaited.pop(thread), time))
    return spans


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
    for name, arguments in CASES.items():
        events = record([GHC_PERF, "nofib", "-q", "--mode", "fast", os.environ["NOFIB"], *arguments])
        whole = events[-1].time - events[0].time
        spans = lifetimes(events)
        print(f"{name + ': the whole run':52} {whole:8.1f} s, with {len(spans)} runs of tools")
        judge(f"{name}: our share, in percent", 100 * (1 - covered(spans) / whole), 2)


main(benchmark)
