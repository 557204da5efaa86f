import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.machine import need_event
from support.programs import GHC, empty
from support.tool import TESTS, Results, commands, error_of, ghc_perf, measure, options_of, script


def test_the_lines_that_ghc_perf_py_fails_on(unprivileged):
    shutil.copy(TESTS.parent / "contrib/examples/WordCount.hs", "Program.hs")
    subprocess.run([GHC, "-O", "Program.hs"], check=True, stdout=subprocess.DEVNULL)
    events = ["-e", "instructions,cycles,cache-misses"]
    for args, output in [(["-o", "before.json"], "before.json"),
                         (["-o", "program.json", *events], "program.json"),
                         (["--perf"], "Program.perf.json")]:
        assert ghc_perf(*args, "./Program", **unprivileged).stdout == "50021 different words\n"
        assert Results(output).rts()[0] > 10**8
    done = ghc_perf("-o", "program.tsv", "-r", "5", "--summarize", *events, "./Program", **unprivileged)
    assert Path("program.tsv").read_text().count("Program//run//rts stats//bytes allocated\t") == 5
    assert "Program: 5 runs" in done.stdout
    assert "GC share" in done.stdout


def test_default_output_is_in_the_current_folder():
    ghc_perf(empty())
    ghc_perf("-n", "spectral/boyer", empty())
    assert sorted(os.listdir()) == ["empty.perf.json", "spectral_boyer.perf.json"]
    assert Results("spectral_boyer.perf.json").samples[0][0][0] == "spectral/boyer"


def test_options_end_at_the_program():
    assert measure("echo", "-r", "3", "--help", "--", "x").stdout == "-r 3 --help -- x\n"


@pytest.mark.parametrize("words", [["run", "show"], ["--", "show"], ["./show"]])
def test_a_program_named_like_a_command(words):
    script("show", "echo mine")
    assert ghc_perf(*words, env={"PATH": ".:" + os.environ["PATH"]}).stdout == "mine\n"


def test_spellings_of_options():
    assert measure("-sr3", "--name=a", "true").rounds == [1, 2, 3]
    assert measure("--repeat=2", "true").rounds == [1, 2]


@pytest.mark.parametrize("events", [["task-clock,faults"], ["task-clock", "faults", "--"],
                                    ["task-clock", "-e", "faults"], ["faults", "task-clock,faults", "--"]])
def test_ways_to_list_events(events):
    need_event("faults")
    names = measure("-e", *events, "true").names("run", "perf")
    assert {name.removesuffix(":u") for name in names} == {"task-clock", "faults"}


def test_events_do_not_take_a_program_before_two_dashes():
    assert measure("-e", "task-clock", "echo", "faults", "--", "x").stdout == "faults -- x\n"


@pytest.mark.parametrize("args, message", [
    ([], "no program to measure"),
    (["--rep", "2", "true"], "unknown option --rep; did you mean --repeat?"),
    (["-repeat", "2", "true"], "'epeat' is not a whole number"),
    (["-x", "true"], "unknown option -x"),
    (["-r"], "--repeat needs a value"),
    (["-r", "0", "true"], "'0' is not a whole number from 1"),
    (["-r", "1e3", "true"], "not a whole number"),
    (["-w", "-1", "true"], "not a whole number from 0"),
    (["--perf=1", "true"], "--perf takes no value"),
    (["--timeout", "soon", "true"], "not a length of time"),
    (["--timeout", "0", "true"], "not a length of time"),
    (["--rts", "maybe", "true"], "not one of auto|on|off"),
    (["--to", "xml", "true"], "'xml' is not one of json, csv, tsv"),
    (["--cpu", "1-0", "true"], "not a list of CPUs"),
    (["--cpu", "1023", "true"], "not every CPU of 1023"),
    (["--param", "size", "true"], "not KEY=VALUE"),
    (["--param", "batch=1", "true"], "kept for ghc-perf's own context"),
    (["--param", "a=1", "--param", "a=2", "true"], "given twice"),
    (["-n", "", "true"], "cannot be empty"),
    (["-e", "cycles,,faults", "true"], "name is empty"),
    (["-e", "cycles", "instructions", "true"], "separate events with commas"),
    (["-e", "cycles", "instrutions", "--", "true"], "did you mean 'instructions'?"),
    (["--prepare", "'open", "true"], "quote is not closed"),
    (["--prepare", "no-such-program", "true"], "--prepare: cannot run 'no-such-program'"),
    (["--stdin", "missing", "true"], "cannot read missing"),
    (["--expect-stdout", "missing", "true"], "cannot read missing"),
    (["./missing"], "cannot run ./missing: No such file"),
    (["/tmp/"], "Is a directory"),
    (["echo hello"], "separate words, or add --shell"),
    (["-o", "-", "-s", "true"], "cannot both go to stdout"),
    (["show"], "no file to show"),
    (["show", "missing"], "cannot read missing"),
    (["convert", "a.json"], "give -o FILE"),
])
def test_usage_errors(args, message):
    assert message in error_of(*args)
    assert os.listdir() == []


def test_a_program_in_this_folder_needs_its_dot():
    script("mine", "true")
    assert "type ./mine" in error_of("mine")


def test_a_script_that_cannot_start():
    Path("plain").write_text("echo hello\n")
    Path("plain").chmod(0o755)
    assert "needs a #! line" in ghc_perf("./plain", status=2).stderr
    assert not Path("plain.perf.json").exists()


def test_every_help_fits_the_screen():
    assert {"run", "show", "convert"} <= set(commands())
    for words in [[], *(name.split() for name in commands())]:
        text = ghc_perf(*words, "--help").stdout
        assert text.startswith("Usage: ghc-perf")
        assert max(map(len, text.splitlines())) <= 80


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in (TESTS.parent / "docs").glob("*.md"))
    for name in commands():
        for option in options_of(name):
            assert re.search(option + r"(?![\w-])", manual), (name, option)


def test_json_report_keeps_stdout_to_itself():
    done = ghc_perf("--format", "json", "echo", "from the program")
    assert json.loads(done.stdout)["benchmarks"][0]["runs"] == 1
    assert "from the program" in done.stderr


def test_results_on_stdout():
    done = ghc_perf("-o", "-", "echo", "from the program")
    assert all(line.startswith("echo//") for line in done.stdout.splitlines())
    assert "from the program" in done.stderr
    assert os.listdir() == []
