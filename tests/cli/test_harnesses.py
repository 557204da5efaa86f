"""Programs that use criterion or tasty-bench: --harness, and what is said without it."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support.harnesses import PROJECT, QUICKLY, SORTED, fake_harness, write_suite
from support.programs import GHC, built, haskell, own_allocation
from support.tool import error_of, ghc_perf, measure, script, summary_of, warnings_in

GATE = ("compare", "--fail-above", "bytes allocated=1")


def criterion(*flags):
    return built("speed", [PROJECT / "bench/Main.hs", PROJECT / "src/Series.hs"], [GHC, "-O", *flags, "Main.hs"])


def means_of(path):
    return {each["benchmark"]: {figure["metric"].split("//")[-1]: figure["mean"] for figure in each["metrics"]}
            for each in summary_of(path)}


def test_each_benchmark_gets_the_figures_of_one_iteration_and_the_process_gets_none():
    results = measure("--harness", "-r", "2", criterion(), *QUICKLY, "sorted")
    assert results.warnings == []
    means = means_of("out.json")
    assert means["speed"] == {"benchmarks": 1}
    assert list(means) == ["speed", SORTED]
    # With a fixed number of iterations, the runtime's own report tells what one allocates.
    few, many = (own_allocation(criterion(), "--iters", str(count), "sorted") for count in (100, 1100))
    assert means[SORTED]["bytes allocated"] == pytest.approx((many - few) / 1000, rel=1e-3)
    printed = [float(number) * {"ns": 1e-9, "μs": 1e-6, "ms": 1e-3}[unit]
               for number, unit in re.findall(r"^mean +([\d.]+) (\S+)", results.stdout, re.M)]
    assert [value for label, value in results.samples if label == (SORTED, "run", "process", "wall_seconds")] == \
        pytest.approx(printed, rel=1e-3)
    assert summary_of("out.json")[1]["batches"][0]["context"]["executable id"] == results.context("executable id")[:1]


@pytest.mark.parametrize("flags, strip", [((), True), (("-dynamic",), False)])
def test_the_harness_is_recognised_however_the_program_was_linked(flags, strip):
    shutil.copy(criterion(*flags), "speed")
    assert not strip or os.system("strip speed") == 0
    assert "uses criterion" in error_of("explain", "./speed total")


def test_a_whole_process_gets_a_warning_no_verdict_and_passes_no_gate():
    command = f"{criterion()} {' '.join(QUICKLY)}"
    done = ghc_perf("ab", "-r", "1", "--format", "json", "--fail-above", "bytes allocated=1",
                    "-o", "a.json", "-o", "b.json", f"{command} total", f"{command} sorted", status=2)
    assert "uses criterion" in warnings_in(done.stderr)[0]
    assert "give --harness" in done.stderr.splitlines()[-1]
    assert {row["verdict"] for row in json.loads(done.stdout)["rows"] if row["metric"].startswith("run//")} == \
        {"inconclusive"}
    assert "so the figures mislead" in error_of("explain", "a.json", "b.json")


def test_a_fixed_number_of_iterations_is_measured_as_any_program_is():
    advice = re.search(r"giving it '(.*)'", error_of("tune", "rts", criterion()))[1]
    results = measure(criterion(), *advice.replace("NAME", "sorted").split())
    assert results.warnings == []
    assert results.rts()[0] > 1000 * 90_000


def test_ab_matches_the_benchmarks_of_programs_with_different_names():
    for name, allocated in ("old", 5000), ("new", 200):
        fake_harness(name)
        Path(f"{name}.rows").write_text(f"All.a,{allocated * 1000},100,{allocated}\n")
    report = json.loads(ghc_perf("ab", "--harness=tasty-bench", "-r", "3", "--format", "json", "./old", "./new").stdout)
    rows = [(row["benchmark"], row["verdict"], row["new_runs"]) for row in report["rows"]]
    assert rows == [("All.a", "improved", 3)] * 2
    assert report["rows"][0]["change"] == pytest.approx(-0.96)


def test_three_runs_that_agree_outweigh_a_wide_spread_within_each():
    for name, picoseconds in ("old", 1000), ("new", 1200):
        # Each run takes a picosecond more than the one before.
        script(name, f'echo >> {name}.runs; echo "Name,Mean (ps),2*Stdev (ps)" > "$2"\n'
                     f'echo "All.a,$(({picoseconds} + $(wc -l < {name}.runs))),400" >> "$2"')
    gate = ("ab", "--harness=tasty-bench", "--fail-above", "cpu_seconds=5", "./old", "./new")
    assert "cpu_seconds 5 or more" in ghc_perf(*gate, "-r", "2", status=2).stdout
    ghc_perf(*gate, "-r", "3", status=1)


def test_a_benchmark_that_fails_outside_its_packages_folder_gets_a_hint():
    Path("package").mkdir()
    Path("cabal.project").write_text("packages: package\n")
    Path("package/p.cabal").write_text("cabal-version: 2.2\nname: p\nversion: 0\nbenchmark b\n  main-is: Main.hs\n"
                                       "  type: exitcode-stdio-1.0\n  build-depends: base\n")
    Path("package/Main.hs").write_text('main = readFile "p.cabal" >>= putStr\n')
    assert f"would run b in {Path('package').resolve()};" in measure("--cabal", "bench:b", status=1).warnings[-1]


def test_tasty_bench_is_recognised_and_its_clock_is_named_truly():
    program = haskell("TastyLike")
    assert "uses tasty-bench" in measure(program).warnings[0]
    assert measure(program, "--stdev", "Infinity").warnings == []
    assert measure(program, env={"TASTY_STDEV": "Infinity"}).warnings == []
    assert "uses tasty-bench, and not criterion" in error_of("--harness=criterion", program)
    measure("--harness=tasty-bench", "env", program, "+RTS", "-s")
    assert means_of("out.json")["All.small"]["bytes allocated"] == 48
    measure("--harness", program)
    assert means_of("out.json")["All.small"] == {"cpu_seconds": 3.4e-9, "bytes allocated": 48, "copied_bytes": 0}
    measure("--harness", "--rts", "off", program, "--time-mode=wall")
    assert means_of("out.json")["All.small"] == {"wall_seconds": 3.4e-9}


@pytest.mark.parametrize("options, arguments, message", [
    ([], ["--iters", "1"], "did not write the file of --json"),
    ([], ["--json", "mine.json"], "take that out of the command"),
    (["-e", "page-faults"], [], "needs the figures of a whole process"),
    (["--gc-trace"], [], "needs the figures of a whole process"),
])
def test_what_cannot_go_with_the_option_is_refused(options, arguments, message):
    assert message in error_of("-q", "--harness", *options, "--", criterion(), *arguments)


def test_a_program_with_no_harness_is_refused():
    assert "--harness=criterion" in error_of("--harness", "true")
    assert "is not criterion or tasty-bench" in error_of("--harness=gauge", "true")


def test_a_gate_tells_a_removed_benchmark_from_one_that_was_not_measured():
    write_suite(one="a,1000,10,100\nb,1000,10,100\n", two="a,1000,10,100\n")
    ghc_perf("suite", "-q", "-o", "base.json")
    assert list(means_of("base.json")) == ["one", "one/a", "one/b", "two", "two/a"]
    ghc_perf("suite", "-q", "--only", "two", "-o", "part.json")
    assert "lacks one, which its suite has" in ghc_perf(*GATE, "base.json", "part.json", status=2).stderr
    Path("one.fails").touch()
    ghc_perf("suite", "-q", "-o", "failed.json", status=1)
    assert "failed runs of one" in ghc_perf(*GATE, "failed.json", "base.json", status=2).stderr
    Path("one.fails").unlink()
    Path("one.rows").write_text("a,1000,10,100\n")
    ghc_perf("suite", "-q", "-o", "fewer.json")
    assert "one/b" in ghc_perf(*GATE, "base.json", "fewer.json").stdout


def test_a_benchmark_that_some_runs_lack_passes_no_gate():
    fake_harness()
    Path("bench.rows").write_text("a,1000,10,100\nb,1000,10,100\n")
    ghc_perf("--harness=tasty-bench", "-r", "2", "-o", "base.json", "./bench")
    script("bench", Path("bench").read_text() + 'test -e once || { touch once; exit; }; sed -i /^b/d "$2"')
    ghc_perf("--harness=tasty-bench", "-r", "2", "-o", "new.json", "./bench")
    assert "only 1 of the 2 runs of b" in ghc_perf(*GATE, "base.json", "new.json", status=2).stderr


def test_an_earlier_run_does_not_stand_in_for_a_benchmark_that_the_last_lacks():
    fake_harness()
    Path("bench.rows").write_text("a,1000,10,100\nb,1000,10,100\n")
    for path in "base.json", "new.json":
        ghc_perf("--harness=tasty-bench", "-o", path, "./bench")
    Path("bench.rows").write_text("a,1000,10,100\n")
    ghc_perf("--harness=tasty-bench", "--append", "-o", "new.json", "./bench")
    assert "did not list b" in ghc_perf(*GATE, "base.json", "new.json", status=2).stderr


def test_resuming_keeps_or_replaces_a_harness_with_all_its_benchmarks():
    write_suite(one="a,1000,10,100\ngone,1000,10,100\n", two="a,1000,10,100\n")
    ghc_perf("suite", "-q", "-o", "out.json")
    Path("one.rows").write_text("a,1000,10,300\n")
    script("one", Path("one").read_text() + "# changed")
    ghc_perf("suite", "-q", "--resume", "-o", "out.json")
    assert {name: means.get("bytes allocated") for name, means in means_of("out.json").items()} == \
        {"two": None, "two/a": 100, "one": None, "one/a": 300}
    assert Path("two.runs").read_text() == "\n"
