"""Rows that came after release 0.1.0, as they were first saved. These files must never be written afresh."""
import pytest

from support.tool import DATA, ghc_perf, summary_of

SAVED = DATA / "format-1-additions"


def self_weights(name, *options):
    profile = summary_of(SAVED / name, *options)[0]["profile"]
    return {function["name"]: function["self"] for function in profile["functions"]}


def test_the_totals_and_both_profiles_of_a_prof_file():
    [entry] = summary_of(SAVED / "cost-centres.tsv")
    assert {figure["metric"]: (figure["mean"], figure["unit"]) for figure in entry["metrics"]} == {
        "run//cost centres//alloc_bytes": (330356320, "bytes"), "run//cost centres//tick_seconds": (0.067, "seconds"),
        "run//cost centres//capabilities": (1, "count")}
    assert self_weights("cost-centres.tsv")["Main.fib (Centres.hs:5)"] == 0.018
    assert self_weights("cost-centres.tsv", "--on", "allocation")["Main.fib (Centres.hs:5)"] == 21540288


def test_a_rounded_profile_with_an_unlisted_part():
    assert self_weights("cost-centres-unlisted.tsv")["[unlisted]"] == 0.023
    assert "percentages with one decimal" in ghc_perf("show", SAVED / "cost-centres-unlisted.tsv").stdout


def test_means_with_their_spread_and_without():
    repeats, hyperfine = ({figure["metric"].split("//")[-1]: figure for figure in entry["metrics"]}
                          for entry in summary_of(SAVED / "means.tsv"))
    assert repeats["wall_seconds"]["mean"] == 0.00872
    assert repeats["wall_seconds"]["high"] == pytest.approx(0.00872 + 2.776 * 0.000484, rel=1e-4)
    assert repeats["task-clock"]["stddev"] == pytest.approx(3.78 * 0.0109 * 5 ** 0.5)
    assert hyperfine["wall_seconds"]["count"] == 3
    assert hyperfine["cpu_seconds"]["mean"] == pytest.approx(0.001969333)
