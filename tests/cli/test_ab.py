"""`ab`: interleaved runs, when they stop, and what is saved of them."""
import json
import os
import signal

import pytest

from support.programs import haskell
from support.tool import Results, error_of, ghc_perf, lines_of, script, start, summary_of, wait_for


def ab(*args, **options):
    return json.loads(ghc_perf("ab", "-q", "--format", "json", *args, **options).stdout)


def row_of(report, metric):
    [row] = [row for row in report["rows"] if row["metric"].endswith("//" + metric)]
    return row


def logging(*names):
    return [f"{script('log.sh', 'echo $1 >> log')} {name}" for name in names]


def test_rounds_are_interleaved_in_random_order():
    ab("-r", "60", "-w", "2", "--rts", "off", *logging("a", "b", "c"))
    rounds = ["".join(lines_of("log")[i:i + 3]) for i in range(0, 186, 3)]
    assert {"".join(sorted(names)) for names in rounds} == {"abc"}
    assert len(set(rounds)) >= 5


def test_prepare_comes_right_before_every_run():
    ab("-r", "3", "--rts", "off", "--prepare", *logging("prepare", "a", "b"))
    assert lines_of("log")[-12::2] == ["prepare"] * 6


def test_saved_files_give_the_same_paired_answer():
    live = ab("-r", "12", "-o", "a.json", "-o", "b.tsv", "sleep 0.01", "sleep 0.1")
    later = json.loads(ghc_perf("compare", "--format", "json", "a.json", "b.tsv").stdout)
    wall = row_of(live, "wall_seconds")
    assert wall["verdict"] == "regressed"
    assert wall["paired"]
    assert wall["file"] == "sleep 0.1"
    assert [{**row, "file": ""} for row in live["rows"]] == [{**row, "file": ""} for row in later["rows"]]
    assert later["warnings"] == []


def test_it_stops_when_precise_or_out_of_time():
    assert row_of(ab("--precision", "500", "--max-time", "1h", "true", "true"), "wall_seconds")["runs"] == 20
    assert row_of(ab("--precision", "1e-9", "--max-time", "1ms", "sleep 0.01", "true"), "wall_seconds")["runs"] == 3


def test_scan():
    program = haskell("Probe", "-rtsopts=all")
    report = ab("-r", "2", "--scan", "size=64k,1m,64m", "-o", "{size}.json", "-m", "num_GCs",
                f"{program} +RTS -A{{size}}")
    assert [(row["file"][-5:], row["verdict"]) for row in report["rows"]] == [
        (" -A1m", "improved"), ("-A64m", "improved")]
    assert Results("64k.json").context("rts flags") == ["-A64k"]


def test_a_gate_and_a_failing_command():
    program = haskell("Probe")
    ab("-r", "1", "--fail-above", "bytes allocated=0.01", program, f"{program} {'x' * 2000}", status=1)
    report = ab("-o", "all.json", "sleep 0", "false", status=1)
    assert (row_of(report, "wall_seconds")["verdict"], report["verdict"]) == ("removed", "inconclusive")
    assert len(Results("all.json").context("failed run")) == 3
    ab("-r", "2", "--fail-above", "wall_seconds=5", "true", "false", status=2)


def test_an_interruption_saves_the_rounds():
    process = start("ab", "-r", "100000", "-o", "a.json", "-o", "b.json", *logging("a", "b"))
    wait_for(lambda: len(lines_of("log")) > 10)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130
    assert len(Results("a.json").rounds) >= 4
    assert Results("b.json").context("interrupted")


@pytest.mark.parametrize("args, message", [
    (["true"], "from 2 to"), (["true", "missing"], "no such program"), (["true", ""], "empty"),
    (["--scan", "n=1,2", "true"], "no command holds {n}"), (["--scan", "n", "true"], "not NAME=a,b,c"),
    (["-o", "a", "-o", "b", "true", "true", "true"], "once for each"),
    (["-o", "a", "-o", "./a", "true", "true"], "twice"),
    (["-r", "2", "--precision", "1", "true", "true"], "does not go with"),
    (["--fail-above", "5", "true", "true"], "METRIC=PERCENT"),
])
def test_usage_errors(args, message):
    assert message in error_of("ab", *args)
    assert os.listdir() == []


def test_both_sides_of_one_command_count_in_its_file():
    ghc_perf("ab", "-r", "3", "-o", "aa.tsv", "true", "true", status=None)
    assert sum(entry["runs"] for entry in summary_of("aa.tsv")) == 6
