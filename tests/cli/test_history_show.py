"""history show: history series, their noise and their change points."""
import os
import random
import re
from pathlib import Path

import pytest

from support.repos import ALLOCATED, allocates, commit, cost_history, git, history, import_history, init, note
from support.tool import error_of, ghc_perf, write_samples


def timed_history(levels, noise, seed=1):
    """A commit for each of LEVELS, in seconds. NOISE gives each test's standard deviation, as a fraction."""
    chance = random.Random(seed)
    init()
    return import_history(["".join(f"local\t{test}\tnormal\trun//process//wall_seconds_ns\t"
                                   f"{round(1e9 * level * chance.gauss(1, spread))}\n"
                                   for test, spread in noise.items()) for level in levels])


def test_thresholds_learn_each_series_own_noise():
    ids = timed_history([1] * 40 + [1.05] * 20, {"calm": 0.002, "wild": 0.08})
    calm, wild = history("show")["series"]
    assert calm["noise"] == pytest.approx(0.002, rel=0.3)
    assert wild["noise"] == pytest.approx(0.08, rel=0.3)
    assert [point["commit"] for point in calm["change_points"]] == [ids[40]]
    assert wild["change_points"] == []
    assert [reading["index"] for reading in calm["readings"] if reading["changed"]] == [40]
    commit()
    write_samples("a.json", [[[test, "run", "process", "wall_seconds"], 1.14 + n / 1e4] for test in ("calm", "wild")
                             for n in range(5)])
    note(ids[-1],
         *(("local", test, "normal", "run//process//wall_seconds_ns", 1050000000) for test in ("calm", "wild") * 4))
    assert [row["verdict"] == "regressed" for row in history("check", "a.json", status=1)["rows"]] == [True, False]


def test_a_recovery_is_not_shown_as_a_gain():
    levels = {"back": (1000, 1300, 1000), "part": (1000, 1300, 1100), "past": (1000, 1300, 900)}
    init()
    import_history(["".join(f"local\t{test}\tnormal\t{ALLOCATED}\t{own[number // 4]}\n" for test, own in levels.items())
                    for number in range(12)])
    points = {series["test"]: [(each["open"], each["lasting"], each["recovery"]) for each in series["change_points"]]
              for series in history("show")["series"]}
    assert points == {"back": [(False, 0, False), (True, 0, True)],
                      "part": [(False, pytest.approx(0.1), False), (True, 0, True)],
                      "past": [(False, 0, False), (True, pytest.approx(-0.1), False)]}
    readings, worse, better = " ".join(ghc_perf("history", "show").stdout.split()).split("New level from")
    assert re.findall(r"improved|recovered", readings) == ["recovered", "recovered", "improved"]
    assert re.findall(r"regressed (\S+) lasts", worse) == ["nothing", "+10%", "nothing"]
    assert re.findall(r"improved \S+ lasts|recovered", better) == ["recovered", "recovered", "improved -10% lasts"]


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
    assert means(f"{ids[0]}..") == {"T1": [21, 41], "T2": [20, 40]}
    assert means(ids[2], ids[0])["T2"] == [40, 10]
    for args in (["--test-env", "ci"], ["--test-name", "1$"], ["--metric", "compile_time/bytes allocated"],
                 ["--way", "normal"]):
        assert list(means(*args)) == ["T1"]
    done = ghc_perf("history", "show", ids[0], ids[1])
    assert "+100%  regressed" in done.stdout
    assert "left out 2 lines of refs/notes/perf" in done.stderr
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


def test_a_range_looks_back_to_its_measured_ancestor_and_names_its_broken_commits():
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


def test_a_test_that_only_compiles_does_not_show_the_size_of_ghc():
    init()
    note(commit(), *(("local", test, "normal", metric, 1) for test, stage in (("C", "compile_time"), ("R", "runtime"))
                     for metric in (f"{stage}/bytes allocated", "executable size")))
    assert [series["test"] for series in history("show")["series"] if series["label"] == "executable size"] == ["R"]


def test_a_fall_of_a_negative_figure_is_no_ratio():
    init()
    import_history([f"local\tT\tnormal\trun//user//x\t{value}\n" for value in [-100] * 3 + [-195] * 3])
    shown = ghc_perf("history", "show").stdout
    assert shown.count("-95%") == 2
    assert "times less" not in shown
