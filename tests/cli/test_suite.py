"""Suites, on real programs."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.programs import own_allocation
from support.tool import TESTS, Results, error_of, ghc_perf, imported, lines_of, script, start, summary_of, wait_for

EXAMPLES = TESTS.parent / "contrib/examples"


def suite(text, *args, **options):
    Path("ghc-perf.yaml").write_text(text)
    done = ghc_perf("suite", *args, **options)
    results = Results("suite.perf.json") if Path("suite.perf.json").exists() else None
    return results, done


def names(results):
    return list(dict.fromkeys(label[0] for label, _ in results.samples))


def of(results, name, *metric):
    return [value for label, value in results.samples if label == (name, *metric)]


def test_the_haskell_example():
    shutil.copytree(EXAMPLES, "sub")
    ghc_perf("suite", "sub/ghc-perf.yaml", "-r", "2", "-o", "out.json")
    results = Results("out.json")
    assert names(results) == ["build", "small", "large", "large-nursery"]
    assert of(results, "build", "size", "object") == [Path("sub/build/Main.o").stat().st_size]
    assert of(results, "build", "run", "rts stats", "bytes allocated")[0] > 10**7
    alone = own_allocation("sub/build/WordCount", 10000)
    assert of(results, "small", "run", "rts stats", "bytes allocated") == [pytest.approx(alone, abs=2000)] * 2
    assert of(results, "large-nursery", "run", "rts stats", "num_GCs") < of(results, "large", "run", "rts stats",
                                                                            "num_GCs")


def test_the_compile_time_example():
    shutil.copytree(EXAMPLES, "sub")
    ghc_perf("suite", "sub/compile-time.yaml", "-r", "1", "-o", "out.json")
    results = Results("out.json")
    plain, optimised = (of(results, f"WordCount-{level}", "run", "rts stats", "bytes allocated")
                        for level in ("O0", "O2"))
    assert plain[0] < optimised[0]
    assert results.context("program kind") == ["ghc", "ghc"]


def test_the_lld_example():
    for folder, extra in [("one", {"response-icf.txt": "a.o --icf=all\n"}), ("it's two", {})]:
        Path(folder).mkdir()
        source = "".join(f"int f{n}(int x) {{ return x * 7 + 1; }}" for n in range(99)) + "void _start(void) {}"
        subprocess.run(["cc", "-O", "-ffunction-sections", "-xc", "-c", "-", "-o", f"{folder}/a.o"],
                       input=source.encode(), check=True)
        for name, text in {"response.txt": "a.o\n", **extra}.items():
            Path(folder, name).write_text(text)
    results, _ = suite((EXAMPLES / "lld.yaml").read_text(), "-r", "2")
    assert sorted(names(results)) == ["it's two", "one", "one-icf"]
    assert of(results, "one-icf", "size", "output") < of(results, "one", "size",
                                                         "output") == [Path("one/t").stat().st_size]


def test_layers_override_and_text_stays_text():
    Path("a b;$(x)'.in").touch()
    suite("""
x-base: &base {shell: true, repeat: 2}
defaults: {<<: *base, env: {A: "1", B: "1"}, param: {p: q}}
benchmarks:
  - glob: "*.in"
    command: printf '%s|%s|%s|%s\\n' {path} "<{stem}>" '{variant}' $A${B} >>log
    Repeat: 1
    variants: {default: , v: {env: {B: "2"}}}
""")
    assert lines_of("log") == ["a b;$(x)'.in|<a b;$(x)'>|default|11", "a b;$(x)'.in|<a b;$(x)'>|v|12"]


def test_units_directions_and_tolerances_reach_compare():
    text = """
tolerances: {lines: 50%%, typo: 1}
user-metrics: {passed: {unit: tests, better: higher, steady: true}, lines: {steady: yes}}
benchmarks: [{name: t, command: [printf, 'passed\\t%d\\nlines\\t%d\\n'], stdout: m, metrics: m}]"""
    assert "ghc-perf.yaml:2: no benchmark gave a metric 'typo'" in suite(text % (100, 100), "-o", "a.json")[1].stderr
    suite(text % (90, 140), "-o", "b.json")
    rows = json.loads(ghc_perf("compare", "--format", "json", "-m", "run//user//*", "a.json", "b.json").stdout)["rows"]
    assert [(row["verdict"], row["unit"]) for row in rows] == [("regressed", "tests"), ("unchanged", "")]


FIVE = "build: 'true'\nbenchmarks:\n" + "".join(f"  - {{name: b{n}, command: 'true'}}\n" for n in range(5))


def test_only_list_and_shards():
    assert suite(FIVE, "--list")[1].stdout.split() == ["build", "b0", "b1", "b2", "b3", "b4"]
    assert names(suite(FIVE, "--only", "b[13]")[0]) == ["b1", "b3"]
    for shard in range(1, 7):
        ghc_perf("suite", "--shard", f"{shard}/6", "-o", f"{shard}.json")
    merged = imported(*(f"{shard}.json" for shard in range(1, 7)))
    assert all(len(of(merged, name, "run", "process", "wall_seconds")) == 1 for name in ["build", "b0", "b4"])
    assert "matches no benchmark" in error_of("suite", "--only", "z*")
    assert "K/N" in error_of("suite", "--shard", "0/2")


def test_one_failure_does_not_stop_the_rest():
    results, done = suite("benchmarks: [{command: 'false'}, {command: ./missing},"
                          "{name: s, command: 'true', sizes: [no]},"
                          "{name: d, command: 'true', directory: nowhere}, {command: 'true'}]", status=1)
    assert len(results.context("failed run")) == 4
    assert of(results, "true", "run", "process", "wall_seconds")
    assert "missing failed: cannot run ./missing" in done.stderr


def test_a_failed_build_stops_everything():
    results, done = suite("build: sh -c 'echo why; exit 3'\nbenchmarks: [{command: touch ran}]", status=1)
    assert "why" in done.stderr
    assert results.context("failed run") == ["1: exit status 3"]
    assert not Path("ran").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_resume_goes_on_after_an_interruption(how):
    Path("ghc-perf.yaml").write_text("defaults: {shell: true}\nbenchmarks:\n" + "".join(
        f"  - {{name: {name}, command: 'echo {name} >>log; {more}'}}\n"
        for name, more in [("a", ""), ("b", "test -e go || sleep 60"), ("c", "")]))
    tool = start("suite")
    wait_for(lambda: lines_of("log") == ["a", "b"])
    os.kill(tool.pid, how)
    tool.wait(60)
    Path("go").touch()
    ghc_perf("suite", "--resume")
    assert lines_of("log") == ["a", "b", "b", "c"]
    assert [(entry["benchmark"], entry["runs"]) for entry in summary_of("suite.perf.json")] == [("a", 1), ("b", 1),
                                                                                                ("c", 1)]


@pytest.mark.parametrize("text, message", [
    ("benchmarks:\n  - command: x\n    repaet: 3", ":3: repaet: no such setting here; did you mean 'repeat'?"),
    ("benchmarks:\n  - command: x\n\n    repeat: many", ":4: repeat: 'many' is not a whole number"),
    ("benchmark:\n  - command: x", ":1: no section is called 'benchmark'; did you mean"),
    ("benchmarks:\n  - name: x", ":2: this benchmark has no 'command'"),
    ("benchmarks:\n  - command: x\n  - command: x 2", ":3: the name 'x' is taken, by line 2"),
    ("benchmarks:\n  - command: x\n    command: y", ":3: 'command' is given twice"),
    ("benchmarks:\n  - command: a && b", ":2: no shell runs this command"),
    ("benchmarks:\n  - glob: *.hs", ":2: not YAML"),
    ("benchmarks:\n  - glob: '*.hs'\n    command: x", ":2: glob: nothing matches"),
    ("benchmarks:\n\t- command: x", ":2: not YAML"),
    ("tolerances:\n  x: 0,5\nbenchmarks: [{command: x}]", ":2: tolerances: '0,5' is not a percentage"),
    ("", ":1: a suite is a mapping"),
])
def test_a_mistake_is_named_with_its_line(text, message):
    Path("ghc-perf.yaml").write_text(text)
    assert "ghc-perf.yaml" + message in error_of("suite")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_suite_saved_on_windows(encoding):
    Path("ghc-perf.yaml").write_text("\nBenchmarks:\n\n  - Name: größe\n    Command: 'true'\n", encoding,
                                     newline="\r\n")
    assert ghc_perf("suite", "--list").stdout == "größe\n"


def test_a_benchmark_cannot_overwrite_its_input():
    Path("in").write_text("kept")
    _, done = suite("benchmarks: [{command: cat, stdin: in, stdout: in}]", status=1)
    assert "would be overwritten" in done.stderr
    assert Path("in").read_text() == "kept"


def test_resume_keeps_what_it_does_not_measure():
    text = "benchmarks: [{name: a, command: 'true'}, {name: b, command: 'true'}]"
    suite(text)
    suite(text, "--resume", "--only", "a", "-r", "3")
    assert {entry["benchmark"]: entry["runs"] for entry in summary_of("suite.perf.json")} == {"a": 3, "b": 1}


@pytest.mark.parametrize("change", ["nothing", "program", "input", "setting"])
def test_resume_measures_again_what_has_changed(change):
    program = Path(script("p", "echo >>log")).resolve()
    Path("in").write_text("1")
    text = f"benchmarks: [{{command: {program}, stdin: in, param: {{n: 1}}}}]"
    suite(text)
    if change == "program":
        script("p", "echo again >>log")
    Path("in").write_text("2" if change == "input" else "1")
    suite(text.replace("n: 1", "n: 2") if change == "setting" else text, "--resume")
    assert len(lines_of("log")) == (1 if change == "nothing" else 2)


def test_resume_records_a_build_that_now_fails():
    text = "build: test ! -e broken\nbenchmarks: [{name: a, command: 'true'}]"
    suite(text)
    Path("broken").touch()
    results, _ = suite(text, "--resume", status=1)
    assert of(results, "build", "meta", "failed run", "1: exit status 1") == [1]
    assert "a" in names(results)


def test_a_declared_unit_is_in_every_report():
    Path("own").write_text("n\t5\n")
    suite("user-metrics: {n: {unit: tests}}\nbenchmarks: [{name: a, command: cp own figures, metrics: figures}]")
    assert "5 tests" in ghc_perf("show", "suite.perf.json").stdout
    assert "tests" in [figure["unit"] for figure in summary_of("suite.perf.json")[0]["metrics"]]
    assert ",tests," in ghc_perf("compare", "--format", "csv", "suite.perf.json", "suite.perf.json").stdout
