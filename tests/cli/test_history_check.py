"""history check: its baselines, and the blocks that accept a change."""
import os
from pathlib import Path

import pytest

from support.repos import ALLOCATED, allocates, commit, git, history, init, note
from support.tool import error_of, ghc_perf, write_samples


def baseline(*args):
    return history("check", *args)["baseline"]["commit"]


def test_the_baseline_goes_by_parents_with_dates_reversed_and_after_a_rebase():
    init()
    ids = [commit(date=f"202{6 - n}-01-01T00:00:00Z") for n in range(3)]
    git("checkout", "-q", "-b", "topic", ids[0])
    for rev in (ids[2], ids[0], commit("topic", {"a": ""}), ids[1]):
        allocates(rev, 100)
    assert baseline() == ids[0]
    git("rebase", "-q", "main")
    allocates("HEAD", 100)
    assert baseline() == ids[2]
    assert baseline("--baseline", ids[1][:8]) == ids[1]
    text = ghc_perf("history", "check").stdout
    assert f'Baseline: {ids[2][:10]} "change", 1 commit back, measured in environment \'local\'' in text


def test_across_a_merge_the_newer_side_wins_over_a_shorter_path():
    init()
    fork = commit()
    measured = commit()
    commit(), commit(), commit()
    git("checkout", "-q", "-b", "topic", fork)
    topic = commit("topic", {"a": ""})
    git("merge", "-q", "--no-edit", "main")
    for rev in (fork, measured, "HEAD"):
        allocates(rev, 100)
    allocates(topic, 100, env="elsewhere")
    assert baseline() == measured


def test_a_file_from_a_dirty_checkout_is_judged_against_head():
    init()
    old, head = commit(files={"a": "1"}), commit()
    allocates(old, 100), allocates(head, 100)
    write_samples("new.json", [[["T", "run", "rts stats", "bytes allocated"], 100]])
    Path("untracked").touch()
    assert baseline("new.json") == old
    Path("a").write_text("2")
    assert baseline("new.json") == head


def test_ci_stands_in_for_steady_metrics_only_and_local_comes_first():
    init()
    old, near = commit(), commit()
    wall = "run//process//wall_seconds_ns"
    note(near, ("x86_64-linux-deb9", "T", "normal", ALLOCATED, 100), ("x86_64-linux-deb9", "T", "normal", wall, 5),
         ref="ci/perf")
    note(commit(), ("local", "T", "normal", ALLOCATED, 120), ("local", "T", "normal", wall, 900))
    report = history("check", status=1)
    assert report["baseline"]["ref"] == "refs/notes/ci/perf"
    assert report["baseline"]["test_env"] == "x86_64-linux-deb9"
    assert [row["metric"] for row in report["rows"]] == ["run//rts stats//bytes allocated"]
    assert "these are CI's" in ghc_perf("history", "check", status=1).stdout
    assert history("show", "--ci")["series"][0]["test_env"] == "x86_64-linux-deb9"
    allocates(old, 120)
    assert baseline() == old


def test_no_baseline_a_shallow_clone_and_a_linked_worktree():
    init()
    old = commit()
    allocates(old, 1, test="other")
    allocates(commit(), 100)
    assert "no baseline" in error_of("history", "check")
    assert history("check", "--allow-new")["baseline"] is None
    allocates(old, 100)
    git("clone", "-q", "--depth", "1", f"file://{Path.cwd()}", "../shallow")
    git("worktree", "add", "-q", "../linked")
    os.chdir("../linked")
    assert baseline() == old
    ghc_perf("history", "add", write_samples("a.json", [[["U", "size", "x"], 1]]))
    os.chdir("../shallow")
    git("fetch", "-q", "origin", "refs/notes/*:refs/notes/*")
    assert "--unshallow" in error_of("history", "check")
    assert "--unshallow" in error_of("history", "show", "HEAD~1..")


DASHES = "-" * 25
BLOCKS = [
    ("Metric Increase:\n    A\n    B", "AB"),
    (f"{DASHES}\nMetric Increase:\n    A\n    B\n{DASHES}\n", "AB"),
    ("Metric Decrease:\n    A\nMetric Increase:\n    B", "B"),
    ("Metric Decrease:\n    A\nMetric Increase:\n    A", "A"),
    ("Metric Increase:\n  A\n\tB", "AB"),
    ("   Metric Increase\n    A", "A"),
    ("Metric Increase: A B", "AB"),
    ("Metric Increase:\n\nA\nB", "A"),
    ("Metric Increase:\r\n    A\r\n\r\n    B\r\n", "AB"),
    ("Metric Increase:\n    A\n\n    B", "A"),
    ("Metric Increase 'runtime/bytes allocated':\n    A\nMetric Increase 'compile_time/bytes allocated':\n    B", "A"),
    ("Metric Increase 'bytes allocated':\n    A", ""),
    ("Metric Increase ['runtime/max_bytes_used', 'runtime/bytes allocated']:\n    A", "A"),
    ("Metric Increase ['runtime/max_bytes_used',]:\n    A", "A"),
    ("Metric Increase (test_env='x86_64-darwin'):\n    A\nMetric Increase (way='x', way='normal', x=1):\n    B", "B"),
    ("Metric Increase 'runtime/bytes allocated' (test_env='local'):\n    A", "A"),
    ("Metric Increase:\n    A, B", "B"),
    ("Metric increase of note:\n    A 5%\n    B 3%", ""),
    ("See Metric Increase: A", ""),
]


@pytest.mark.parametrize("block, accepted", BLOCKS)
def test_blocks_in_any_commit_since_the_baseline(block, accepted):
    init()
    old = commit("old\n\nMetric Increase: A B")
    commit("subject\n\n" + block)
    commit()
    for rev, value in ((old, 100), ("HEAD", 200)):
        note(rev, *(("local", test, "normal", ALLOCATED, value) for test in "AB"))
    report = history("check", status=0 if accepted == "AB" else 1)
    assert "".join(row["benchmark"] for row in report["rows"] if row["accepted"]) == accepted


def test_the_block_that_is_printed_accepts_the_change():
    init()
    for value in (1, 2):
        commit()
        ghc_perf("history", "add", write_samples("../a.json", [[["my \"test\"", "size", "it's"], value]]))
    git("commit", "-q", "--amend", "--allow-empty", "-m", "why\n\n" + history("check", status=1)["block"])
    assert history("check", "../a.json")["rows"][0]["accepted"]


def test_a_series_in_the_baseline_stops_the_check_and_its_cures_work():
    def store(*values):
        run = [[["T", "run", "rts stats", "bytes allocated"], value] for value in values]
        run.append([["other", "run", "rts stats", "bytes allocated"], 5])
        rounds = [[["T", "meta", "run"], 1], *run, [["T", "meta", "run"], 2], *run]
        ghc_perf("history", "add", write_samples("../a.json", rounds))

    init()
    commit()
    store(100, 200)
    commit()
    store(100)
    message = ghc_perf("history", "check", status=2).stderr
    assert "T has a series of run//rts stats//bytes allocated" in message
    assert "not one value for each run; give --allow-new, or name it in a 'Metric Increase:' block" in message
    assert "Benchmarks that were added: T." in ghc_perf("history", "check", "--allow-new").stdout
    git("commit", "-q", "--amend", "--allow-empty", "-m", "why\n\nMetric Increase:\n    T")
    ghc_perf("history", "check", "../a.json")


def test_a_benchmark_that_the_baseline_lacks_is_looked_for_further_back():
    init()
    old, near, head = commit(), commit("near\n\nMetric Increase: c"), commit()
    for rev, tests, value in ((old, "abc", 100), (near, "a", 900), (head, "abcd", 900)):
        note(rev, *(("local", test, "normal", ALLOCATED, value) for test in tests))
    report = history("check", status=1)
    assert report["older_baselines"] == [{"commit": old, "distance": 2, "tests": ["b", "c"]}]
    assert {row["benchmark"]: (row["verdict"], row["accepted"]) for row in report["rows"]} == {
        "a": ("unchanged", False), "b": ("regressed", False), "c": ("regressed", True), "d": ("added", False)}


def test_a_gross_slowdown_in_one_run_does_not_pass():
    init()
    for value in (2e7, 6e8):
        note(commit(), ("local", "T", "normal", "run//process//wall_seconds_ns", int(value)))
    assert "too few runs" in ghc_perf("history", "check", status=2).stderr


def test_check_refuses_the_baselines_own_file():
    init()
    commit()
    ghc_perf("-o", "out.json", "true")
    ghc_perf("history", "add", "out.json")
    commit()
    assert "the baseline's own runs" in error_of("history", "check", "out.json")


def test_one_regression_needs_one_block():
    init()
    for value in (100, 200):
        note(commit(), *(("local", test, "normal", metric, value) for test in "AB" for metric in (ALLOCATED, "size")))
    assert history("check", status=1)["block"] == "Metric Increase:\n    A\n    B\n"


@pytest.mark.parametrize("jobs, chosen", [
    (["deb12-unreg-validate", "deb12-validate", "deb12-validate+llvm", "deb12-int_native-validate"], "deb12-validate"),
    (["deb12-validate", "fedora38-validate"], None), (["deb12-unreg-validate", "deb12-release"], None)])
@pytest.mark.parametrize("order", [1, -1])
def test_cis_environment_is_chosen_by_rule_and_never_by_line_order(jobs, chosen, order):
    init()
    base, prefix = commit(), f"{os.uname().machine}-linux-"
    for job in jobs[::order]:
        allocates(base, 100, env=prefix + job, ref="ci/perf")
    allocates(commit(), 100)
    if chosen:
        assert history("check")["baseline"]["test_env"] == prefix + chosen
    else:
        assert "--ci-env: " + ", ".join(sorted(prefix + job for job in jobs)) in error_of("history", "check")
    assert history("check", "--ci-env", prefix + jobs[0])["baseline"]["test_env"] == prefix + jobs[0]


def test_a_test_that_only_ci_has_measured_is_not_new():
    init()
    base = commit()
    allocates(base, 100, test="A")
    allocates(base, 100, test="B", env="ci", ref="ci/perf")
    note(commit(), *(("local", test, "normal", ALLOCATED, value) for test, value in (("A", 100), ("B", 200))))
    assert history("check", status=1)["block"].split()[-1] == "B"
