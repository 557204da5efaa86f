"""The cost of profiling a Haskell program at about 1 kHz, beside perf record and perf report. Run it as root."""
import json
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any, List, Sequence

from harness import GHC_PERF, ROOT, interleave, judge, main, peak_megabytes, run

PROGRAM = ["./WordCount", "200000"]
AS_ROOT: List[str] = []
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "HOME=/nonexistent"]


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


def profile_of(user: Sequence[str], *args: str) -> Any:
    command = [*user, "./ghc-perf", "profile", "-q", "--format", "json", "--stdout", "null", *args]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["benchmarks"][0]["profile"]


def gc_share_error(user: Sequence[str], *args: str) -> float:
    """Gives the percentage points by which the sampled share of GC is above the runtime's own figure."""
    profile = profile_of(user, *args, "11")
    ours = sum(entry["share"] for entry in profile["activities"] if entry["name"] in ("gc", "gc-wait"))
    return float(100 * (ours - profile["rts_gc_share"]))


def accuracy() -> None:
    parallel = ["./Work", "parallel", "+RTS", "-N2", "-RTS"]
    for name, command in [("GC-heavy", ["./Work", "gc"]), ("GC-free", ["./Work", "crunch"]), ("-N2", parallel),
                          ("non-moving", ["./Work", "gc", "+RTS", "--nonmoving-gc", "-RTS"])]:
        judge(f"GC share, {name}: points from the RTS's", abs(gc_share_error(AS_ROOT, *command)), 2)
    samplers: List[List[str]] = [[], ["--haskell-stacks"]]
    for options in samplers:
        errors = [gc_share_error(AS_NOBODY, "-o", "nobody.json", *options, *parallel) for _ in range(3)]
        name = " ".join(["-N2 without root", *options])
        print(f"{name}: {', '.join(f'{error:+.1f}' for error in errors)} points")
        judge(f"GC share, {name}, worst", max(abs(error) for error in errors), 5)


def lost_samples() -> None:
    Path("long.md").write_text("".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md"))))
    shutil.copy(ROOT / "tests/programs/Work.hs", "Compiled.hs")
    for name, user in [("root", AS_ROOT), ("nobody", AS_NOBODY)]:
        commands = [["pandoc", "long.md"], ["ghc", "-O", "-fforce-recomp", "-outputdir", name, "-c", "Compiled.hs"]]
        lost = sum(profile_of(user, "-o", f"{name}.json", *command)["lost"] for command in commands * 10)
        judge(f"samples lost in pandoc and ghc, as {name}", lost, 0)


def memory() -> None:
    # time reports the peak of the largest process. The program stays small, so that peak is ghc-perf's.
    short, long = (peak_megabytes([GHC_PERF, "profile", "./Work", "small", seconds]) for seconds in ("10", "100"))
    print(f"peak memory: {short:.1f} MB in 10 s, {long:.1f} MB in 100 s")
    judge("peak memory, 100 s against 10 s", long / short, 1.1)


def benchmark() -> None:
    run(["ghc", "-O", "-outputdir", "a", str(ROOT / "contrib/examples/WordCount.hs"), "-o", "WordCount"])
    run(["ghc", "-O", "-threaded", "-rtsopts", "-outputdir", "b", str(ROOT / "tests/programs/Work.hs"), "-o", "Work"])
    # Another user must be able to run ghc-perf, and to save its results here.
    shutil.copy(GHC_PERF, "ghc-perf")
    Path().chmod(0o777)
    accuracy()
    lost_samples()
    overhead()
    against_perf()
    memory()


if __name__ == "__main__":
    main(benchmark)
