"""The cost of measuring: many runs of an empty static program."""
import statistics
from pathlib import Path

from harness import GHC_PERF, ROOT, interleave, judge, main, peak_megabytes, ratio, run

EVENTS = ["-e", "task-clock,page-faults"]


def injection() -> None:
    """The same flag is built into one program and injected into the other, so that they do the same work."""
    Path("Empty.hs").write_text("main = return ()\n")
    run(["ghc", "-O", "-rtsopts=none", "-with-rtsopts=-V0", "Empty.hs", "-o", "built-in"])
    run(["ghc", "-O", "-rtsopts=none", "Empty.hs", "-o", "injected"])
    common = [GHC_PERF, "-r", "1000", "--rts", "off"]
    times = interleave({"built in": [*common, "./built-in"], "injected": [*common, "--rts-flags", "-V0", "./injected"]},
                       rounds=11)
    added = statistics.median(a - b for a, b in zip(times["injected"], times["built in"]))
    judge("--rts-flags, ms added to a run", added, 1)


def benchmark() -> None:
    injection()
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
