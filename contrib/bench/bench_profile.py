"""The cost of profiling a Haskell program at about 1 kHz, beside perf record and perf report."""
import json
import statistics
import subprocess
from pathlib import Path
from typing import List

from harness import GHC_PERF, ROOT, interleave, judge, main, peak_megabytes, run

PROGRAM = ["./WordCount", "200000"]


def own_wall_time(command: str) -> float:
    run([GHC_PERF, command, "-o", "one.json", "./WordCount", "30000"])
    return float(next(value for label, value in json.loads(Path("one.json").read_text())
                      if label[-1] == "wall_seconds"))


def overhead() -> None:
    ratios: List[float] = []
    # The pairs are many and short, because two long runs would meet different noise.
    for round_number in range(800):
        order = ["run", "profile"] if round_number % 2 else ["profile", "run"]
        times = {command: own_wall_time(command) for command in order}
        ratios.append(times["profile"] / times["run"])
    ratios.sort()
    # Of 800 sorted values, those at 372 and 427 bound the median with 95% confidence.
    print(f"overhead's 95% interval: {100 * ratios[372] - 100:.1f}% to {100 * ratios[427] - 100:.1f}%")
    judge("overhead on the program, %", 100 * statistics.median(ratios) - 100, 2)


def against_perf() -> None:
    record = "perf record -q -F 997 --call-graph dwarf " + " ".join(PROGRAM)
    times = interleave({
        "the program alone": PROGRAM,
        "ghc-perf profile": [GHC_PERF, "profile", "-o", "profile.json", *PROGRAM],
        "perf record and report": ["sh", "-c", f"{record} && perf report --stdio"],
    }, rounds=31)
    ours, theirs = ([a - b for a, b in zip(times[name], times["the program alone"])] for name in list(times)[1:])
    judge("extra time, against perf's", statistics.mean(ours) / statistics.mean(theirs), 0.5)
    judge("saved size, against perf.data", Path("profile.json").stat().st_size / Path("perf.data").stat().st_size, 0.05)


def accuracy() -> None:
    for name, args in [("GC-heavy", ["gc"]), ("GC-free", ["crunch"]), ("-N2", ["parallel", "+RTS", "-N2", "-RTS"]),
                       ("non-moving", ["gc", "+RTS", "--nonmoving-gc", "-RTS"])]:
        text = subprocess.check_output([GHC_PERF, "profile", "-q", "--format", "json", "./Work", *args, "11"])
        profile = json.loads(text)["benchmarks"][0]["profile"]
        ours = sum(entry["share"] for entry in profile["activities"] if entry["name"] in ("gc", "gc-wait"))
        judge(f"GC share, {name}: points from the RTS's", 100 * abs(ours - profile["rts_gc_share"]), 2)


def memory() -> None:
    # time reports the peak of the largest process. The program stays small, so that peak is ghc-perf's.
    short, long = (peak_megabytes([GHC_PERF, "profile", "./Work", "small", seconds]) for seconds in ("10", "100"))
    print(f"peak memory: {short:.1f} MB in 10 s, {long:.1f} MB in 100 s")
    judge("peak memory, 100 s against 10 s", long / short, 1.1)


def benchmark() -> None:
    run(["ghc", "-O", "-outputdir", "a", str(ROOT / "contrib/examples/WordCount.hs"), "-o", "WordCount"])
    run(["ghc", "-O", "-threaded", "-rtsopts", "-outputdir", "b", str(ROOT / "tests/programs/Work.hs"), "-o", "Work"])
    accuracy()
    overhead()
    against_perf()
    memory()


main(benchmark)
