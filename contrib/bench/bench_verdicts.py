"""How often ab is wrong, on live runs of a program of a few milliseconds."""
import json
import subprocess
from typing import Dict, List

from harness import GHC_PERF, ROOT, judge, main, run

TRIALS = 100
TURNS = 10_000_000


def verdicts(command: List[str]) -> Dict[str, str]:
    text = subprocess.check_output([GHC_PERF, *command, "--format", "json"], stderr=subprocess.DEVNULL)
    rows = json.loads(text)["rows"]
    return {f"{row['benchmark']} {row['metric'].split('//')[-1]}": row["verdict"] for row in rows}


def ab(factor: float, *options: str) -> Dict[str, str]:
    return verdicts(["ab", *options, f"./loop {TURNS}", f"./loop {round(TURNS * factor)}"])


def misses_one_of_a_hundred() -> bool:
    """The other 99 are measured once and kept, as they matter only by their number."""
    for side in "ab":
        run(["cp", f"others-{side}.tsv", f"{side}.tsv"])
    ab(2, "-r", "5", "-a", "-o", "a.tsv", "-o", "b.tsv")
    return verdicts(["compare", "-m", "wall_seconds", "a.tsv", "b.tsv"])["loop wall_seconds"] != "regressed"


def benchmark() -> None:
    run(["cc", "-O2", "-static", "-pthread", str(ROOT / "tests/programs/loop.c"), "-o", "loop"])
    alarms = sum(bool({"regressed", "improved"} & set(ab(1, "--max-time", "1").values())) for _ in range(TRIALS))
    judge("self-comparisons that report a change, %", 100 * alarms / TRIALS, 6)
    # Starting the program is a twentieth of its time, so the loop must grow by a little more.
    missed = sum(ab(1.105, "-r", "50")["loop wall_seconds"] != "regressed" for _ in range(TRIALS))
    judge("+10% missed in 50 rounds, %", 100 * missed / TRIALS, 10)
    for other in range(99):
        ab(1, "-r", "5", "-n", f"other{other}", "-a", "-o", "others-a.tsv", "-o", "others-b.tsv")
    missed = sum(misses_one_of_a_hundred() for _ in range(TRIALS))
    judge("one doubling of 100 missed in 5 rounds, %", 100 * missed / TRIALS, 10)


main(benchmark)
