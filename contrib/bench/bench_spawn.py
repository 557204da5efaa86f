"""The cost of measuring: many runs of an empty static program."""
from harness import GHC_PERF, ROOT, interleave, judge, main, peak_megabytes, ratio, run

EVENTS = ["-e", "task-clock,page-faults"]


def benchmark() -> None:
    run(["cc", "-O2", "-static", str(ROOT / "tests/programs/empty.c"), "-o", "empty"])
    times = interleave({
        "ghc-perf": [GHC_PERF, "-s", "-r", "1000", *EVENTS, "./empty"],
        "hyperfine -N": ["hyperfine", "-N", "-r", "1000", "./empty"],
        "perf stat -r": ["perf", "stat", "-r", "1000", *EVENTS, "./empty"],
    }, rounds=21)
    judge("1,000 runs, against hyperfine -N", ratio(times["ghc-perf"], times["hyperfine -N"]), 0.9)
    judge("1,000 runs, against perf stat -r", ratio(times["ghc-perf"], times["perf stat -r"]), 0.5)
    judge("100,000 runs, peak MB", peak_megabytes([GHC_PERF, "-s", "-r", "100000", *EVENTS, "./empty"]), 100)


main(benchmark)
