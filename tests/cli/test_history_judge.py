"""Judging a history: check, show and bisect."""
import os
import random
from pathlib import Path

import pytest

from support.programs import GHC
from support.repos import (ALLOCATED, COST_SUITE, allocates, commit, cost_history, git, history, import_history, init,
                           note)
from support.tool import error_of, ghc_perf, start, wait_for, write_samples

PROGRAM = "main :: IO ()\nmain = print (length (show (product [1 .. %d :: Integer])))\n"


def test_a_planted_regression_in_a_haskell_program_is_found_three_ways():
    init()
    suite = f"build: {GHC} -v0 Main.hs\nbenchmarks: [{{name: fact, command: ./Main}}]"
    ids = [commit(f"commit {n}", {"Main.hs": PROGRAM % size, "ghc-perf.yaml": suite}, f"2026-0{n + 1}-01T00:00:00Z")
           for n, size in enumerate([3000, 3000, 3000, 4000, 4000])]
    ghc_perf("history", "measure", ids[4], ids[0])
    report = history("check", "-m", "bytes allocated", status=1)
    assert (report["baseline"]["commit"], report["baseline"]["distance"]) == (ids[0], 4)
    assert report["block"] == "Metric Increase 'runtime/bytes allocated':\n    fact\n"
    assert {row["benchmark"]: row["verdict"] for row in report["rows"]}["fact"] == "regressed"
    assert "3 unmeasured commits before it" in " ".join(ghc_perf("history", "show", "-m", ALLOCATED).stdout.split())
    assert history("bisect", ids[0], ids[4])["commit"] == ids[3]
    [series] = history("show", "--metric", ALLOCATED)["series"]
    assert [point["commit"] for point in series["change_points"]] == [ids[3]]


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
    assert baseline() == ids[2] and baseline("--baseline", ids[1][:8]) == ids[1]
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
    assert (report["baseline"]["ref"], report["baseline"]["test_env"]) == ("refs/notes/ci/perf", "x86_64-linux-deb9")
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
    assert "no baseline" in error_of("history", "check") and history("check", "--allow-new")["baseline"] is None
    allocates(old, 100)
    git("clone", "-q", "--depth", "1", f"file://{Path.cwd()}", "../shallow")
    git("worktree", "add", "-q", "../linked")
    os.chdir("../linked")
    assert baseline() == old
    ghc_perf("history", "add", write_samples("a.json", [[["U", "size", "x"], 1]]))
    os.chdir("../shallow")
    git("fetch", "-q", "origin", "refs/notes/*:refs/notes/*")
    assert "--unshallow" in error_of("history", "check") and "--unshallow" in error_of("history", "show", "HEAD~1..")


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


def timed_history(levels, noise, seed=1):
    chance = random.Random(seed)
    init()
    return import_history(["".join(f"local\t{test}\tnormal\trun//process//wall_seconds_ns\t"
                                   f"{round(1e9 * level * chance.gauss(1, spread))}\n"
                                   for test, spread in noise.items()) for level in levels])


def test_thresholds_learn_each_series_own_noise():
    ids = timed_history([1] * 40 + [1.05] * 20, {"calm": 0.002, "wild": 0.08})
    calm, wild = history("show")["series"]
    assert calm["noise"] == pytest.approx(0.002, rel=0.3) and wild["noise"] == pytest.approx(0.08, rel=0.3)
    assert [point["commit"] for point in calm["change_points"]] == [ids[40]] and wild["change_points"] == []
    assert [reading["index"] for reading in calm["readings"] if reading["changed"]] == [40]
    commit()
    write_samples("a.json", [[[test, "run", "process", "wall_seconds"], 1.14 + n / 1e4] for test in ("calm", "wild")
                             for n in range(5)])
    note(ids[-1],
         *(("local", test, "normal", "run//process//wall_seconds_ns", 1050000000) for test in ("calm", "wild") * 4))
    assert [row["verdict"] == "regressed" for row in history("check", "a.json", status=1)["rows"]] == [True, False]


def test_show_takes_perf_notes_filters_and_its_quirks():
    init()
    ids = [commit() for _ in range(3)]
    for rev, value in zip(ids, (10, 20, 40)):
        note(rev, ('"ci"', "T1", "normal", "compile_time/bytes allocated", f"{value}.0"),
             ("ci", "T1", "normal", "compile_time/bytes allocated", value + 2))
        note(rev, ("local", "T2", "optasm", "size", value), ("not", "a line"))

    def means(*args):
        return {series["test"]: [reading["mean"] for reading in series["readings"]]
                for series in history("show", *args)["series"]}
    assert means(f"{ids[0]}..") == {"T1": [21, 41], "T2": [20, 40]} and means(ids[2], ids[0])["T2"] == [40, 10]
    for args in (["--test-env", "ci"], ["--test-name", "1$"], ["--metric", "compile_time/bytes allocated"],
                 ["--way", "normal"]):
        assert list(means(*args)) == ["T1"]
    done = ghc_perf("history", "show", ids[0], ids[1])
    assert "+100%  regressed" in done.stdout and "left out 2 lines of refs/notes/perf" in done.stderr
    assert "no results" in ghc_perf("history", "show", "--way", "x", status=2).stderr
    assert "not a commit" in error_of("history", "show", "x..")


def test_a_branch_that_forked_before_a_step_is_no_step_back():
    init()
    fork = commit()
    step = commit()
    git("checkout", "-q", "-b", "topic", fork)
    topic = commit("topic", {"a": ""})
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-edit", "topic")
    for rev, value in ((fork, 100), (step, 200), (topic, 100), ("HEAD", 200)):
        allocates(rev, value)
    report = history("show")
    assert [report["commits"][reading["index"]]["commit"] for reading in report["series"][0]["readings"]
            if reading["changed"]] == [step]
    assert [point["commit"] for point in report["series"][0]["change_points"]] == [step]


def test_bisect_steps_round_broken_commits_or_names_them():
    ids = cost_history(10, 10, None, None, 10, 20, None, 20, None, 30)
    assert history("bisect", ids[0], ids[7], "-m", "cost")["commit"] == ids[5]
    assert [entry["commit"]
            for entry in history("bisect", ids[7], ids[9], "-m", "cost", status=1)["suspects"]] == ids[8:]
    assert "Nothing that was measured differs" in ghc_perf("history", "bisect", ids[0], ids[4], "-m", "cost",
                                                           status=1).stdout
    assert "older commit first" in error_of("history", "bisect", ids[5], ids[0])


def test_bisect_measures_a_noisy_metric_again():
    init()
    suite = "benchmarks: [{name: T, command: sh noisy, metrics: figures}]"
    # The step is as large as the noise, so that one run settles nothing.
    ids = [commit(files={"ghc-perf.yaml": suite,
                         "noisy": f"printf 'cost\\t%d\\n' $(shuf -n1 -i {low}-{low + 200}) >figures"})
           for low in [1000] * 3 + [1200] * 3]
    found = history("bisect", ids[0], ids[-1], "-m", "cost")
    assert found["commit"] == ids[3] and found["bad"] > found["good"]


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


def test_an_interrupted_bisect_leaves_nothing_behind():
    init()
    building = Path("../building").resolve()
    suite = (f"build: sh -c 'test ! -e {building}.wanted || {{ touch {building}; sleep 60; }}'\n"
             "benchmarks: [{name: T, command: cp cost figures, metrics: figures}]")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{n}\n"}) for n in (1, 2)]
    ghc_perf("history", "measure", *ids)
    Path("../building.wanted").touch()
    tool = start("history", "bisect", *ids, "-m", "cost")
    wait_for(building.exists)
    tool.terminate()
    assert tool.wait(60) == 143 and not os.listdir(".git/ghc-perf/work")


def test_bisect_follows_a_users_milliseconds():
    init()
    suite = COST_SUITE.replace("steady: true", "steady: true, unit: milliseconds")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{cost}\n"}) for cost in [100] * 4 + [200] * 2]
    found = history("bisect", ids[0], ids[-1], "-m", "cost")
    assert (found["commit"], found["good"], found["bad"]) == (ids[4], 0.1, 0.2)


def test_bisect_goes_on_from_noise_to_a_small_steady_change():
    init()
    Path("../luck").write_text("luck\t50\n")
    suite = COST_SUITE.replace("cp cost figures", f"'cat cost {Path('../luck').resolve()}', stdout: figures")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{cost}\n"}) for cost in (1000, 1010, 1010)]
    ghc_perf("history", "measure", ids[0])
    Path("../luck").write_text("luck\t90\n")
    assert history("bisect", ids[0], ids[-1], "-m", "cost", "-m", "luck")["commit"] == ids[1]


def test_check_refuses_the_baselines_own_file():
    init()
    commit()
    ghc_perf("-o", "out.json", "true")
    ghc_perf("history", "add", "out.json")
    commit()
    assert "the baseline's own runs" in error_of("history", "check", "out.json")


def test_a_shallow_clone_has_no_invented_tag():
    init()
    commit()
    allocates(commit(), 100)
    git("tag", "v1")
    git("tag", "v2")
    git("clone", "-q", "--depth", "1", Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    git("fetch", "-q", "origin", "refs/notes/perf:refs/notes/perf")
    assert sorted(history("show")["commits"][0]["tags"].split(", ")) == ["v1", "v2"]


def branch_of(*values, message="change"):
    """Main allocates 1,000,000 bytes, and each commit of a branch one of VALUES."""
    init()
    fork = commit()
    allocates(fork, 1000000)
    git("checkout", "-q", "-b", "topic")
    for value in values:
        allocates(commit(message), value)
    return fork


@pytest.mark.parametrize("values", [[2000000] * 2, [1000000 + 900 * n for n in range(1, 6)]], ids=["step", "creep"])
@pytest.mark.parametrize("detached", [False, True])
def test_a_branch_is_judged_against_its_branch_point_too(values, detached):
    fork = branch_of(*values)
    if detached:
        git("checkout", "-q", "--detach")
    report = history("check", status=1)
    assert (report["verdict"], report["branch_point"]["verdict"]) == ("unchanged", "regressed")
    assert report["branch_point"]["baseline"]["commit"] == fork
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


def test_a_block_just_before_the_fork_does_not_excuse_the_branch():
    init()
    allocates(commit(), 1000000)
    commit("why\n\nMetric Increase: T")
    git("checkout", "-q", "-b", "topic")
    for value in (1100000, 9000000, 9000000):
        allocates(commit(), value)
    history("check", status=1)


@pytest.mark.parametrize("test, message", [("T", "why\n\nMetric Increase: T"), ("N", "a new benchmark")],
                         ids=["accepted", "added"])
def test_cis_figures_serve_within_a_branch_too(test, message):
    init()
    ci = {"env": "ci", "ref": "ci/perf"}
    allocates(commit(), 100, **ci)
    git("checkout", "-q", "-b", "topic")
    first = commit(message)
    for rev, value, where in ((first, 110, ci), (commit(), 900, ci), (commit(), 900, {})):
        for name, figure in {"T": 100, test: value}.items():
            allocates(rev, figure, test=name, **where)
    [within] = history("check", status=1)["within_branch"]
    assert (within["baseline"]["commit"], within["baseline"]["ref"]) == (first, "refs/notes/ci/perf")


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


def test_a_branch_whose_fork_is_not_measured_cannot_vouch_for_itself():
    fork = branch_of(2000000, 2000000)
    git("notes", "--ref", "perf", "remove", fork)
    assert "where this branch left main" in ghc_perf("history", "check", status=2).stderr
    history("check", "--allow-new")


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


def test_a_ranges_first_commit_is_compared_with_its_measured_ancestor_and_a_broken_one_is_called_so():
    ids = cost_history(100, 100, None, 150, 150)
    ghc_perf("history", "measure", ids[0], *ids[2:], status=1)
    report = history("show", "-m", "cost", f"{ids[1]}..")
    [series] = report["series"]
    assert [reading["change"] for reading in series["readings"]] == [0.5, 0]
    assert [(point["commit"], point["last_before"]) for point in series["change_points"]] == [(ids[3], ids[0])]
    assert [each["broken"] for each in report["commits"]] == ["the build failed: run 1: exit status 1", None, None]
    text = " ".join(ghc_perf("history", "show", "-m", "cost", f"{ids[1]}..").stdout.split())
    assert f'{ids[2][:10]} "commit 2" is broken' in text
    assert "among the 2 unmeasured commits" in text


def test_ghcs_own_size_is_no_series_of_a_compile():
    init()
    note(commit(), *(("local", test, "normal", metric, 1) for test, stage in (("C", "compile_time"), ("R", "runtime"))
                     for metric in (f"{stage}/bytes allocated", "executable size")))
    assert [series["test"] for series in history("show")["series"] if series["label"] == "executable size"] == ["R"]
