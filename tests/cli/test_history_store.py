"""Storing results on commits: add, measure and watch."""
import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest

from support.programs import GHC, haskell
from support.repos import COST_SUITE, allocates, commit, cost_history, git, history, init, notes_of
from support.tool import Results, error_of, ghc_perf, lines_of, start, wait_for, write_samples


def costs(rev, env="local"):
    return [int(line[4]) for line in notes_of(rev) if (line[0], line[3]) == (env, "run//user//cost")]


def figures(name, value):
    return write_samples(f"../{name}.json", [[[name, "run", "user", "cost"], value]])


def test_lines_are_ghcs_and_the_whole_is_kept():
    init()
    commit(files={"M.hs": "module M where"})
    ghc_perf("-n", "T", "-r", "3", "-e", "task-clock", "-o", "out.json", haskell("Cost"), "crunch", "0")
    ghc_perf("-n", "T", "-a", "-o", "out.json", GHC, "-fno-code", "M.hs")
    results = Results("out.json")
    ghc_perf("history", "add", "out.json", "--test-env", "box", "--way", "optasm")
    lines = notes_of("HEAD")
    assert all(line[:3] == ["box", "T", "optasm"] and len(line) == 5 and line[4].isdigit() for line in lines)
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
    assert (series["test"], series["label"], series["readings"][0]["mean"]) == ("a\tb \"c\"", "run//user//ratio", 0.375)


def test_dirt_is_refused_but_our_own_files_are_none():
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
    assert len([line for line in notes_of("HEAD") if "wall" in line[3]]) == 2 and notes_of(old)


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
    assert costs("HEAD") == list(range(16)) and len(notes_of("HEAD", "ghc-perf")) == 16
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
    assert len(git("worktree", "list").splitlines()) == 1 and not os.listdir(".git/ghc-perf/work")


def test_measure_leaves_the_checkout_alone_and_skips_what_is_broken():
    ids = cost_history(1, 2, None, 4)
    Path("cost").write_text("cost\t99\n")
    Path(".git/hooks/post-checkout").write_text(f"#!/bin/sh\ntouch {Path.cwd()}/hooked")
    Path(".git/hooks/post-checkout").chmod(0o755)
    before = git("status", "--porcelain"), Path(".git/config").read_text()
    done = ghc_perf("history", "measure", f"{ids[0]}..HEAD", status=1,
                    env={"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"})
    assert f"{ids[2][:10]} is broken" in done.stderr and Path(f".git/ghc-perf/logs/{ids[2]}.log").exists()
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
    assert costs("HEAD") == [7] and not os.listdir("lib") and "[submodule" not in Path(".git/config").read_text()


def test_interleave_builds_first_and_then_alternates():
    init()
    log = Path("../log").resolve()
    text = f"build: sh -c 'echo build >>{log}'\n"
    text += f"benchmarks: [{{name: T, command: sh -c 'cat side >>{log}', repeat: 12}}]"
    ids = [commit(files={"ghc-perf.yaml": text, "side": f"{side}\n"}) for side in "ab"]
    ghc_perf("history", "measure", "--interleave", *ids)
    lines = lines_of(log)
    assert lines[:2] == ["build"] * 2 and [sorted(lines[n:n + 2]) for n in range(2, 26, 2)] == [["a", "b"]] * 12
    rows = history("check", "-m", "wall_seconds", status=None)["rows"]
    assert [row["paired"] for row in rows if row["benchmark"] == "T"] == [True]


def test_watch_fetches_and_works_backwards():
    ids = cost_history(1, None, 3)
    git("clone", "-q", ".", "../clone")
    ids.append(commit(files={"cost": "cost\t4\n"}))
    os.chdir("../clone")
    after = ["--shell", "--after", "echo $GHC_PERF_COMMIT >>../order"]
    ghc_perf("history", "watch", "--once", *after, status=1)
    assert lines_of("../order") == ids[::-1] and git("rev-parse", "HEAD") == ids[2]
    tool = start("history", "watch", "main", "--interval", "0.1", *after)
    os.chdir("../repo")
    newest = commit(files={"cost": "cost\t5\n"})
    os.chdir("../clone")
    wait_for(lambda: lines_of("../order")[4:] == [newest])
    assert "another 'ghc-perf history watch'" in error_of("history", "watch", "--once")
    tool.terminate()
    assert tool.wait(60) == 143 and costs(newest) == [5]


def test_sync_keeps_every_sample_once():
    first = cost_history(1)[0]
    git("clone", "-q", "--bare", ".", "../hub")
    for clone in "ab":
        git("clone", "-q", "../hub", f"../{clone}")

    def work(clone, *envs, sync=()):
        os.chdir(f"../{clone}")
        for env in envs:
            ghc_perf("history", "measure", "HEAD", "--again", "--test-env", env)
        ghc_perf("history", "sync", *sync)
        return [len(costs(first, env)) for env in "abc"]
    assert work("a") == [0, 0, 0]
    assert work("a", "a", "c") == [1, 0, 1]
    assert work("b", "b") == [1, 1, 1]
    assert work("a", "c") == [1, 1, 2]
    assert work("b", "c", sync=["--no-push"]) == [1, 1, 3]
    assert work("a") == [1, 1, 2]
    assert work("b", sync=["../hub"]) == work("a") == work("b") == [1, 1, 3]
    assert len(git("notes", "--ref", "ghc-perf", "show", first).splitlines()) == 5
    assert "nowhere" in error_of("history", "sync", "nowhere")


def clones(names, *flags):
    init()
    commit()
    for hub in ("hub", "spare"):
        git("clone", "-q", "--bare", ".", f"../{hub}")
    for name in names:
        git("clone", "-q", "-c", "user.name=T", "-c", "user.email=t@example.invalid", *flags, "../hub", f"../{name}")


def add_in(clone, *batches):
    """Each batch is its ID and its one figure."""
    os.chdir(f"../{clone}")
    ghc_perf("history", "add", write_samples("../new.json", [row for name, value in batches for row in (
        [[name[0], "meta", "batch", name], 1], [[name[0], "size", "x"], value])]))


def sync_in(clone, *args):
    os.chdir(f"../{clone}")
    ghc_perf("history", "sync", *args)
    return sorted(int(fields[-1]) for fields in notes_of("HEAD"))


def test_sync_tells_equal_results_from_the_same_ones():
    clones("ab")
    add_in("a", ("t1", 7))
    add_in("b", ("t2", 7))
    assert (sync_in("a"), sync_in("b"), sync_in("a")) == ([7], [7, 7], [7, 7])
    add_in("a", ("t3", 8))
    add_in("b", ("t3", 8), ("u1", 9))
    allocates("HEAD", 5)
    assert sync_in("b") == sync_in("a") == sync_in("b") == [5, 7, 7, 8, 9]


def test_sync_through_two_remotes():
    clones("ab")
    add_in("a", ("t1", 1))
    add_in("b", ("t2", 2))
    assert [sync_in("a"), sync_in("b", "../spare"), sync_in("a", "../spare"), sync_in("b")][2:] == [[1, 2]] * 2
    add_in("a", ("t3", 3))
    add_in("b", ("t4", 4))
    assert [sync_in("a"), sync_in("b"), sync_in("a")][1:] == [[1, 2, 3, 4]] * 2


def test_rules_for_fetching_overwrite_no_notes():
    clones("ab", "-c", "remote.origin.fetch=+refs/notes/*:refs/notes/*", "-c", "remote.origin.mirror=true")
    add_in("a", ("t1", 1))
    sync_in("a")
    add_in("b", ("t2", 2))
    Path("../suite.yaml").write_text("benchmarks: [{name: T, command: 'true'}]")
    ghc_perf("history", "watch", "--once", "--suite-file", "../suite.yaml")
    assert sync_in("b") == [1, 2]


def test_machines_may_sync_at_once():
    clones("abc")
    for value, clone in enumerate("abc"):
        add_in(clone, (f"t{value}", value))
    tools = [start("history", "sync", cwd=f"../{clone}") for clone in "abc"]
    assert [tool.wait(120) for tool in tools] == [0] * 3 and sync_in("a") == [0, 1, 2]


def test_no_repository_at_all():
    for command in (["add", "x"], ["show"], ["check"], ["measure", "HEAD"], ["watch"], ["bisect", "a", "b"]):
        assert "run this in a git repository" in error_of("history", *command)
    assert "add, measure, show" in error_of("history") and "history bisect" in ghc_perf("history", "--help").stdout


def test_interleaving_again_takes_the_measured_side_along_and_keeps_the_fine_threshold():
    init()
    text = "benchmarks: [{name: T, command: cp cost figures, metrics: figures, repeat: 3}]"
    base = commit(files={"ghc-perf.yaml": text, "cost": "cost\t100\n"})
    commit(files={"cost": "cost\t105\n"})
    for message in "ab":
        git("commit", "-q", "--amend", "-m", message)
        ghc_perf("history", "measure", "--interleave", base, "HEAD")
        [row] = history("check", "-m", "cost", status=1)["rows"]
        assert (row["threshold"], row["runs"]) == (0.01, 3)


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
    assert series["label"] == f"run//user//{name}" and series["readings"][0]["mean"] == pytest.approx(value, abs=0)
    assert notes_of("HEAD")[0][4].isdigit()


def test_the_sides_of_one_ab_are_stored_on_two_commits():
    init()
    commit()
    commit()
    ghc_perf("ab", "-r", "3", "--name", "T", "-o", "../a.json", "-o", "../b.json", "true a", "true b")
    ghc_perf("history", "add", "--commit", "HEAD^", "../a.json")
    assert "stored on" in ghc_perf("history", "add", "../b.json").stderr and notes_of("HEAD")


def test_another_tools_file_is_stored_once():
    init()
    commit()
    Path("../h.json").write_text('{"results": [{"command": "T", "times": [1, 2, 3]}]}')
    for _ in range(2):
        ghc_perf("history", "add", "../h.json")
    assert len(notes_of("HEAD")) == 3
