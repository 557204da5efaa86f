"""How time and memory grow at ten times the usual size."""
import json
import subprocess
import time
from pathlib import Path
from typing import Dict, List, Sequence, Tuple

from harness import GHC_PERF, interleave, judge, main, peak_megabytes, ratio


def costs(count: int) -> Dict[str, Tuple[float, float]]:
    """Gives the peak megabytes and the seconds of each command, on results with COUNT benchmarks."""
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    Path("suite.yaml").write_text("benchmarks:\n" + "".join(f"- {{name: b{n}, command: x}}\n" for n in range(count)))
    jobs: Dict[str, List[str]] = {}
    for side, commit in [("a", "HEAD~"), ("b", "HEAD")]:
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", side], check=True)
        Path(f"{side}.json").write_text(json.dumps(
            [[[f"b{count}.{n}", "run", "process", name], 100 + run] for n in range(count) for run in range(5)
             for name in ("wall_seconds", "cpu_seconds", "max_rss_bytes")]))
        jobs[f"history add {side}"] = ["history", "add", "--allow-dirty", "--commit", commit, f"{side}.json"]
    jobs.update({"show": ["show", "a.json"], "convert": ["convert", "a.json", "b.json", "-o", "c.csv"],
                 "suite --list": ["suite", "--list", "suite.yaml"], "history check": ["history", "check"],
                 "convert --to lnt": ["convert", "a.json", "--to", "lnt", "--machine", "m"]})
    found = {}
    for name, args in jobs.items():
        start = time.perf_counter()
        found[name] = (peak_megabytes([GHC_PERF, *args]), time.perf_counter() - start)
    return found


def batches_of_one_name() -> None:
    """Each batch has a parameter of its own, so that none of them are pooled."""
    commands: Dict[str, Sequence[str]] = {}
    for count in (2000, 20000):
        path = Path(f"batches-{count}.tsv")
        path.write_text("".join(f"b//meta//batch//{n:016x}\t1\nb//meta//n//{n}\t1\n"
                                "b//meta//run\t1\nb//run//process//wall_seconds\t1\n" for n in range(count)))
        commands[f"compare, of {count:,} batches of one name"] = [GHC_PERF, "compare", str(path), str(path)]
    usual, large = interleave(commands, rounds=5).values()
    judge("  growth of time from 2,000", ratio(large, usual), 15)


def benchmark() -> None:
    batches_of_one_name()
    usual, large = costs(2000), costs(20000)
    for name in usual:
        print(f"{name}, of 20,000 benchmarks: {large[name][1]:.2f} s, {large[name][0]:.0f} MB")
        judge("  growth of time or memory from 2,000", max(a / b for a, b in zip(large[name], usual[name])), 15)


main(benchmark)
