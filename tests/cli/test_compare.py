import csv
import io
import math
import os
import random
import re
from pathlib import Path

import numpy
import pytest
from scipy import stats

from support.browser import find_all, page
from support.comparing import ALLOCATED, WALL, batch, compare, only_row, two_files
from support.tool import DATA, error_of, ghc_perf, script


def noisy(count, centre=1.0, spread=0.05, seed=0, digits=12):
    dice = random.Random(seed)
    return [round(centre * dice.lognormvariate(0, spread), digits) for _ in range(count)]


def welch(base, new):
    variances = [numpy.var(side, ddof=1) / len(side) for side in (base, new)]
    freedom = sum(variances) ** 2 / sum(v * v / (len(side) - 1) for v, side in zip(variances, (base, new)))
    estimate = numpy.mean(new) - numpy.mean(base)
    low, high = stats.t.interval(0.95, freedom, estimate, math.sqrt(sum(variances)))
    return numpy.array([estimate, low, high]), stats.ttest_ind(new, base, equal_var=False).pvalue


@pytest.mark.filterwarnings("ignore:Precision loss")
@pytest.mark.parametrize("base, new", [
    (noisy(2), noisy(2, 1.5, seed=1)), (noisy(5), noisy(30, 1.1, 0.2, seed=2)), (noisy(3000), noisy(3000, seed=3)),
    (noisy(9, digits=1), noisy(9, 1.2, seed=4, digits=1)), ([1] * 4, noisy(6)),
], ids=["two", "unequal", "many", "ties", "one constant"])
def test_separate_batches_agree_with_scipy(base, new):
    row = only_row(batch(base), batch(new))
    figures, p = welch(numpy.log(base), numpy.log(new))
    assert [row["change"], row["low"], row["high"]] == pytest.approx(numpy.expm1(figures), rel=1e-6)
    assert [row["p"], row["base"], row["new"]] == pytest.approx([p, numpy.mean(base), numpy.mean(new)], rel=1e-6)


def test_values_with_zeroes_agree_with_scipy():
    base, new = [0, 1, 2, 0, 3], [4, 0, 6, 5]
    row = only_row(batch(base), batch(new))
    figures, p = welch(base, new)
    assert [row["change"], row["low"], row["high"], row["p"]] == pytest.approx([*figures / 1.2, p], rel=1e-6)


@pytest.mark.parametrize("count, digits", [(10, 12), (23, 12), (50, 2), (400, 12)])
def test_paired_rounds_agree_with_scipy(count, digits):
    base, new = noisy(count + 1, digits=digits), noisy(count + 1, 1.03, seed=1, digits=digits)
    new[3] = None  # a failed run, whose round is left out on both sides
    row = only_row(batch(base, batch_id="x"), batch(new, batch_id="x"))
    logs = numpy.array([math.log(b) - math.log(a) for a, b in zip(base, new) if b is not None])
    kept = count - 2 * (count // 5)
    winsorized = stats.mstats.winsorize(logs, (0.2, 0.2)).data
    error = numpy.std(winsorized, ddof=1) * math.sqrt((count - 1) / kept / (kept - 1))
    estimate = stats.trim_mean(logs, 0.2)
    expected = numpy.expm1([estimate, *stats.t.interval(0.95, kept - 1, estimate, error)])
    assert row["paired"]
    assert [row["change"], row["low"], row["high"]] == pytest.approx(expected, rel=1e-6)
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(estimate) / error, kept - 1), rel=1e-6)
    assert not only_row(batch(base, batch_id="x"), batch(new, batch_id="y"))["paired"]


@pytest.mark.parametrize("metric, base, new, verdict, change", [
    (WALL, [2, 2, 2], [2, 2, 2], "unchanged", 0), (WALL, [2, 2, 2], [3, 3, 3], "regressed", 0.5),
    (WALL, [1], [9], "inconclusive", 8), (WALL, [1, 1], [1.005, 1.005], "unchanged", 0.005),
    (WALL, [0, 0], [0, 0], "unchanged", 0), (WALL, [0, 0], [5, 5], "regressed", None),
    (ALLOCATED, [1000], [1002], "regressed", 0.002), (ALLOCATED, [10000], [10005], "unchanged", 0.0005),
    (ALLOCATED, [0], [0], "unchanged", 0), (ALLOCATED, [0], [5], "regressed", None),
    (ALLOCATED, [5], [0], "improved", -1),
    (("run", "rts stats", "productivity_cpu_percent"), [0.5, 0.5], [0.6, 0.6], "improved", 0.2),
    (("run", "rts stats", "sparks_count"), [5, 5], [6, 6], "changed", 0.2),
])
def test_verdicts(metric, base, new, verdict, change):
    row = only_row(batch(base, metric), batch(new, metric))
    assert (row["verdict"], row["change"], row["metric"]) == (verdict, pytest.approx(change), "//".join(metric))


def test_an_inconclusive_verdict_says_how_many_runs():
    row = only_row(batch(noisy(5)), batch(noisy(5, 1.04, seed=5)))
    assert row["verdict"] == "inconclusive"
    assert 5 < row["runs_needed"] < 1000
    assert f"wall_seconds {row['runs_needed']}" in ghc_perf("compare", "base.json", "new.json").stdout


def test_rounded_times_are_no_change():
    gc = ("run", "rts stats", "GC_cpu_seconds")
    sides = [batch([value] * 5, gc, rts_source="+RTS -s") for value in (0.001, 0.002)]
    assert only_row(*sides)["verdict"] == "inconclusive"


def test_trimming_does_not_hide_a_slow_tail():
    assert only_row(batch([1] * 20, batch_id="x"), batch([1] * 17 + [9] * 3, batch_id="x"))["verdict"] != "unchanged"


def test_more_rows_take_more_evidence():
    base, new = batch([1, 1.02, 0.98, 1.01]), batch([1.05, 1.07, 1.03, 1.06])
    assert only_row(base, new)["verdict"] == "regressed"
    others = [row for i in range(99) for row in batch([1, 1], name=f"other {i}")]
    assert compare(base + others, new + others)["rows"][0]["verdict"] == "inconclusive"


def test_interleaving_cancels_drift():
    dice = random.Random(1)
    rounds = [dice.sample([1 + i / 100, 1 + (i + 0.5) / 100], 2) for i in range(50)]
    assert only_row(*(batch(side, batch_id="x") for side in zip(*rounds)))["verdict"] == "unchanged"


def sizes(**values):
    return [row for name, value in values.items() for row in batch([value], ALLOCATED, name)]


def test_matching_means_and_the_closing_verdict():
    report = compare(sizes(a=100, b=100, gone=1), sizes(b=50, a=400, fresh=1))
    assert [(row["benchmark"], row["verdict"]) for row in report["rows"]] == [
        ("a", "regressed"), ("b", "improved"), ("gone", "removed"), ("fresh", "added")]
    assert report["geomeans"][0]["change"] == pytest.approx(stats.gmean([4, 0.5]) - 1)
    assert report["verdict"] == "mixed"
    assert only_row(sizes(old=100), sizes(new=100))["verdict"] == "unchanged"
    assert [row["file"] for row in compare(sizes(a=1), sizes(a=2), "base.json")["rows"]] == ["base.json", "new.json"]


def test_choosing_metrics_and_thresholds():
    files = [DATA / f"rts/9.0.2-{name}.machine.txt" for name in ("vanilla", "prof")]

    def metrics(*options):
        return [row["metric"].split("//")[-1] for row in
                csv.DictReader(io.StringIO(ghc_perf("compare", "--format", "csv", *options, *files).stdout))]

    assert metrics() == ["bytes allocated", "max_bytes_used", "mut_cpu_seconds", "GC_cpu_seconds"]
    assert metrics("--metric", "gen_?_collections") == ["gen_0_collections", "gen_1_collections"]
    assert len(metrics("--all")) == 48
    assert only_row(sizes(a=100), sizes(a=103), "--threshold", "5%")["verdict"] == "unchanged"
    row = only_row(sizes(a=100), sizes(a=103), "--threshold", "bytes allocated=2", "--threshold=5")
    assert row["verdict"] == "regressed"


def test_nofib_runs_folders():
    for folder, seconds in [("old", 1), ("new", 2)]:
        os.mkdir(folder)
        Path(folder, "run.results.tsv").write_text(f"x//run//rts stats//mut_cpu_seconds\t{seconds}\n" * 2)
        Path(folder, "cachegrind.results.tsv").write_text("x//run//rts stats//mut_cpu_seconds\t99\n")
    assert re.search(r"1.000 s +2.000 s +\+100% +exact +regressed", ghc_perf("compare", "old", "new").stdout)


@pytest.mark.parametrize("base, new, warning", [
    (batch([1], cpu="Zen"), batch([1], cpu="Xeon"), "the CPU differs: Zen in base.json, Xeon in new.json"),
    (batch([1], rts_way="rts_v"), batch([1], rts_way="rts_p"), "RTS way differs"),
    (batch([1]), batch([1], taken_under_sampling="997 Hz"), "under sampling"),
    (batch([1]), batch([1], estimated="cycles: multiplexed"), "holds estimates"),
    (batch([1, 2]), batch([1, 2]), "can drift"),
    (batch([1]), batch([1], disturbed_run="the program was suspended"), "disturbed runs of P: the program"),
    (batch([1], ("run", "perf", "cycles")), batch([1], ("run", "perf", "cycles:u")), "user space only"),
])
def test_context_warnings(base, new, warning):
    assert warning in ghc_perf("compare", *two_files(base, new)).stderr
    assert any(warning in text for text in compare(base, new)["warnings"])


@pytest.mark.parametrize("base, new, gate, status, told", [
    (sizes(a=100), sizes(a=106), "bytes allocated=5", 1, "regressed by 6%"),
    (sizes(a=100), sizes(a=105), "bytes allocated=5", 0, ""),
    (sizes(a=100), sizes(a=50), "run//rts stats//bytes allocated=0", 0, ""),
    (sizes(a=0), sizes(a=5), "bytes allocated=50", 1, "from 0"),
    (sizes(a=10000), sizes(a=10005), "bytes allocated=0", 1, "regressed"),
    (batch([1, 2]), batch([1, 3]), "wall_seconds=1", 0, "may be noise"),
    (batch([1]), batch([9]), "wall_seconds=1", 2, "one run"),
    (sizes(a=1), sizes(a=1), "bytes alocated=1", 2, "did you mean"),
    (sizes(a=1), batch([1]), "bytes allocated=1", 2, "new.json has no"),
    (sizes(a=1, b=1), sizes(c=1, d=1), "bytes allocated=1", 2, "has no"),
    ([], [], "bytes allocated=1", 2, "no side has"),
    (sizes(a=1), batch([1], ALLOCATED, failed_run="2: exit status 1"), "bytes allocated=1", 2, "failed runs"),
])
def test_gates(base, new, gate, status, told):
    assert told in ghc_perf("compare", "--fail-above", gate, *two_files(base, new), status=status).stderr


def test_a_last_part_must_be_unique():
    both = sizes(a=1) + batch([1], ("run", "user", "bytes allocated"), "a")
    assert "give it whole" in error_of("compare", "--fail-above", "bytes allocated=1", *two_files(both, both))


EVIL = "=</script><img src=x>|&\\\033["


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "latex", "json", "html"])
def test_every_format_is_finite_and_keeps_text_as_text(form):
    values = {EVIL: ([1, 2], [2, 3]), "zero": ([0, 0], [5, 5]), "huge": ([1e-300, 1.7e308], [-1.7e308, 1.7e308])}
    files = two_files(*([row for name, pair in values.items() for row in batch(pair[side], name=name)]
                        for side in (0, 1)))
    text = ghc_perf("compare", "--format", form, *files).stdout
    assert not re.search(r"\b(nan|inf|infinity)\b", text, re.I)
    assert "\033" not in text
    assert "regressed" in text
    assert {"markdown": r"\<img src=x\>\|\&", "csv": "\n%3D<", "latex": r"\texttt{\char124}\&",
            "html": r"\u003cimg", "text": "+5.000 s"}.get(form, "") in text


def test_the_page_plots_intervals():
    files = two_files(batch(noisy(9), name=EVIL) + sizes(a=5), batch(noisy(9, 1.5), name=EVIL) + sizes(a=4))
    Path("page.html").write_text(ghc_perf("compare", "--format", "html", *files).stdout)
    with page("page.html") as browser:
        [interval], zero = find_all(browser, ".regressed .interval"), find_all(browser, ".zero")[0]
        assert find_all(browser, ".improved .point")[0].rect["x"] < zero.rect["x"] < interval.rect["x"]
        assert "mixed" in find_all(browser, ".closing")[0].text
        assert find_all(browser, "img") == []


@pytest.mark.parametrize("base, new, gate, status", [
    (batch([1] * 30, batch_id="x"), batch([1] * 25 + [12] * 5, batch_id="x"), "wall_seconds=10", 1),
    (batch([1] * 30, batch_id="x"), batch([1] * 29 + [60], batch_id="x"), "wall_seconds=10", 2),
    (batch([1, 1.1]), batch([5, 25]), "wall_seconds=5", 2),
    (batch([100, 101], ALLOCATED), batch([109, 113], ALLOCATED), "bytes allocated=1", 1),
    (batch([2, 2]), batch([1, 1], ignored_failure="exit status 1"), "wall_seconds=5", 2),
    (batch([1], ALLOCATED), batch([1], ALLOCATED, batch_id="x", executable_id="old")
     + batch([1], batch_id="y", executable_id="new"), "bytes allocated=1", 2),
], ids=["some slow", "one very slow", "too few", "steady", "ignored failure", "earlier build"])
def test_what_a_gate_must_not_pass(base, new, gate, status):
    lenient = gate.split("=")[0] + "=9999"
    done = ghc_perf("compare", "--fail-above", gate, "--fail-above", lenient, *two_files(base, new), status=status)
    assert "gate" in done.stderr.splitlines()[-1]


def test_the_latest_build_counts_after_a_revert():
    builds = [batch([value], ALLOCATED, batch_id=f"n{n}", executable_id=build)
              for n, (build, value) in enumerate([("A", 100), ("B", 200), ("A", 100)])]
    assert only_row(batch([100], ALLOCATED), sum(builds, []))["verdict"] == "unchanged"


def test_an_earlier_builds_failures_do_not_block_a_gate():
    broken = batch([None], ALLOCATED, batch_id="1", executable_id="A", failed_run="1: exit status 1")
    mended = batch([100], ALLOCATED, batch_id="2", executable_id="B")
    report = compare(batch([100], ALLOCATED), broken + mended, "--fail-above", "bytes allocated=1")
    assert report["verdict"] == "unchanged"


def test_each_benchmark_keeps_its_own_declarations():
    def side(value):
        score = ("run", "user", "score")
        declared = [("latency", "steadiness", "true"), ("rate", "steadiness", "true"), ("rate", "direction", "higher")]
        return [*([[name, "meta", f"{key} of run//user//score", text], 1] for name, key, text in declared),
                *batch([value], score, "latency"), *batch([value], score, "rate")]
    report = compare(side(100), side(200), "--fail-above", "score=5", status=1)
    assert [row["verdict"] for row in report["rows"]] == ["regressed", "improved"]
    assert report["geomeans"] == []


@pytest.mark.parametrize("later", ["kill -SEGV $$", "exit 0"])
def test_a_gate_refuses_runs_that_ended_in_different_ways(later):
    ghc_perf("-o", "base.json", "-r", "3", "--ignore-failure", script("p", "exit 1"))
    ghc_perf("-o", "new.json", "-r", "3", "--ignore-failure", script("p", f"[ -e ran ] && {later}; touch ran; exit 1"))
    gate = ("compare", "--fail-above", "max_rss_bytes=1000")
    ghc_perf(*gate, "base.json", "base.json")
    assert "though they were ignored" in ghc_perf(*gate, "base.json", "new.json", status=2).stderr


def test_a_fall_of_a_negative_figure_is_no_ratio():
    files = two_files(*(batch([value], metric=("run", "user", "score")) for value in (-10, -19.5)))
    assert "-95%" in ghc_perf("compare", *files).stdout
