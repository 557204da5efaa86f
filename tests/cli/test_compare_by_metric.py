"""The report on many benchmarks, and the comparison of stored commits."""
import json
import math
import re
from pathlib import Path

import pytest

from support.repos import COST_SUITE, commit, cost_history, git
from support.tool import error_of, ghc_perf, write_samples

RUN_METRICS = [("rts stats", "bytes allocated"), ("rts stats", "max_bytes_used"), ("rts stats", "mut_cpu_seconds"),
               ("rts stats", "GC_cpu_seconds"), ("process", "wall_seconds"), ("process", "cpu_seconds"),
               ("process", "max_rss_bytes")]


def allocations(path, *values):
    return write_samples(path, [[[f"b{i}", "run", *RUN_METRICS[0]], value] for i, value in enumerate(values) if value])


def like_nofib(path, factor):
    """117 benchmarks of five modules each. FACTOR gives each one's ratio to the base."""
    samples = []
    for i in range(117):
        name = f"spectral/hartel/program{i}"
        samples += [[[name, "run", *metric], 1e6 * factor(i) + run] for metric in RUN_METRICS for run in range(5)]
        samples.append([[name, "executable size"], 1e6 * factor(i)])
        for module in range(5):
            figures = [("size",), *RUN_METRICS[:1], *RUN_METRICS[2:4]]
            samples += [[[name, "objects", f"Module{module}.o", *figure], 1e8 * factor(i)] for figure in figures]
    return write_samples(path, samples)


def report(*args, **options):
    return ghc_perf("compare", *args, **options).stdout


def test_a_table_has_its_changes_first_and_ends_with_its_extremes_and_mean():
    files = allocations("a.json", 1e6, 1e6, 1e6, 1e6), allocations("b.json", 1e6, 5e5, 1.1e6, 4e6)
    text = report("--by", "metric", *files)
    rows = [re.split(r"  +", line) for line in text.split("\n\n")[1].splitlines()]
    assert [(row[0], row[-1]) for row in rows] == [
        ("bytes allocated", "verdict"),
        ("b3", "regressed"), ("b2", "regressed"), ("b1", "improved"), ("b0", "unchanged"),
        ("minimum", "-50%"), ("maximum", "+300%"), ("geometric mean", f"{(0.5 * 1.1 * 4) ** 0.25 - 1:+.0%}")]


def test_many_benchmarks_go_by_metric_unless_told_otherwise():
    few = allocations("few.json", *[1e6] * 4)
    many = allocations("many.json", *[1e6] * 5)
    assert "minimum" not in report(few, few)
    assert "minimum" in report(many, many)
    assert "minimum" not in report("--by", "benchmark", many, many)


@pytest.mark.parametrize("factor", [lambda i: 1, lambda i: 2 if i == 50 else 1, lambda i: 0.5 + i / 50,
                                    lambda i: 0.007])
def test_all_of_nofib_fits_one_screen(factor):
    text = report(like_nofib("a.json", lambda i: 1), like_nofib("b.json", factor))
    assert len(text.splitlines()) <= 50
    assert max(map(len, text.splitlines())) <= 80
    mean = math.exp(sum(math.log(factor(i)) for i in range(117)) / 117) - 1
    worse = sum(factor(i) > 1.001 for i in range(117))
    for title, rows in (("bytes allocated", 1), ("compile bytes allocated", 5), ("module size", 5)):
        cells = re.search(rf"^{title}  +(\S+) +(\S+) +(\S+)% +(\d+) +\d+ +0$", text, re.M).groups()
        assert float(cells[2]) / 100 == pytest.approx(mean, abs=0.005)
        assert int(cells[3]) == worse * rows
    if worse:
        assert re.search(rf"verdict\nspectral/hartel/program{max(range(117), key=factor)}\b", text)


def test_asking_for_a_metric_gives_its_whole_table():
    files = like_nofib("a.json", lambda i: 1), like_nofib("b.json", lambda i: 1 + i / 100)
    assert len(re.findall("^spectral/", report("-m", "executable size", *files), re.M)) == 117
    assert len(re.findall("^spectral/", report("--all", *files), re.M)) == 117 * (8 + 5 * 4)


def test_the_title_of_a_table_names_its_metric():
    files = like_nofib("a.json", lambda i: 1), like_nofib("b.json", lambda i: 2)
    for title in ("module size", "compile bytes allocated"):
        rows = json.loads(report("--format", "json", "-m", title, *files))["rows"]
        assert len(rows) == 117 * 5
        assert re.search(rf"^{title} +base +new", report("-m", title, *files), re.M)


def test_a_phase_or_a_module_that_has_gone_is_not_taken_for_a_failed_benchmark():
    floating = "Float out(FOS {Lam = Just 0, Consts = True, OverSatApps = False})"

    def compiles(path, benchmarks, modules, phases):
        figures = [("size",), *(("ghc timings", phase, "alloc_bytes") for phase in phases)]
        samples = [[[f"b{i}", "objects", module, *figure], 1e8]
                   for i in benchmarks for module in modules(i) for figure in figures]
        return write_samples(path, samples + [[[f"b{i}", "executable size"], 1e6] for i in benchmarks])
    files = (compiles("a.json", range(30), lambda i: ["A.o", "B.o"], ["Parser", floating]),
             compiles("b.json", range(1, 30), lambda i: ["A.o", "B.o"][:i], ["Parser", "Novel"]))
    text = " ".join(report(*files).split())
    assert "The new side lacks figures of b0. The new side lacks figures of the modules b1 B.o." in text
    assert f"The new side lacks these phases, in some compiles or in all: {floating}." in text
    assert "The base side lacks these phases, in some compiles or in all: Novel." in text
    assert max(map(len, report("-m", f"{floating}//alloc_bytes", *files).splitlines())) <= 80


def test_markdown_has_the_rows_of_the_screen_as_tables():
    files = like_nofib("a.json", lambda i: 1), like_nofib("b.json", lambda i: 1 + i / 100)
    text = report("--format", "markdown", *files)
    assert text.count("program") == report(*files).count("program")
    assert "| metric | min | max | geomean | worse | better | unsure |\n|:---|---:|" in text
    assert all(line.startswith(("|", "### ", "- ")) for line in text.splitlines() if line)


def test_a_benchmark_that_one_side_lacks_is_named_in_the_short_report():
    text = report(allocations("a.json", *[1e6] * 60), allocations("b.json", None, *[1e6] * 60))
    assert "The new side lacks figures of b0." in text
    assert "The base side lacks figures of b60." in text


def test_the_geometric_mean_of_plain_means_is_given_too():
    def times(path, last):
        values = [1] * 9 + [last]
        return write_samples(path, [[[name, "run", *RUN_METRICS[4]], value] for name in "ab" for value in values])
    [mean] = json.loads(report("--format", "json", times("a.json", 1), times("b.json", 11)))["geomeans"]
    assert mean["mean_change"] == pytest.approx(1)
    assert mean["change"] < 0.5


def test_stored_commits_are_compared_with_each_other_and_with_files():
    cost_history(100, None, 150, 150)
    ghc_perf("history", "measure", "HEAD~3", "HEAD~2", "HEAD~", status=1)
    ghc_perf("history", "measure", "--test-env", "other", "HEAD")
    git("tag", "old", "HEAD~3")
    ghc_perf("suite", "-o", "../now.json")
    for new in ("HEAD~", "../now.json"):
        rows = json.loads(report("--format", "json", "-m", "cost", "old", new))["rows"]
        assert [(row["file"], row["change"]) for row in rows] == [(new, pytest.approx(0.5))]
    report("--fail-above", "cost=10", "old", "HEAD~", status=1)
    report("--fail-above", "cost=10", "HEAD~", "old")
    assert "nothing can differ" in ghc_perf("compare", "--fail-above", "cost=10", "old", "HEAD~3").stderr
    assert "HEAD~2 is recorded as broken" in error_of("compare", "old", "HEAD~2")
    assert "HEAD has no results in environment 'local'" in error_of("compare", "old", "HEAD")
    assert "old has no results in environment 'other'" in error_of("compare", "--test-env", "other", "HEAD", "old")
    assert "nor is it a commit" in error_of("compare", "old", "nothing")


def test_a_gate_on_commits_does_not_take_an_unmeasured_benchmark_for_a_removed_one():
    cost_history(100)
    suite = COST_SUITE.replace("figures}]", "figures}, {name: U, command: cp cost figures, metrics: figures}]")
    for message in ("one", "two"):
        commit(message, {"ghc-perf.yaml": suite})
    Path("../short.yaml").write_text(COST_SUITE)
    ghc_perf("history", "measure", "HEAD~")
    ghc_perf("history", "measure", "--suite-file", "../short.yaml", "HEAD")
    assert "HEAD lacks U" in ghc_perf("compare", "--fail-above", "cost=1", "HEAD~", "HEAD", status=2).stderr
