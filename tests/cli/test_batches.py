"""How samples are arranged: which context keeps batches apart, and what is a series and no run."""
import json
import statistics
from pathlib import Path

import pytest

from support.tool import Results, error_of, ghc_perf, imported, summary_of, write_samples

WALL = ["T", "run", "process", "wall_seconds"]


def batch(name, runs, **context):
    """Each of RUNS is a list of samples. An underscore in a key of CONTEXT stands for a space."""
    samples = [[["T", "meta", "batch", name], 1]]
    samples += [[["T", "meta", key.replace("_", " "), value], 1] for key, value in context.items()]
    for number, run in enumerate(runs, start=1):
        samples += [[["T", "meta", "run"], number], *run]
    return samples


def two_batches_that_differ_in(key):
    first = batch("a", [[[WALL, 1]]], **{key: "one"})
    second = batch("b", [[[WALL, 3]]], **{key: "other"})
    return write_samples("two.json", first + second)


@pytest.mark.parametrize("key", ["slurm_job", "time", "tool_version"])
def test_an_unknown_or_incidental_key_splits_no_pool(key):
    [pool] = summary_of(two_batches_that_differ_in(key))
    assert pool["runs"] == 2
    assert pool["metrics"][0]["mean"] == 2
    assert [each["context"][key.replace("_", " ")] for each in pool["batches"]] == [["one"], ["other"]]


@pytest.mark.parametrize("key", ["size", "command", "host", "rts_flags", "unit_of_run//user//x"])
def test_a_parameter_or_a_key_of_the_benchmark_or_machine_does(key):
    path = two_batches_that_differ_in(key)
    assert [pool["runs"] for pool in summary_of(path)] == [1, 1]
    assert f"its {key.replace('_', ' ')} differs: other" in " ".join(ghc_perf("show", path).stdout.split())


PAUSES = [[0.004, 0.001, 0.009], [0.002, 0.003]]


def timed(pause, index):
    return [["T", "series", "pause_seconds", str(index / 10)], pause]


def untimed(pause, index):
    return [["T", "run", "gc", "pause"], pause]


def with_pauses(row, pauses=PAUSES):
    runs = [[*(row(pause, index) for index, pause in enumerate(run)), [WALL, 1]] for run in pauses]
    return batch("a", runs)


@pytest.mark.parametrize("row, metric, unit", [(timed, "series//pause_seconds", "seconds"),
                                               (untimed, "run//gc//pause", "")])
@pytest.mark.parametrize("extension", ["json", "tsv", "csv"])
def test_many_values_of_one_run_are_a_series_and_no_new_batch_or_run(row, metric, unit, extension):
    write_samples("pauses.json", with_pauses(row))
    ghc_perf("convert", "pauses.json", "-o", f"saved.{extension}")
    assert imported(f"saved.{extension}").samples == Results("pauses.json").samples
    [pool] = summary_of(f"saved.{extension}")
    every_pause = sum(PAUSES, [])
    assert pool["runs"] == 2
    assert len(pool["batches"]) == 1
    assert [figure["metric"] for figure in pool["metrics"]] == ["run//process//wall_seconds"]
    assert pool["series"] == [{"metric": metric, "unit": unit, "runs": 2, "count": 5, "min": min(every_pause),
                               "median": statistics.median(every_pause), "max": max(every_pause)}]


def test_the_report_lists_a_series():
    report = ghc_perf("show", write_samples("pauses.json", with_pauses(timed))).stdout
    assert "pause_seconds 2 5 1.000 ms 3.000 ms 9.000 ms" in " ".join(report.split())


def test_the_values_of_a_series_are_never_compared_as_runs():
    write_samples("a.json", with_pauses(timed))
    write_samples("b.json", with_pauses(timed, [[1, 1, 1], [1, 1]]))
    rows = json.loads(ghc_perf("compare", "--all", "--format", "json", "a.json", "b.json").stdout)["rows"]
    assert [(row["metric"], row["runs"]) for row in rows] == [("run//process//wall_seconds", 2)]


def test_a_second_wall_time_in_one_run_is_a_file_that_was_joined_on():
    pools = summary_of(write_samples("joined.json", batch("a", [[[WALL, 1]]], command="x") + [[WALL, 5], [WALL, 7]]))
    assert [(pool["runs"], pool["metrics"][0]["mean"]) for pool in pools] == [(1, 1), (2, 6)]


ALLOCATED = ["T", "run", "rts stats", "bytes allocated"]


def test_a_figure_that_comes_twice_in_an_earlier_run_is_a_series_and_stops_a_gate():
    write_samples("base.json", batch("a", [[[ALLOCATED, 100]]] * 3, command="x"))
    write_samples("new.json", batch("b", [[[ALLOCATED, 100], [ALLOCATED, 200]]] * 3, command="x"))
    [pool] = summary_of("new.json")
    assert len(pool["batches"]) == 1
    assert [(series["runs"], series["count"]) for series in pool["series"]] == [(3, 6)]
    gated = ghc_perf("compare", "--fail-above", "bytes allocated=1", "base.json", "new.json", status=2)
    assert "cannot be judged: in new.json, T has a series of run//rts stats//bytes allocated" in gated.stderr


@pytest.mark.parametrize("plain", [batch("a", [[[ALLOCATED, 100]]], command="x"), [[ALLOCATED, 100]] * 3],
                         ids=["with markers", "without"])
@pytest.mark.parametrize("files", [("plain.json", "joined.json"), ("joined.json", "plain.json")], ids=["new", "base"])
def test_figures_that_were_joined_on_do_not_pass_a_gate_as_an_added_or_removed_benchmark(plain, files):
    write_samples("plain.json", plain)
    write_samples("joined.json", batch("b", [[[ALLOCATED, 100], [ALLOCATED, 100]]], command="x"))
    message = error_of("compare", "--fail-above", "bytes allocated=1", *files)
    assert "in joined.json, a figure of T comes twice in one run" in message


@pytest.mark.parametrize("label", [ALLOCATED, ["T", "run", "latency"]])
def test_joined_files_that_each_have_a_first_run_keep_their_runs(label):
    rows = [row for value in (1, 2, 3, 6) for row in ([["T", "meta", "run"], 1], [label, value])]
    [pool] = summary_of(write_samples("joined.json", rows))
    assert pool["runs"] == 4
    assert pool["metrics"][0]["mean"] == 3


LATENCY = "run//latency"


def latencies(name, batch_id, runs):
    """The TSV of another tool's figure. Each of RUNS is a list of its values."""
    rows = [f"{name}//meta//batch//{batch_id}\t1\n"]
    for number, values in enumerate(runs, start=1):
        rows += [f"{name}//meta//run\t{number}\n", *(f"{name}//{LATENCY}\t{value}\n" for value in values)]
    return "".join(rows)


STEADY = [[100], [101], [100], [101], [100]]
DOUBLED_AND_REPEATED = [[200], [201], [200], [201], [200, 201]]


@pytest.mark.parametrize("new_t", [latencies("t", "b", DOUBLED_AND_REPEATED),
                                   latencies("t", "b", STEADY) + latencies("t", "c", DOUBLED_AND_REPEATED)])
@pytest.mark.parametrize("base_t", [STEADY, [*STEADY, [100, 101]]])
def test_no_gate_passes_on_a_figure_that_has_become_a_series(base_t, new_t):
    Path("base.tsv").write_text(latencies("s", "a", STEADY) + latencies("t", "a", base_t))
    Path("new.tsv").write_text(latencies("s", "b", STEADY) + new_t)
    gated = ghc_perf("compare", "--fail-above", "latency=5", "base.tsv", "new.tsv", status=2)
    assert f"in new.tsv, t has a series of {LATENCY}" in gated.stderr
    plain = ghc_perf("compare", "base.tsv", "new.tsv")
    assert "new.tsv has 1 series, whose values are not runs and are not compared" in plain.stderr
    assert f"such as {LATENCY} of t" in plain.stderr


@pytest.mark.parametrize("name", ["pause_seconds", "series//*", "series*", "pause*"])
def test_a_timed_series_stops_only_a_gate_that_names_it(name):
    write_samples("a.json", with_pauses(timed))
    Path("b.json").write_text(Path("a.json").read_text().replace('"a"', '"b"'))
    assert "series" not in ghc_perf("compare", "--all", "--fail-above", "*=5", "a.json", "b.json").stderr
    named = ghc_perf("compare", "--fail-above", f"{name}=5", "a.json", "b.json", status=2)
    assert "T has a series of series//pause_seconds" in named.stderr
    assert "such as series//pause_seconds of T" in ghc_perf("compare", "-m", name, "a.json", "b.json").stderr


def test_batches_that_differ_only_in_a_series_are_not_copies():
    both = with_pauses(timed) + with_pauses(timed, [[1, 1, 1], [1, 1]])
    [pool] = summary_of(write_samples("both.json", both))
    assert pool["series"][0]["count"] == 10


def test_sorting_does_not_turn_a_figure_into_a_series():
    Path("sorted.tsv").write_text("".join(sorted(latencies("t", "a", STEADY).splitlines(keepends=True))))
    assert "as if the table had been sorted" in error_of("show", "sorted.tsv")


@pytest.mark.parametrize("extension, reverse", [("json", False), ("json", True), ("tsv", True)])
def test_other_sorted_files_are_read_with_a_warning(extension, reverse):
    samples = batch("a", [[[WALL, 1]], [[WALL, 2]]], command="x") + batch("b", [[[WALL, 9]], [[WALL, 8]]], command="y")
    write_samples("sorted.json", sorted(samples, reverse=reverse))
    ghc_perf("convert", "sorted.json", "-o", f"saved.{extension}")
    assert "as if the table had been sorted" in ghc_perf("show", f"saved.{extension}").stderr


@pytest.mark.parametrize("one, other", [("\u00ea\u0301", "e\u0302\u0301"), ("a\u00a0b", "a\u202fb")])
def test_two_spellings_are_told_of_though_neither_is_the_normal_one(one, other):
    path = write_samples("names.json", [[[name, *WALL[1:]], 1] for name in (one, other)])
    assert "which makes two names" in ghc_perf("show", path).stderr
