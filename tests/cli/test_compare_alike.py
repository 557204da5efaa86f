"""Comparing like with like: typical runs and means, compiling and running, and the spellings of one figure."""
import csv
import io
import json
import random
import shutil
from pathlib import Path

import numpy
import pytest
from scipy import stats

from support.browser import find_all, page
from support.comparing import ALLOCATED, batch, compare, only_row, two_files
from support.programs import GHC
from support.repos import commit, history, init
from support.tool import ghc_perf, summary_of, write_samples


def tailed(count, factor=1.0, every=0, slow=4, seed=0):
    dice = random.Random(seed)
    return [dice.uniform(0.995, 1.005) * factor * (slow if every and n % every == 0 else 1) for n in range(count)]


def text_of(*args):
    return " ".join(ghc_perf("compare", *args, "base.json", "new.json").stdout.split())


@pytest.mark.parametrize("new_id", ["x", "y"], ids=["paired", "separate"])
@pytest.mark.parametrize("new, gate", [(tailed(100, 1.02, 7, seed=1), 30), (tailed(100, 0.9, 7, seed=1), 20),
                                       (tailed(1000, 1, 50, 3, seed=1), 2)], ids=["slower", "faster", "rare"])
def test_a_slow_tail_trips_the_gate(new, gate, new_id):
    base = tailed(len(new))
    [row] = compare(batch(base, batch_id="x"), batch(new, batch_id=new_id), "--fail-above", f"wall_seconds={gate}",
                    status=1)["rows"]
    test = stats.ttest_rel(new, base) if new_id == "x" else stats.ttest_ind(new, base, equal_var=False)
    assert row["verdict"] == "regressed"
    assert row["mean_change"] == pytest.approx(numpy.mean(new) / numpy.mean(base) - 1)
    assert row["mean_p"] == pytest.approx(test.pvalue, rel=1e-6)


def test_a_tail_that_is_too_short_to_confirm_is_not_let_through():
    two_files(batch(tailed(20), batch_id="x"), batch(tailed(20, 1, 7, 3, seed=1), batch_id="x"))
    done = ghc_perf("compare", "--fail-above", "wall_seconds=5", "base.json", "new.json", status=2)
    assert "vary too much to confirm it" in done.stderr


@pytest.mark.parametrize("runs, usual, slow", [(20, 18, 2), (20, 19, 2), (5, 17, 3)])
def test_more_runs_do_not_hide_the_tail_of_a_figure_that_was_constant(runs, usual, slow):
    two_files(batch([1e8] * runs, ALLOCATED), batch([1e8] * usual + [3e8] * slow, ALLOCATED))
    ghc_perf("compare", "--fail-above", "bytes allocated=2", "base.json", "new.json", status=2)


def test_one_slow_run_is_no_tail():
    two_files(batch(tailed(40)), batch(tailed(4, seed=1) + [1.6]))
    assert "may be noise" in ghc_perf("compare", "--fail-above", "wall_seconds=5", "base.json", "new.json").stderr


@pytest.mark.parametrize("runs", [(10, 10), (20, 20), (5, 30)], ids=str)
def test_slow_runs_that_both_sides_may_have_seldom_stop_a_gate(runs):
    dice = random.Random(1)
    doubts = 0
    for _ in range(200):
        two_files(*(batch([dice.gauss(1, 0.01) * (2 if dice.random() < 0.1 else 1) for _ in range(count)])
                    for count in runs))
        doubts += ghc_perf("compare", "--fail-above", "wall_seconds=5", "base.json", "new.json",
                           status=None).returncode == 2
    assert doubts <= 200 * 0.06


@pytest.mark.parametrize("count, status", [(100, 1), (21, 2)])
def test_a_slow_tail_fails_history_check(count, status):
    init()
    for values in (tailed(count), tailed(count, 0.99, 7, 3, seed=1)):
        commit()
        ghc_perf("history", "add", write_samples("../a.json", batch(values, batch_id="x")))
    assert not history("check", status=status)["passed"]


def test_both_changes_are_shown_where_they_disagree():
    row = only_row(batch(tailed(50, 1.87, 7, 2), batch_id="x"), batch(tailed(50, 1.709, seed=1), batch_id="x"))
    assert (round(row["change"], 2), round(row["mean_change"], 2)) == (-0.09, -0.21)
    for form in ("text", "markdown", "html"):
        text = text_of("--format", form).replace("\\", "")
        assert "is the typical change, in which extreme runs count less; that of the mean is -21%" in text
    compare(batch(tailed(50)), batch(tailed(50, 1.5)))
    assert "typical" not in text_of()


def test_every_format_gives_the_runs_made_and_calls_the_others_needed():
    row = only_row(batch([1, 1.1, 1.2]), batch([1, 1.1, 1.2, 1.3, 1.1]))
    assert (row["base_runs"], row["new_runs"], row["verdict"]) == (3, 5, "inconclusive")
    for form in ("text", "markdown", "latex"):
        assert "Runs made: 3 and 5." in text_of("--format", form)
        assert "Runs needed on each side" in text_of("--format", form)
    [cells] = csv.DictReader(io.StringIO(ghc_perf("compare", "--format", "csv", "base.json", "new.json").stdout))
    assert (cells["base_runs"], cells["new_runs"], cells["runs_needed"]) == ("3", "5", str(row["runs_needed"]))
    Path("page.html").write_text(ghc_perf("compare", "--format", "html", "base.json", "new.json").stdout)
    with page("page.html") as browser:
        assert f"inconclusive ({row['runs_needed']} runs needed) 3 and 5" in find_all(browser, "tbody tr")[0].text


@pytest.mark.parametrize("base, new, told", [
    ([2.244e9], [11e6], "204 times less"), ([100], [11], "-89%"), ([100], [0], "-100%"),
    ([2000, 2001, 2002], [10, 10, 10], "200 times less 200..200 times")])
def test_a_steep_fall_reads_as_a_ratio(base, new, told):
    two_files(batch(base, ALLOCATED), batch(new, ALLOCATED))
    assert told in text_of()


def nofib(compiling, running=1, modules=("Main.o", "Util.o")):
    rows = []
    for name, factor in (("real/a", 1), ("real/b", compiling)):
        for module in modules:
            rows += batch([4e7 * compiling * factor], ("objects", name[-1] + module, *ALLOCATED[1:]), name)
            rows += batch([500], ("objects", name[-1] + module, "size"), name)
        rows += batch([7000 * running], ALLOCATED, name)
    return rows


def means_of(report):
    return [(mean["stage"], mean["metric"], round(mean["change"], 6), mean["benchmarks"], mean["modules"])
            for mean in report["geomeans"]]


def test_nofibs_modules_are_headlines_with_means_of_their_own():
    report = compare(nofib(1), nofib(4))
    assert report["verdict"] == "regressed"
    assert means_of(report) == [("run", "run//rts stats//bytes allocated", 0, 2, None),
                                ("compile", "objects//*//rts stats//bytes allocated", 7, 2, 4),
                                ("compile", "objects//*//size", 0, 2, 4)]
    assert "geometric mean of compiling" in text_of()


@pytest.mark.parametrize("new, gate, status", [
    (nofib(4), "bytes allocated=5", 1), (nofib(1, 2), "bytes allocated=5", 1),
    (nofib(4), "run//rts stats//bytes allocated=5", 0), (nofib(4), "objects//*allocated=5", 1), (nofib(4), "size=0", 0),
    (nofib(1, modules=("Main.o", "Other.o")), "bytes allocated=5", 0), (nofib(1, modules=()), "bytes allocated=5", 2)])
def test_a_gate_on_nofibs_figures(new, gate, status):
    compare(nofib(1), new, "--fail-above", gate, status=status)


def test_a_build_and_a_compile_do_not_enter_the_mean_of_the_runs():
    def side(factor):
        return (batch([factor], ALLOCATED, "make", "1", suite_role="build") + batch([1], ALLOCATED, "A")
                + batch([factor], ALLOCATED, "M", program_kind="ghc") + batch([1], ALLOCATED, "B"))
    assert [(stage, change, count) for stage, _, change, count, _ in means_of(compare(side(1), side(3)))] == [
        ("run", 0, 2), ("compile", 2, 2)]


def test_a_files_length_is_never_judged_against_nofibs_text_size():
    shutil.copy("/bin/true", "tak")
    ghc_perf("-o", "ours.json", "./tak")
    Path("nofib.tsv").write_text("tak//executable size\t9000\ntak//run//process//wall_seconds\t1\n")
    done = ghc_perf("compare", "--format", "json", "nofib.tsv", "ours.json")
    assert "executable size" not in [row["metric"] for row in json.loads(done.stdout)["rows"]]
    assert "length of the file" in done.stderr
    ghc_perf("compare", "--fail-above", "executable size=1", "ours.json", "nofib.tsv", status=2)


def test_ghcs_own_executable_is_no_headline_of_a_compile():
    ghc_perf("-o", "a.json", GHC, "--version")
    assert "executable size" not in ghc_perf("show", "a.json").stdout + ghc_perf("compare", "a.json", "a.json").stdout
    assert "executable size" in ghc_perf("compare", "--all", "a.json", "a.json").stdout
    assert "executable size" in [figure["metric"] for figure in summary_of("a.json")[0]["metrics"]]


@pytest.mark.parametrize("event", ["cpu_core/instructions/u", "cpu_core/instructions:u/", "cpu_atom/instructions/",
                                   "cpu_core/instructions/:u", "instructions:uk", "instructions:u"])
def test_instructions_on_any_pmu_are_instructions(event):
    sides = [batch([value], ("run", "perf", event)) for value in (100000, 100210)]
    assert only_row(*sides)["verdict"] == "regressed"
    assert only_row(*sides, "--threshold", "instructions=1", "-m", "instructions")["verdict"] == "unchanged"
    compare(*sides, "--fail-above", "instructions=0.1", status=1)
