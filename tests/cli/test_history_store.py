"""Storing results on commits: add, measure and watch."""
import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest

from support.programs import GHC, haskell
from support.repos import COST_SUITE, commit, cost_history, costs, git, history, init, notes_of
from support.tool import Results, error_of, ghc_perf, lines_of, start, wait_for, write_samples


def figures(name, value):
    return write_samples(f"../{name}.json", [[[name, "run", "user", "cost"], value]])


def test_lines_have_ghcs_format_and_the_full_results_are_kept():
    init()
    commit(files={"M.hs": "module M where"})
    ghc_perf("-n", "T", "-r", "3", "-e", "task-clock", "-o", "out.json", haskell("Cost"), "crunch", "0")
    ghc_perf("-n", "T", "-a", "-o", "out.json", GHC, "-fno-code", "M.hs")
    results = Results("out.json")
    ghc_perf("history", "add", "out.json", "--test-env", "box", "--way", "optasm")
    lines = notes_of("HEAD")
    for line in lines:
        assert len(line) == 5
        assert line[:3] == ["box", "T", "optasm"]
        assert line[4].isdigit()
    values = {metric: [int(line[4]) for line in lines if line[3] == metric] for metric in {line[3] for line in lines}}
    assert values["runtime/bytes allocated"] + values["compile_time/bytes allocated"] == results.rts()
    assert values["run//process//wall_seconds_ns"] == [round(value * 1e9)
                                                       for value in results.process("wall_seconds")[:3]]
    assert len(values["compile_time/run//process//wall_seconds_ns"]) == 1
    assert "T//meta//command//" in git("notes", "--ref", "ghc-perf", "show")
    assert "already" in ghc_perf("history", "add", "out.json", "--test-env", "box", "--way", "optasm").stderr
    assert notes_of("HEAD") == lines


def test_fractions_and_odd_names_come_back_whole():
    init()
    commit()
    write_samples("../a.json", [[["a\tb \"c\"", "run", "user", "ratio"], 0.375]])
    ghc_perf("history", "add", "../a.json")
    assert notes_of("HEAD") == [["local", "a%09b %22c%22", "normal", "run//user//ratio_millionths", "375000"]]
    [series] = history("show")["series"]
    assert series["test"] == "a\tb \"c\""
    assert series["label"] == "run//user//ratio"
    assert series["readings"][0]["mean"] == 0.375


def test_uncommitted_changes_are_refused_but_our_own_files_do_not_count():
    init()
    old = commit(files={"a": "1"})
    commit()
    for name in ("x.json", "y.tsv", "z.csv"):
        ghc_perf("-o", name, "true")
    ghc_perf("compare", "x.json", "y.tsv", "--format", "html", stdout=open("page.html", "w"))
    ghc_perf("history", "add", "x.json")
    Path("new").touch()
    assert "new is not tracked" in error_of("history", "add", "y.tsv")
    Path("a").write_text("2")
    assert "a is changed, and 1 more file differs" in error_of("history", "add", "y.tsv")
    ghc_perf("history", "add", "y.tsv", "--commit", old)
    ghc_perf("history", "add", "z.csv", "--allow-dirty")
    assert len([line for line in notes_of("HEAD") if "wall" in line[3]]) == 2
    assert notes_of(old)


def test_parallel_writers_lose_nothing():
    init()
    ids = [commit(), commit()]
    git("config", "--unset", "user.email")
    tools = [start("history", "add", figures(f"t{n}", n), "--commit", ids[n % 2]) for n in range(12)]
    assert [tool.wait(120) for tool in tools] == [0] * 12
    assert sorted(costs(ids[0]) + costs(ids[1])) == list(range(12))


def kill_after(seconds, *args):
    tool = start(*args, process_group=0)
    time.sleep(seconds)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(tool.pid, signal.SIGKILL)
    tool.wait()


def test_killing_add_at_any_point_loses_nothing_and_stores_nothing_twice():
    init()
    commit()
    began = time.monotonic()
    ghc_perf("history", "add", figures("t0", 0))
    length = time.monotonic() - began
    for n in range(1, 16):
        kill_after(length * n / 14, "history", "add", figures(f"t{n}", n))
        assert set(costs("HEAD")) >= set(range(n))
        ghc_perf("history", "add", f"../t{n}.json")
    assert costs("HEAD") == list(range(16))
    assert len(notes_of("HEAD", "ghc-perf")) == 16
    assert git("for-each-ref", "--format=%(refname)", "refs/notes").split() == ["refs/notes/ghc-perf",
                                                                                "refs/notes/perf"]


@pytest.mark.parametrize("command", [["measure", "main~8..main"], ["watch", "--once", "--depth", "8"]],
                         ids=["measure", "watch"])
def test_killing_a_measurement_loses_nothing_and_the_next_start_cleans_up(command):
    ids = cost_history(*range(9))
    chance = random.Random(1)
    for _ in range(8):
        kill_after(chance.uniform(0.02, 0.25), "history", *command)
    ghc_perf("history", *command)
    assert [costs(rev) for rev in ids] == [[]] + [[n] for n in range(1, 9)]
    assert len(git("worktree", "list").splitlines()) == 1
    assert not os.listdir(".git/ghc-perf/work")


def test_measure_leaves_the_checkout_alone_and_skips_what_is_broken():
    ids = cost_history(1, 2, None, 4)
    Path("cost").write_text("cost\t99\n")
    Path(".git/hooks/post-checkout").write_text(f"#!/bin/sh\ntouch {Path.cwd()}/hooked")
    Path(".git/hooks/post-checkout").chmod(0o755)
    before = git("status", "--porcelain"), Path(".git/config").read_text()
    done = ghc_perf("history", "measure", f"{ids[0]}..HEAD", status=1,
                    env={"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"})
    assert f"{ids[2][:10]} is broken" in done.stderr
    assert Path(f".git/ghc-perf/logs/{ids[2]}.log").exists()
    assert [costs(rev) for rev in ids] == [[], [2], [], [4]]
    assert before == (git("status", "--porcelain"), Path(".git/config").read_text())
    assert "0 of 3 commits" in ghc_perf("history", "measure", f"{ids[0]}..HEAD").stderr
    assert "1 of 3 commits" in ghc_perf("history", "measure", "--retry", f"{ids[0]}..HEAD", status=1).stderr


def test_submodules_are_checked_out(monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "protocol.file.allow", "VALUE_0": "always"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    init("library")
    commit(files={"cost": "cost\t7\n"})
    init("../repo")
    git("submodule", "-q", "add", "../library", "lib")
    commit(files={"ghc-perf.yaml": COST_SUITE.replace("cp cost", "cp lib/cost")})
    git("clone", "-q", Path.cwd(), "../clone")
    os.chdir("../clone")
    ghc_perf("history", "measure", "HEAD")
    assert costs("HEAD") == [7]
    assert not os.listdir("lib")
    assert "[submodule" not in Path(".git/config").read_text()


def test_interleave_builds_first_and_then_alternates():
    init()
    log = Path("../log").resolve()
    text = f"build: sh -c 'echo build >>{log}'\n"
    text += f"benchmarks: [{{name: T, command: sh -c 'cat side >>{log}', repeat: 12}}]"
    ids = [commit(files={"ghc-perf.yaml": text, "side": f"{side}\n"}) for side in "ab"]
    ghc_perf("history", "measure", "--interleave", *ids)
    lines = lines_of(log)
    assert lines[:2] == ["build"] * 2
    assert [sorted(lines[n:n + 2]) for n in range(2, 26, 2)] == [["a", "b"]] * 12
    rows = history("check", "-m", "wall_seconds", status=None)["rows"]
    assert [row["paired"] for row in rows if row["benchmark"] == "T"] == [True]


def test_watch_fetches_and_works_backwards():
    ids = cost_history(1, None, 3)
    git("clone", "-q", ".", "../clone")
    ids.append(commit(files={"cost": "cost\t4\n"}))
    os.chdir("../clone")
    after = ["--shell", "--after", "echo $GHC_PERF_COMMIT >>../order"]
    ghc_perf("history", "watch", "--once", *after, status=1)
    assert lines_of("../order") == ids[::-1]
    assert git("rev-parse", "HEAD") == ids[2]
    tool = start("history", "watch", "main", "--interval", "0.1", *after)
    os.chdir("../repo")
    newest = commit(files={"cost": "cost\t5\n"})
    os.chdir("../clone")
    wait_for(lambda: lines_of("../order")[4:] == [newest])
    assert "another 'ghc-perf history watch'" in error_of("history", "watch", "--once")
    tool.terminate()
    assert tool.wait(60) == 143
    assert costs(newest) == [5]


def test_no_repository_at_all():
    for command in (["add", "x"], ["show"], ["check"], ["measure", "HEAD"], ["watch"], ["bisect", "a", "b"]):
        assert "run this in a git repository" in error_of("history", *command)
    assert "measure, check, bisect" in error_of("history")
    assert "history bisect" in ghc_perf("history", "--help").stdout


def test_interleaving_again_includes_the_measured_commit_and_keeps_the_fine_threshold():
    init()
    text = "benchmarks: [{name: T, command: cp cost figures, metrics: figures, repeat: 3}]"
    base = commit(files={"ghc-perf.yaml": text, "cost": "cost\t100\n"})
    commit(files={"cost": "cost\t105\n"})
    for message in "ab":
        git("commit", "-q", "--amend", "-m", message)
        ghc_perf("history", "measure", "--interleave", base, "HEAD")
        [row] = history("check", "-m", "cost", status=1)["rows"]
        assert row["threshold"] == 0.01
        assert row["runs"] == 3


def test_a_missing_compiler_is_not_the_commits_fault_and_gaps_are_filled():
    cost_history(1)
    Path("other.yaml").write_text("build: no-such-compiler")
    assert "left for another time" in ghc_perf("history", "measure", "--suite-file", "other.yaml", "HEAD",
                                               status=1).stderr
    assert notes_of("HEAD", "ghc-perf") == []
    ghc_perf("history", "add", "--allow-dirty", figures("U", 5))
    ghc_perf("history", "measure", "--retry", "HEAD")
    assert costs("HEAD") == [5, 1]


def test_a_stale_file_is_refused():
    init()
    commit()
    ghc_perf("-o", "../a.json", "true")
    ghc_perf("history", "add", "../a.json")
    commit()
    assert "on HEAD's parent already" in error_of("history", "add", "../a.json")


@pytest.mark.parametrize("name, value", [("lat_ns", 7), ("x_millionths", 7), ("tiny", 1.25e-7), ("tinier", 3e-15)])
def test_a_users_metric_comes_back_under_its_name_with_its_value(name, value):
    init()
    commit()
    ghc_perf("history", "add", write_samples("../a.json", [[["T", "run", "user", name], value]]))
    [series] = history("show")["series"]
    assert series["label"] == f"run//user//{name}"
    assert series["readings"][0]["mean"] == pytest.approx(value, abs=0)
    assert notes_of("HEAD")[0][4].isdigit()


def test_the_sides_of_one_ab_are_stored_on_two_commits():
    init()
    commit()
    commit()
    ghc_perf("ab", "-r", "3", "--name", "T", "-o", "../a.json", "-o", "../b.json", "true a", "true b")
    ghc_perf("history", "add", "--commit", "HEAD^", "../a.json")
    assert "stored on" in ghc_perf("history", "add", "../b.json").stderr
    assert notes_of("HEAD")


def test_another_tools_file_is_stored_once():
    init()
    commit()
    Path("../h.json").write_text('{"results": [{"command": "T", "times": [1, 2, 3]}]}')
    for _ in range(2):
        ghc_perf("history", "add", "../h.json")
    assert len(notes_of("HEAD")) == 3
