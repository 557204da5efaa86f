"""history check on a branch, which is judged as a whole."""
import os
from pathlib import Path

import pytest

from support.repos import ALLOCATED, allocates, commit, git, history, init, note
from support.tool import ghc_perf


def branch_of(*values, message="change"):
    """Makes a branch whose commits allocate VALUES, and returns its branch point, which allocates 1,000,000 bytes."""
    init()
    branch_point = commit()
    allocates(branch_point, 1000000)
    git("checkout", "-q", "-b", "topic")
    for value in values:
        allocates(commit(message), value)
    return branch_point


@pytest.mark.parametrize("values", [[2000000] * 2, [1000000 + 900 * n for n in range(1, 6)]], ids=["step", "creep"])
@pytest.mark.parametrize("detached", [False, True])
def test_a_branch_is_judged_against_its_branch_point_too(values, detached):
    branch_point = branch_of(*values)
    if detached:
        git("checkout", "-q", "--detach")
    report = history("check", status=1)
    assert report["verdict"] == "unchanged"
    assert report["branch_point"]["verdict"] == "regressed"
    assert report["branch_point"]["baseline"]["commit"] == branch_point
    assert "since it left main" in ghc_perf("history", "check", status=1).stdout
    assert history("check", "--baseline", "HEAD~")["branch_point"] is None
    allocates(commit("why\n\n" + report["block"]), values[-1])
    assert history("check")["branch_point"]["rows"][0]["accepted"]


def test_the_default_branch_is_the_remotes_or_the_one_named():
    branch_of(2000000, 2000000)
    git("branch", "-m", "main", "stable")
    assert "no default branch was found" in ghc_perf("history", "check").stderr
    history("check", "--default-branch", "stable", status=1)
    git("remote", "add", "origin", "../hub.git")
    git("update-ref", "refs/remotes/origin/stable", "stable")
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    history("check", status=1)
    git("checkout", "-q", "stable")
    git("merge", "-q", "topic")
    assert history("check")["branch_point"] is None


def test_neither_a_fork_nor_another_checkout_moves_the_branch_point():
    branch_of(2000000, 2000000)
    git("update-ref", "refs/remotes/fork/main", "HEAD")
    history("check", status=1)
    git("clone", "-q", ".", "../clone")
    os.chdir("../clone")
    ghc_perf("history", "sync")
    history("check", status=1)


@pytest.mark.parametrize("test, message", [("T", "why\n\nMetric Increase: T"), ("N", "a new benchmark")],
                         ids=["accepted", "added"])
@pytest.mark.parametrize("later", ["nothing", "another block", "merge", "merge of a block", "pull request"])
def test_what_a_branch_accepts_or_adds_is_judged_from_then_on(test, message, later):
    branch_of()
    first = commit(message)
    regressed = [commit(), commit(f"why\n\nMetric Increase 'size': {test}" if later == "another block" else "change")]
    if later not in ("nothing", "another block"):
        git("checkout", "-q", "main")
        allocates(commit(f"why\n\nMetric Increase 'size': {test}" if "block" in later else "elsewhere"), 1000000)
        git("checkout", "-q", "--detach" if later == "pull request" else "topic")
        git("merge", "-q", "--no-edit", "topic" if later == "pull request" else "main")
        regressed.append(git("rev-parse", "HEAD"))
        if later != "pull request":
            regressed.append(commit())
    for rev, value in ((first, 1020000), *((rev, 9000000) for rev in regressed)):
        note(rev, *(("local", name, "normal", ALLOCATED, figure)
                    for name, figure in {"T": 1000000, test: value}.items()))
    report = history("check", status=1)
    assert report["within_branch"][0]["baseline"]["commit"] == first
    assert [row["benchmark"] for row in report["within_branch"][0]["rows"]] == [test]
    commit("why\n\n" + report["block"])
    git("notes", "--ref", "perf", "copy", "HEAD~", "HEAD")
    history("check")


@pytest.mark.parametrize("into, other", [("topic", "side"), ("side", "topic")])
def test_each_line_of_a_branch_has_baselines_of_its_own(into, other):
    branch_of(1000000)
    git("branch", "side")
    accepted = commit("why\n\nMetric Increase: T")
    allocates(accepted, 1100000)
    allocates(commit(), 9000000)
    git("checkout", "-q", "side")
    allocates(commit("why\n\nMetric Increase 'size': T"), 1000000)
    git("checkout", "-q", into)
    git("merge", "-q", "--no-edit", other)
    allocates("HEAD", 9000000)
    allocates(commit(), 9000000)
    assert [each["baseline"]["commit"] for each in history("check", status=1)["within_branch"]] == [accepted]


def test_a_block_just_before_the_branch_point_does_not_excuse_the_branch():
    init()
    allocates(commit(), 1000000)
    commit("why\n\nMetric Increase: T")
    git("checkout", "-q", "-b", "topic")
    for value in (1100000, 9000000, 9000000):
        allocates(commit(), value)
    history("check", status=1)


@pytest.mark.parametrize("test, message", [("T", "why\n\nMetric Increase: T"), ("N", "a new benchmark")],
                         ids=["accepted", "added"])
def test_cis_figures_are_baselines_within_a_branch_too(test, message):
    init()
    ci = {"env": "ci", "ref": "ci/perf"}
    allocates(commit(), 100, **ci)
    git("checkout", "-q", "-b", "topic")
    first = commit(message)
    for rev, value, where in ((first, 110, ci), (commit(), 900, ci), (commit(), 900, {})):
        for name, figure in {"T": 100, test: value}.items():
            allocates(rev, figure, test=name, **where)
    [within] = history("check", status=1)["within_branch"]
    assert within["baseline"]["commit"] == first
    assert within["baseline"]["ref"] == "refs/notes/ci/perf"


def test_a_benchmark_that_was_once_removed_is_new_again():
    init()
    allocates(commit(), 1000, test="N")
    allocates(commit(), 100)
    git("checkout", "-q", "-b", "topic")
    for value in (100, 900, 900):
        allocates(commit(), 100)
        allocates("HEAD", value, test="N")
    history("check", status=1)


def test_a_shallow_clone_says_that_it_lacks_the_start_of_a_branch():
    branch_of()
    for value in (100, 900, 900):
        allocates(commit(), 1000000)
        allocates("HEAD", value, test="N")
    git("checkout", "-q", "-b", "pull", "main")
    git("merge", "-q", "--no-ff", "--no-edit", "topic")
    git("notes", "--ref", "perf", "copy", "topic", "HEAD")
    git("clone", "-q", "--depth", "2", Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    git("fetch", "-q", "origin", "main:refs/remotes/origin/main", "refs/notes/*:refs/notes/*")
    assert "--unshallow" in ghc_perf("history", "check").stderr
    git("fetch", "-q", "--unshallow")
    history("check", status=1)


def test_a_branch_that_improves_is_not_blamed_for_what_it_merges():
    branch_of(900000, message="why\n\nMetric Decrease: T")
    git("checkout", "-q", "main")
    allocates(commit("elsewhere"), 1060000)
    git("checkout", "-q", "topic")
    git("merge", "-q", "--no-edit", "main")
    allocates("HEAD", 954000)
    allocates(commit(), 954000)
    assert history("check")["within_branch"] == []


def test_a_branch_whose_branch_point_is_not_measured_cannot_vouch_for_itself():
    branch_point = branch_of(2000000, 2000000)
    git("notes", "--ref", "perf", "remove", branch_point)
    assert "where this branch left main" in ghc_perf("history", "check", status=2).stderr
    history("check", "--allow-new")
