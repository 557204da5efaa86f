"""How often ab is wrong, on live runs of two programs of a few milliseconds."""
import json
import subprocess
from typing import Dict, List

from harness import GHC_PERF, ROOT, judge, main, run

TRIALS = 100
# On a shared core, loop runs at one of two speeds that are a factor of two apart. chain is steadier.
TURNS = {"loop": 10_000_000, "chain": 5_000_000}


def verdicts(command: List[str]) -> Dict[str, str]:
    text = subprocess.check_output([GHC_PERF, *command, "--format", "json"], stderr=subprocess.DEVNULL)
    rows = json.loads(text)["rows"]
    return {f"{row['benchmark']} {row['metric'].split('//')[-1]}": row["verdict"] for row in rows}


def ab(program: str, factor: float, *options: str) -> Dict[str, str]:
    turns = TURNS[program]
    return verdicts(["ab", *options, f"./{program} {turns}", f"./{program} {round(turns * factor)}"])


def misses_one_of_a_hundred(program: str) -> bool:
    """Tells whether compare misses a doubling of PROGRAM's time among 99 benchmarks that did not change.

    Those 99 are measured once and reused, since only their number matters.
    """
    for side in "ab":
        run(["cp", f"others-{side}.tsv", f"{side}.tsv"])
    ab(program, 2, "-r", "5", "-a", "-o", "a.tsv", "-o", "b.tsv")
    return verdicts(["compare", "-m", "wall_seconds", "a.tsv", "b.tsv"])[f"{program} wall_seconds"] != "regressed"


def false_alarms() -> None:
    changes = {"regressed", "improved"}
    alarms = sum(bool(changes & set(ab("loop", 1, "--max-time", "1").values())) for _ in range(TRIALS))
    judge("loop: self-comparisons that report a change, %", 100 * alarms / TRIALS, 6)


def misses(program: str) -> None:
    # Starting the program is about a twentieth of its time, so its work must grow by a little more.
    missed = sum(ab(program, 1.105, "-r", "50")[f"{program} wall_seconds"] != "regressed" for _ in range(TRIALS))
    judge(f"{program}: +10% missed in 50 rounds, %", 100 * missed / TRIALS, 10)
    missed = sum(misses_one_of_a_hundred(program) for _ in range(TRIALS))
    judge(f"{program}: a doubling among 100 missed in 5 rounds, %", 100 * missed / TRIALS, 10)


def benchmark() -> None:
    run(["cc", "-O2", "-static", "-pthread", str(ROOT / "tests/programs/loop.c"), "-o", "loop"])
    run(["cc", "-O2", "-static", str(ROOT / "contrib/bench/chain.c"), "-o", "chain"])
    for other in range(99):
        ab("chain", 1, "-r", "5", "-n", f"other{other}", "-a", "-o", "others-a.tsv", "-o", "others-b.tsv")
    misses("chain")
    misses("loop")
    false_alarms()


main(benchmark)
