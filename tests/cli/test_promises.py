"""What was stored with format 1 opens whole, and limits and faults end in a clear refusal."""
import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import NO_LEAK_CHECK
from support.repos import cost_history, git, history, init
from support.tool import DATA, Results, error_of, ghc_perf, imported, measure, script, write_samples

FORMAT_1 = DATA / "format-1"


@pytest.mark.parametrize("extension", ["json", "tsv", "csv"])
def test_results_of_format_1(extension):
    assert imported(FORMAT_1 / f"results.{extension}").samples == Results(FORMAT_1 / "results.json").samples
    report = json.loads(ghc_perf("show", "--format", "json", "imported.json").stdout)["benchmarks"]
    assert [(entry["benchmark"], entry["runs"]) for entry in report] == [("a//b \"é\"", 2), ("Chain", 1)]
    assert report[1]["profile"]["haskell_walked"] == 1


def test_notes_of_format_1():
    init()
    git("fast-import", "--quiet", input=(FORMAT_1 / "history.fast-export").read_text())
    git("reset", "-q", "--hard")
    [series] = history("show", "-m", "passed")["series"]
    assert [reading["mean"] for reading in series["readings"]] == [100, 90]
    assert series["unit"] == "tests"
    [row] = history("check", "-m", "passed", status=1)["rows"]
    assert (row["verdict"], row["threshold"], row["runs"]) == ("regressed", 0.02, 2)
    assert "0 of 3 commits" in ghc_perf("history", "measure", "HEAD~2", "HEAD~1", "HEAD").stderr


def test_notes_of_a_newer_format_are_refused_and_never_added_to():
    cost_history(1)
    git("notes", "--ref", "ghc-perf", "add", "-m", '{"format":2}')
    write_samples("../a.json", [[["T", "size", "x"], 1]])
    for args in (["check"], ["add", "../a.json"]):
        assert "use a newer ghc-perf" in error_of("history", *args)


def capped(**limits):
    """Gives the options that run a command under resource limits, such as NOFILE=5.
    A test that limits AS must be marked accuracy, since the sanitizer reserves terabytes."""
    def apply():
        for name, most in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
    return {"preexec_fn": apply}


# Two small suites that are huge once their aliases are spelt out: one by depth, and one by width.
DEEP = "x-0: &a0 [a, a]\n" + "".join(f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 40))
WIDE = "x-v: &v {" + ", ".join(f"v{n}: " for n in range(900)) + "}\nbenchmarks:\n"


@pytest.mark.parametrize("command, text, message", [
    ("suite", DEEP + "benchmarks: [{command: *a39}]", "128 MB of settings|expected text"),
    ("suite", WIDE + "".join(f"- {{name: b{n}, command: x, variants: *v}}\n" for n in range(900)),
     "at most 100000 benchmarks"),
    ("suite", "benchmarks: &a [*a]", "no anchor"),
    ("suite", "[" * 10**6, "nesting is limited"),
    ("suite", "#" * (17 << 20), "over 16 MB"),
    ("show", "[" * 10**6, "in:1: "),
    ("show", '{"machine": 1, "tests": ' + "[" * 10**6, "2048 levels"),
], ids=["aliases", "variants", "cycle", "deep", "large", "deep results", "deep report"])
@pytest.mark.accuracy
def test_past_a_limit_comes_a_quick_refusal(command, text, message):
    Path("in").write_text(text)
    said = error_of(command, "in", **capped(AS=1 << 29, CPU=20))
    assert any(part in said for part in message.split("|"))


@pytest.mark.accuracy
def test_a_file_without_end_or_beyond_the_limit_is_refused():
    with open("huge", "w") as huge:
        huge.truncate(5 << 30)
    assert "over 2 GiB" in error_of("show", "huge", **capped(AS=1 << 29, CPU=20))
    assert "not text" in error_of("show", "/dev/zero", **capped(AS=1 << 29, CPU=20))


@pytest.mark.parametrize("args", [["-r", "2", "-o", "../out.json", "true"],
                                  ["profile", "--haskell-stacks", "-o", "../out.json", "true"],
                                  ["suite", "-o", "../out.json"], ["history", "measure", "HEAD"]],
                         ids=lambda args: args[0])
def test_few_descriptors_give_an_error_or_a_result_and_never_a_crash(args):
    cost_history(1)
    statuses = set()
    for most in (*range(5, 22), 64):
        done = ghc_perf(*args, status=None, env=NO_LEAK_CHECK, **capped(NOFILE=most))
        assert done.returncode in (0, 1, 2)
        assert done.returncode == 0 or "ghc-perf: " in done.stderr
        statuses.add(done.returncode)
    assert 2 in statuses
    assert done.returncode == 0
    if args[0] == "history":
        assert history("show", "-m", "cost")["series"][0]["readings"][0]["mean"] == 1


def test_a_full_disk_leaves_the_site_and_the_notes_as_they_were():
    cost_history(1, 2)
    ghc_perf("history", "measure", "HEAD~1")
    ghc_perf("dashboard", "-o", "../site")
    before = sorted(Path("../site").rglob("*")), Path("../site/index.html").read_text(), git("for-each-ref")
    assert "site" in error_of("dashboard", "-o", "../site", **capped(FSIZE=20000))
    write_samples("../a.json", [[["T", "size", f"x{n}"], n] for n in range(5000)])
    assert "journal" in error_of("history", "add", "../a.json", **capped(FSIZE=20000))
    assert before == (sorted(Path("../site").rglob("*")), Path("../site/index.html").read_text(), git("for-each-ref"))


def test_a_program_that_is_replaced_in_mid_run_is_not_passed_off_as_one():
    shutil.copy("/bin/sh", "program")
    results = measure("-r", "3", "./program", "-c", "cp /bin/true new; mv new program")
    assert results.context("disturbed run") == ["the program changed between runs"]
    assert len(results.warnings) == 1
    assert measure("-r", "3", script("run", "echo '#!/bin/sh' >>run")).context("disturbed run")


@pytest.mark.accuracy
def test_a_flood_of_output_and_a_reader_that_leaves():
    flood = script("flood", "head -c 300000000 /dev/zero; head -c 30000000 /dev/zero >&2")
    ghc_perf("--stdout", "pipe", "--rts", "off", flood, stderr=subprocess.DEVNULL, **capped(AS=1 << 27))
    reader, writer = os.pipe()
    os.close(reader)
    assert ghc_perf("show", "flood.perf.json", stdout=writer, status=None).returncode == 2


def test_a_closed_stderr_does_not_cost_the_results():
    reader, writer = os.pipe()
    os.close(reader)
    Path("ghc-perf.yaml").write_text("benchmarks: [{command: 'true'}]")
    ghc_perf("suite", stderr=writer)
    ghc_perf("-o", "out.json", "sh", "-c", "true", stderr=writer)
    assert Results("suite.perf.json").rounds == Results("out.json").rounds == [1]
