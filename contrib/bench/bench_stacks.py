"""The cost of profile --haskell-stacks at its default rate, beside that of a profiling build."""
import json
import random
import statistics
from pathlib import Path
from typing import Dict, List, Sequence

from harness import GHC_PERF, ROOT, judge, main, run

PROGRAMS = ROOT / "tests/programs"


def figures(*args: str) -> Dict[str, float]:
    run([GHC_PERF, args[0], "-o", "one.json", *args[1:]])
    return {label[-1]: value for label, value in json.loads(Path("one.json").read_text())}


def overhead(name: str, source: Path, args: Sequence[str], rounds: int) -> None:
    run(["ghc", "-O", "-outputdir", f"{name}.d", str(source), "-o", name])
    run(["ghc", "-O", "-prof", "-fprof-auto", "-outputdir", f"{name}.p", str(source), "-o", f"{name}_p"])
    commands = {"plain": ["run", f"./{name}"], "sampled": ["profile", "--haskell-stacks", f"./{name}"],
                "prof": ["run", f"./{name}_p", "+RTS", "-p", "-RTS"],
                "floor": ["run", "--rts", "off", "./stopper", "250", f"./{name}"]}
    times: Dict[str, List[float]] = {way: [] for way in commands}
    for _ in range(rounds):
        for way in random.sample(list(commands), len(commands)):
            times[way].append(figures(*commands[way], *args)["wall_seconds"])
    slower = {way: sorted(100 * a / b - 100 for a, b in zip(times[way], times["plain"])) for way in commands}
    margin = round(rounds ** 0.5)  # so many places either side of the median bound it with 95% confidence
    for way, title in {"prof": "-prof -fprof-auto", "floor": "only stopping it", "sampled": "ghc-perf"}.items():
        low, middle, high = (slower[way][rounds // 2 + offset] for offset in (-margin, 0, margin))
        print(f"{name}: {title} adds {middle:.1f}% ({low:.1f} to {high:.1f})")
    judge(f"overhead on {name}, %", statistics.median(slower["sampled"]), 5)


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
    run(["cc", "-O2", "-D_GNU_SOURCE", "-static", str(ROOT / "contrib/bench/stopper.c"), "-o", "stopper"])
    overhead("WordCount", ROOT / "contrib/examples/WordCount.hs", ["50000"], 1000)
    overhead("Cost", PROGRAMS / "Cost.hs", ["churn", "10"], 300)
    depth()


main(benchmark)
