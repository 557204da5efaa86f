"""A benchmark's paths, variables and output are its own, and not those of ghc-perf."""
import os
import shutil
from pathlib import Path

import pytest

from support.programs import haskell
from support.repos import commit, init
from support.tool import Results, ghc_perf, lines_of, script


@pytest.fixture(autouse=True)
def directory():
    os.makedirs("sub/bin")


def measure_in_sub(settings, **options):
    Path("ghc-perf.yaml").write_text(f"benchmarks: [{{name: b, directory: sub, {settings}}}]")
    done = ghc_perf("suite", "-q", **options)
    results = Results("suite.perf.json")
    results.stderr = done.stderr
    return results


def test_the_program_and_prepare_start_in_the_directory():
    script("sub/program", 'echo "program $0 $PWD $(/bin/pwd)" >>log')
    script("sub/prepare", 'echo "prepare $0 $PWD $(/bin/pwd)" >>log')
    results = measure_in_sub("command: ./program, prepare: ./prepare, repeat: 2")
    sub = Path("sub").resolve()
    assert lines_of("sub/log") == [f"prepare ./prepare {sub} {sub}", f"program ./program {sub} {sub}"] * 2
    assert results.context("command") == ["./program"]


def test_pwd_names_the_directory():
    measure_in_sub("command: printenv PWD, stdout: out")
    assert lines_of("sub/out") == [str(Path("sub").resolve())]


def test_programs_are_looked_for_in_the_benchmarks_path():
    script("sub/bin/own", "echo $1 >>log")
    measure_in_sub("command: own run, prepare: own prepare, env: {PATH: bin}")
    assert lines_of("sub/log") == ["prepare", "run"]


def test_resume_looks_in_the_benchmarks_path():
    script("sub/bin/own", "echo >>log")
    measure_in_sub("command: own, env: {PATH: bin}")
    ghc_perf("suite", "--resume")
    assert len(lines_of("sub/log")) == 1


@pytest.mark.parametrize("program, env", [("./bin/real", "{}"), ("real", "{PATH: bin}"), ("$REAL", "{REAL: bin/real}")])
@pytest.mark.parametrize("first_line", ["#!/bin/sh\n", ""])
def test_a_wrapper_is_followed_in_the_benchmarks_folder_and_variables(first_line, program, env):
    shutil.copy(haskell("Cost", "-rtsopts"), "sub/bin/real")
    os.mkdir("bin")
    shutil.copy("/bin/true", "bin/real")
    Path("sub/wrapper").write_text(f'{first_line}exec {program} "$@"\n')
    os.chmod("sub/wrapper", 0o755)
    ours = {"REAL": "/bin/true", "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    results = measure_in_sub(f"command: ./wrapper crunch 1, env: {env}", env=ours)
    assert results.values("executable size") == [os.path.getsize("sub/bin/real")]
    assert results.values("run", "rts stats", "bytes allocated")[0] > 0

    shutil.copy("/bin/true", "sub/bin/real")
    ghc_perf("suite", "--resume", env=ours)
    assert Results("suite.perf.json").values("executable size")[-1] == os.path.getsize("/bin/true")


def test_files_of_the_same_names_in_our_folder_are_left_alone():
    names = ["in", "expected", "out"]
    for name in names:
        Path(name).write_text("not this one\n")
    Path("sub/in").write_text("n\t7\n")
    Path("sub/expected").write_text("n\t7\n")
    results = measure_in_sub("command: cat, stdin: in, expect-stdout: expected, stdout: out, metrics: out, "
                             "sizes: [out], repeat: 2")
    assert results.values("run", "user", "n") == [7, 7]
    assert results.values("size", "out") == [4]
    assert results.context("standard input") == ["in, 4 bytes"]
    assert [Path(name).read_text() for name in names] == ["not this one\n"] * 3


@pytest.mark.parametrize("settings, failure", [
    ("command: ./missing", "cannot run ./missing: No such file or directory"),
    ("command: cat, stdin: missing", "cannot read missing: No such file or directory"),
    ("command: cat, expect-stdout: missing", "--expect-stdout: cannot read missing: No such file or directory"),
    ("command: cat, stdout: no/out", "cannot write no/out: No such file or directory"),
    ("command: cat, sizes: [missing]", "sizes: missing: No such file or directory"),
])
def test_a_failure_names_the_path_as_the_suite_does(settings, failure):
    script("missing", "")
    os.mkdir("no")
    assert measure_in_sub(settings, status=1).context("failed run") == [failure]


def test_an_input_in_the_directory_cannot_be_overwritten():
    Path("sub/in").write_text("kept")
    results = measure_in_sub("command: cat, stdin: in, stdout: ../sub/in", status=1)
    assert "would be overwritten" in results.stderr
    assert Path("sub/in").read_text() == "kept"


@pytest.mark.parametrize("settings", ["command: ./Probe +RTS -sreport", "command: ./Probe, env: {GHCRTS: -sreport}"])
def test_the_users_own_report_is_read_in_the_directory(settings):
    shutil.copy(haskell("Probe", "-rtsopts=all"), "sub/Probe")
    results = measure_in_sub(settings + ", repeat: 2")
    assert len(results.rts()) == 2
    assert "bytes allocated" in Path("sub/report").read_text()


def test_valgrind_runs_in_the_directory():
    shutil.copy(shutil.which("true"), "sub/program")
    assert measure_in_sub("command: ./program, cachegrind: true").values("run", "cachegrind", "Ir")


def test_a_program_that_changes_between_runs_is_noticed():
    script("sub/program", "touch -d 2001-01-01 program")
    results = measure_in_sub("command: ./program, repeat: 2")
    assert results.context("disturbed run") == ["the program changed between runs"]


def test_under_history_measure_output_and_warnings_go_to_the_log():
    init()
    suite = """
build: echo from the build
benchmarks:
  - {name: a, command: sh -c 'echo from stderr >&2; exit 3', prepare: echo from prepare}
  - {name: b, command: echo from stdout, stdout: /dev/stderr}
"""
    commit(files={"ghc-perf.yaml": suite})
    done = ghc_perf("history", "measure", "HEAD", status=1)
    [log] = [word.rstrip(")") for word in done.stderr.split() if word.rstrip(")").endswith(".log")]
    for text in ["from the build", "from stderr", "from prepare", "from stdout", "ghc-perf: warning: a: run 1 failed"]:
        assert text in Path(log).read_text()
        assert text not in done.stdout + done.stderr
