"""The cost of history show and dashboard on long histories, beside git printing the same notes."""
import os
import random
import subprocess
from pathlib import Path
from typing import Dict, List

from harness import GHC_PERF, interleave, judge, main, peak_megabytes, ratio, run


def make_history(commits: int) -> None:
    """Makes and enters a repository with 200 history series. Half are noisy, and now and then one takes a step."""
    run(["git", "init", "-q", "-b", "main", str(commits)])
    os.chdir(str(commits))
    chance = random.Random(commits)
    levels = [1e9] * 200
    who = "committer Bench <bench@example.invalid> 1700000000 +0000\n"
    stream = [f"commit refs/heads/main\nmark :{n + 1}\n{who}data 12\nchange {n:05}\n" for n in range(commits)]
    stream.append(f"commit refs/notes/perf\n{who}data 0\n")
    for n in range(commits):
        levels[chance.randrange(200)] *= chance.choice([1] * 18 + [0.9, 1.1])
        note = "".join(f"local\tT{i}\tnormal\truntime/bytes allocated\t{levels[i]:.0f}\n"
                       f"local\tT{i}\tnormal\trun//process//wall_seconds_ns\t"
                       f"{levels[100 + i] * chance.gauss(1, 0.02):.0f}\n" for i in range(100))
        stream.append(f"N inline :{n + 1}\ndata {len(note)}\n{note}")
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    listing = subprocess.check_output(["git", "notes", "--ref", "perf", "list"], text=True)
    Path("blobs").write_text("\n".join(listing.split()[::2]))


def measure(commits: int) -> Dict[str, List[float]]:
    make_history(commits)
    print(f"{commits} commits:")
    return interleave({"cat-file": ["sh", "-c", "git cat-file --batch <blobs"], "show": [GHC_PERF, "history", "show"],
                       "json": [GHC_PERF, "history", "show", "--format", "json"],
                       "dashboard": [GHC_PERF, "dashboard", "-o", "site"]}, rounds=5)


def benchmark() -> None:
    short = measure(1000)
    judge("show, against cat-file", ratio(short["show"], short["cat-file"]), 4)
    judge("show as JSON, with every reading, against cat-file", ratio(short["json"], short["cat-file"]), 4)
    judge("show, peak memory in MB", peak_megabytes([GHC_PERF, "history", "show"]), 100)
    os.chdir("..")
    long = measure(10000)
    judge("show, ten times the commits", ratio(long["show"], short["show"]), 12)
    judge("dashboard, against show", ratio(long["dashboard"], long["show"]), 2)
    judge("dashboard's first view, MB", Path("site/index.html").stat().st_size / 1e6, 2)


main(benchmark)
