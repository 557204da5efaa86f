"""The cost of profile --haskell-stacks at its default rate, beside that of a profiling build."""
import json
import random
import statistics
from pathlib import Path
from typing import Dict, List, Sequence

from harness import GHC_PERF, ROOT, judge, main, nofib_program, run

PROGRAMS = ROOT / "tests/programs"
ROUNDS = 150


def figures(*args: str) -> Dict[str, float]:
    run([GHC_PERF, args[0], "-o", "one.json", *args[1:]])
    return {label[-1]: value for label, value in json.loads(Path("one.json").read_text())}


def slowdown(command: List[str], plain: List[str], rounds: int) -> List[float]:
    """Runs pairs in random order. Gives the percentages by which COMMAND's own wall time is longer, sorted."""
    ratios = []
    for _ in range(rounds):
        ways = [command, plain]
        random.shuffle(ways)
        times = {tuple(way): figures(*way)["wall_seconds"] for way in ways}
        ratios.append(100 * times[tuple(command)] / times[tuple(plain)] - 100)
    return sorted(ratios)


def overhead(name: str, source: Path, args: Sequence[str]) -> float:
    """Prints what sampling and what a profiling build add, and gives the first of those in percent."""
    builds: Dict[str, List[str]] = {"": [], "_p": ["-prof", "-fprof-auto"]}
    for suffix, flags in builds.items():
        run(["ghc", "-O", *flags, "-outputdir", f"{name}{suffix}.d", str(source), "-o", name + suffix])
    plain = ["run", f"./{name}", *args]
    sampled = slowdown(["profile", "--haskell-stacks", f"./{name}", *args], plain, ROUNDS)
    profiled = slowdown(["run", f"./{name}_p", "+RTS", "-p", "-RTS", *args], plain, 5)
    margin = round(ROUNDS ** 0.5)  # So many places either side of the median bound it with 95% confidence.
    low, middle, high = sampled[ROUNDS // 2 - margin], sampled[ROUNDS // 2], sampled[ROUNDS // 2 + margin]
    print(f"{name}: ghc-perf adds {middle:.1f}% ({low:.1f} to {high:.1f}), "
          f"and -prof -fprof-auto {statistics.median(profiled):.0f}%")
    return middle


def stop_per_sample(mode: str) -> float:
    """Gives the seconds for which one sample keeps the program off the CPU."""
    taken = figures("profile", "--haskell-stacks", "-F", "2000", "./Stacks", mode, "2")
    return (taken["wall_seconds"] - taken["cpu_seconds"]) / taken["samples"]


def depth() -> None:
    run(["ghc", "-O", f"-i{PROGRAMS}", "-outputdir", "s", str(PROGRAMS / "Stacks.hs"), "-o", "Stacks"])
    pairs = [(stop_per_sample("deep"), stop_per_sample("shallow")) for _ in range(9)]
    deep, shallow = (1e6 * statistics.median(side) for side in zip(*pairs))
    print(f"a sample stops the program for {shallow:.0f} µs, or {deep:.0f} µs under a million frames")
    judge("a million frames against ten", statistics.median(a / b for a, b in pairs), 2)


def benchmark() -> None:
    """The runs are many and short, because the machine's speed would drift between two long ones."""
    programs = {"constraints": (nofib_program("constraints") / "Main.hs", ["6"]),
                "circsim": (nofib_program("circsim") / "Main.lhs", ["8", "8"]),
                "clausify": (nofib_program("clausify") / "Main.hs", ["2"]),
                "WordCount": (ROOT / "contrib/examples/WordCount.hs", ["200000"]),
                "Lazy": (ROOT / "contrib/bench/Lazy.hs", ["500000"])}
    percentages = [overhead(name, source, args) for name, (source, args) in programs.items()]
    mean = statistics.geometric_mean(1 + percentage / 100 for percentage in percentages)
    judge("overhead, geometric mean, %", 100 * mean - 100, 3)
    judge("overhead, worst, %", max(percentages), 5)
    depth()


main(benchmark)
