"""The cost of compare on two TSV files of a million samples each, beside awk summing their values by label."""
import random

from harness import GHC_PERF, interleave, judge, main, peak_megabytes, ratio

METRICS = ["process//wall_seconds", "process//cpu_seconds", "process//max_rss_bytes", "rts stats//bytes allocated",
           "rts stats//max_bytes_used", "rts stats//mut_cpu_seconds", "rts stats//GC_cpu_seconds", "perf//cycles"]


def write(path: str, benchmarks: int) -> None:
    with open(path, "w") as file:
        for benchmark in range(benchmarks):
            for _ in range(125):
                for metric in METRICS:
                    value = random.gauss(1, 0.05)
                    text = f"{value:.6f}" if "seconds" in metric else f"{value * 1e9:.0f}"
                    file.write(f"suite/program{benchmark}//run//{metric}\t{text}\n")


def benchmark() -> None:
    for name, size in [("a", 1000), ("b", 1000), ("c", 4000), ("d", 4000)]:
        write(f"{name}.tsv", size)
    ours = [GHC_PERF, "compare", "a.tsv", "b.tsv"]
    times = interleave({
        "ghc-perf compare": ours,
        "awk": ["awk", "-F\t", "{ sum[$1] += $2 } END { for (label in sum) print label, sum[label] }",
                "a.tsv", "b.tsv"],
        "ghc-perf, four times the samples": [GHC_PERF, "compare", "c.tsv", "d.tsv"],
    }, rounds=7)
    judge("time, against awk", ratio(times["ghc-perf compare"], times["awk"]), 3)
    judge("peak MB", peak_megabytes(ours), 300)
    judge("time for four times the samples",
          ratio(times["ghc-perf, four times the samples"], times["ghc-perf compare"]), 5)


main(benchmark)
