"""The cost of profile --on allocation, heap and --gc-trace, beside a profiling build and the runtime's -hT."""
import json
import random
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, Dict, List, Sequence

from harness import GHC_PERF, ROOT, judge, main, nofib_program, run

PROGRAMS = ROOT / "tests/programs"
ROUNDS = 21
PEER_ROUNDS = 3
LEAST_JUDGED_HEAP = 5e6


def report(*args: str) -> Dict[str, Any]:
    command = [GHC_PERF, args[0], "-q", "-o", "one.json", "--format", "json", "--stdout", "null", "--ignore-failure"]
    done = subprocess.run([*command, *args[1:]], check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    benchmark: Dict[str, Any] = json.loads(done.stdout)["benchmarks"][0]
    return benchmark


def figure(benchmark: Dict[str, Any], name: str) -> float:
    return float(next(each["mean"] for each in benchmark["metrics"] if each["metric"].endswith("//" + name)))


def slowdown(command: Sequence[str], plain: Sequence[str], rounds: int) -> float:
    """Runs pairs in random order. Gives the median percentage by which COMMAND's own wall time is longer."""
    ratios = []
    for _ in range(rounds):
        times = {way: figure(report(*way), "wall_seconds") for way in random.sample([tuple(command), tuple(plain)], 2)}
        ratios.append(100 * times[tuple(command)] / times[tuple(plain)] - 100)
    return statistics.median(ratios)


def build(name: str, source: Path, *flags: str) -> str:
    run(["ghc", "-O", *flags, "-outputdir", f"{name}.d", str(source), "-o", name])
    return f"./{name}"


def allocation_cost(name: str, source: Path, args: Sequence[str]) -> float:
    plain = ["run", build(name, source), *args]
    profiled = ["run", build(name + "_p", source, "-prof", "-fprof-auto"), "+RTS", "-p", "-RTS", *args]
    taken = report(*plain)
    rate = figure(taken, "bytes allocated") / figure(taken, "wall_seconds") / 1e9
    ours = slowdown(["profile", "--on", "allocation", *plain[1:]], plain, ROUNDS)
    print(f"{name} {' '.join(args)}, at {rate:.1f} GB/s: ghc-perf adds {ours:.1f}%, "
          f"and -prof -fprof-auto {slowdown(profiled, plain, PEER_ROUNDS):.0f}%")
    return ours


def allocation() -> None:
    small = [allocation_cost("Split", PROGRAMS / "Split.hs", ["small", "1000", "40000"]),
             allocation_cost("constraints", nofib_program("constraints") / "Main.hs", ["7"]),
             allocation_cost("circsim", nofib_program("circsim") / "Main.lhs", ["8", "30"]),
             allocation_cost("clausify", nofib_program("clausify") / "Main.hs", ["6"])]
    judge("allocation sampling, worst, %", max(small), 10)
    # The worst case does nothing but make large objects, and never touches them.
    allocation_cost("Split", PROGRAMS / "Split.hs", ["large", "100000", "200"])


def real_programs() -> Dict[str, List[str]]:
    Path("long.md").write_text("".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md"))) * 3)
    Path("long.sh").write_text("".join(script.read_text() for script in sorted(ROOT.glob("contrib/*.sh"))) * 4)
    Path("long.journal").write_text("".join(
        f"2020-{i % 12 + 1:02}-{i % 28 + 1:02} payee {i}\n  expenses:a{i % 50}:b{i % 7}  ${i % 97}.50\n  assets\n\n"
        for i in range(20000)))
    return {"pandoc": ["pandoc", "long.md", "-o", "long.html"],
            "hledger": ["hledger", "-f", "long.journal", "balance"],
            "shellcheck": ["shellcheck", "long.sh"],
            "ghc": ["ghc", "-O", "-fforce-recomp", "-outputdir", "g", "-c", str(nofib_program("circsim") / "Main.lhs")],
            "circsim": [build("circsim", nofib_program("circsim") / "Main.lhs"), "8", "30"],
            "Leak": [build("Leak", PROGRAMS / "Leak.hs"), "lazy"]}


def pause_per_megabyte(heap: Dict[str, Any]) -> float:
    judged = [census for census in heap["censuses"] if census["live_bytes"] > LEAST_JUDGED_HEAP]
    return float(max((1e9 * census["pause_seconds"] / census["live_bytes"] for census in judged), default=0))


def analysis_per_million(heap: Dict[str, Any]) -> float:
    return float(1e9 * heap["analysis_seconds"] / heap["objects"])


def heap_cost() -> None:
    costs, pauses, analyses = [], [], []
    for name, command in real_programs().items():
        plain = ["run", *command]
        costs.append(slowdown(["heap", *command], plain, ROUNDS))
        theirs = slowdown(["run", "--rts-flags=-hT", *command], plain, PEER_ROUNDS)
        heaps = [report("heap", *command)["heap"] for _ in range(5)]
        live = statistics.median(heap["live_bytes"] for heap in heaps)
        traced = min(heap["traced_bytes"] / heap["censuses"][heap["described_census"]]["live_bytes"] for heap in heaps)
        print(f"{name}, {live / 1e6:.0f} MB, {100 * traced:.3f}% traced: ghc-perf adds {costs[-1]:.1f}%, "
              f"and -hT {theirs:.0f}%")
        if live > LEAST_JUDGED_HEAP:
            pauses.append(statistics.median(map(pause_per_megabyte, heaps)))
            analyses.append(statistics.median(map(analysis_per_million, heaps)))
            print(f"    at worst {pauses[-1]:.2f} ms of pause a MB; {analyses[-1]:.0f} ms for a million objects")
    judge("heap, worst, %", max(costs), 10)
    judge("pause, worst, ms a MB", max(pauses), 1)
    judge("analysis, worst, ms a million objects", max(analyses), 100)


def tracing_cost() -> None:
    programs = real_programs()
    for name in ["pandoc", "circsim"]:
        command = programs[name]
        print(f"{name}: --gc-trace adds {slowdown(['run', '--gc-trace', *command], ['run', *command], ROUNDS):.1f}%")


def tracer_peak(process: "subprocess.Popen[bytes]") -> float:
    """Follows the peak memory of the process that takes the censuses, until ghc-perf ends."""
    peak = 0.0
    while process.poll() is None:
        try:
            for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
                status = Path(f"/proc/{child}/status").read_text()
                if "ghc-perf-trace" in status and "VmHWM:" in status:
                    peak = 1024 * float(status.split("VmHWM:")[1].split()[0])
        except OSError:
            pass  # It has just ended.
        time.sleep(0.005)
    return peak


def scaling() -> None:
    program = build("Grow", ROOT / "contrib/bench/Grow.hs")
    for megabytes in [125, 500, 2000]:
        command = [GHC_PERF, "heap", "-q", "-o", "one.json", "--stdout", "null", program, str(megabytes)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            peak = tracer_peak(process)
        shown = subprocess.run([GHC_PERF, "show", "--format", "json", "one.json"], check=True, stdout=subprocess.PIPE)
        heap = json.loads(shown.stdout)["benchmarks"][0]["heap"]
        judge(f"{megabytes} MB: pause, worst, ms a MB", pause_per_megabyte(heap), 1)
        judge(f"{megabytes} MB: analysis, ms a million objects", analysis_per_million(heap), 100)
        judge(f"{megabytes} MB: memory, times the live heap", peak / heap["live_bytes"], 1.5)


def benchmark() -> None:
    allocation()
    heap_cost()
    tracing_cost()
    scaling()


if __name__ == "__main__":
    main(benchmark)
