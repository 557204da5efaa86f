"""The kinds of row that release 0.2.0 added, as it saved them. These files must never be written afresh."""
import json
import statistics
from urllib.parse import unquote

import pytest

from support.repos import git, init
from support.tool import DATA, ghc_perf, imported, summary_of

SAVED = DATA / "format-1-additions"
FILES = sorted(path.name for path in SAVED.glob("*.tsv"))
ALLOCATED = "run//rts stats//bytes allocated"


def rows_of(name):
    lines = (line.split("\t") for line in (SAVED / name).read_text().splitlines())
    return [(label, float(value)) for label, value in lines]


def values_of(name, start):
    """The values of the rows whose labels, without the benchmark, begin with START."""
    return [value for label, value in rows_of(name) if label.split("//", 1)[1].startswith(start)]


def means_of(name):
    return {(entry["benchmark"], figure["metric"]): figure["mean"]
            for entry in summary_of(SAVED / name) for figure in entry["metrics"]}


@pytest.mark.parametrize("name", FILES)
def test_every_row_is_read_and_written_again(name):
    results = imported(SAVED / name)
    assert results.warnings == []
    assert results.samples == [(tuple(map(unquote, label.split("//"))), value) for label, value in rows_of(name)]


@pytest.mark.parametrize("name", FILES)
def test_each_figure_is_the_mean_of_its_rows(name):
    rows = rows_of(name)
    means = means_of(name)
    assert means
    for (benchmark, metric), mean in means.items():
        values = [value for label, value in rows if unquote(label) == unquote(f"{benchmark}//{metric}")]
        assert mean == pytest.approx(statistics.fmean(values), rel=1e-9, abs=0)


@pytest.mark.parametrize("name, stacks, unit, first", [
    ("allocation.tsv", "profile//bytes//stack//", "bytes", ("Main.main", "Leak.hs", 7)),
    ("wall.tsv", "profile//wall//stack//", "seconds", ("Main.awaitLong", "Waits.hs", 36)),
    ("source.tsv", "profile//stack//", "seconds", ("Main.main", "Leak.hs", 7))])
def test_a_profile_keeps_its_weights_and_its_source_lines(name, stacks, unit, first):
    profile = summary_of(SAVED / name)[0]["profile"]
    assert profile["unit"] == unit
    assert sum(function["self"] for function in profile["functions"]) == pytest.approx(sum(values_of(name, stacks)))
    assert tuple(profile["own"][0][key] for key in ("name", "file", "line")) == first


def test_a_heap_profile_keeps_its_censuses_classes_and_paths():
    heap = summary_of(SAVED / "heap.tsv")[0]["heap"]
    assert (heap["live_bytes"], len(heap["censuses"])) == (99111416, 8)
    thunks = heap["classes"][0]
    assert (thunks["name"], thunks["bytes"], thunks["count"]) == ("thunk of GHC.Num.$fNumInt_$c+", 70775840, 1769396)
    assert thunks["paths"][0]["steps"][1:] == ["Data.Map.Internal.Bin", "frame of Main.main (Leak.hs:7)", "main thread"]


@pytest.mark.parametrize("name, metric", [("gc-trace.tsv", "series//gen_0_pause_seconds"),
                                          ("samples.tsv", "series//short_sample_seconds")])
def test_a_series_keeps_its_points(name, metric):
    [series] = [each for each in summary_of(SAVED / name)[0]["series"] if each["metric"] == metric]
    assert (series["count"], series["max"]) == (len(values_of(name, metric)), max(values_of(name, metric)))


def test_the_figures_of_compiling_are_told_from_those_of_running():
    for name, metric in [("timings.tsv", "run//ghc timings//Simplifier//alloc_bytes"),
                         ("nofib.tsv", "objects//Main.o//rts stats//bytes allocated")]:
        rows = json.loads(ghc_perf("compare", "--format", "json", SAVED / name, SAVED / name).stdout)["rows"]
        assert [(row["stage"], row["verdict"]) for row in rows if row["metric"] == metric] == [("compile", "unchanged")]


def test_a_harness_keeps_its_parts_and_its_whole_process_passes_no_gate():
    assert means_of("harness.tsv")['sorted, "small"', ALLOCATED] == 99528
    gate = ("compare", "--fail-above", "bytes allocated=1")
    ghc_perf(*gate, SAVED / "harness.tsv", SAVED / "harness.tsv")
    assert "whole process" in ghc_perf(*gate, SAVED / "paced.tsv", SAVED / "paced.tsv", status=2).stderr


def test_notes_keep_picoseconds_and_the_parts_of_a_harness():
    init()
    git("fast-import", "--quiet", input=(SAVED / "history.fast-export").read_text())
    git("reset", "-q", "--hard")
    [series] = json.loads(ghc_perf("history", "show", "--format", "json", "-m", "cpu_seconds").stdout)["series"]
    assert series["test"] == "speed/All.small"
    assert [reading["mean"] * 1e12 for reading in series["readings"]] == pytest.approx([3400, 3410, 6900])
    report = json.loads(ghc_perf("history", "check", "--format", "json", status=1).stdout)
    assert [(row["verdict"], row["new"]) for row in report["rows"]] == [("regressed", 6.9e-9), ("regressed", 96)]
