"""The files of criterion and tasty-bench, and verdicts on means that come with a spread."""
import csv
import json
import math
from pathlib import Path

import pytest
from scipy import stats

from support.tool import DATA, error_of, ghc_perf, imported, summary_of, warnings_in

FILES = DATA / "harnesses"
WALL = "run//process//wall_seconds"
CPU = "run//process//cpu_seconds"
ALLOCATED = "run//rts stats//bytes allocated"
CRITERION_HEADER = "Name,Mean,MeanLB,MeanUB,Stddev,StddevLB,StddevUB\n"
SEMICOLON_HEADER = CRITERION_HEADER.replace(",", ";")
TASTY_HEADER = "Name,Mean (ps),2*Stdev (ps),Allocated,Copied,Peak Memory\n"


def figures_of(*paths):
    return {each["benchmark"]: {figure["metric"]: figure for figure in each["metrics"]} for each in summary_of(*paths)}


def write(path, text):
    Path(path).write_text(text)
    return path


def tasty(path, picoseconds, deviation, allocated=1000):
    return write(path, f"{TASTY_HEADER}All.a,{picoseconds},{2 * deviation},{allocated},0,2097152\n")


def criterion_json(path, samples):
    """SAMPLES are (iterations, seconds, bytes)."""
    report = {"reportName": "a", "reportKeys": ["time", "iters", "allocated"],
              "reportMeasured": [[seconds, iterations, allocated] for iterations, seconds, allocated in samples]}
    return write(path, json.dumps(["criterion", "1.6.3.0", [report]]))


def rows_of(*arguments):
    report = json.loads(ghc_perf("compare", "--format", "json", *arguments).stdout)
    return {row["metric"]: row for row in report["rows"]}


def test_tasty_bench_gives_cpu_times_in_seconds_and_keeps_commas_in_names():
    figures = figures_of(FILES / "tasty-bench.csv")
    assert list(figures) == ["All.parse.small", "All.parse.nested, deep", "All.eval.fib(27)"]
    assert list(figures["All.eval.fib(27)"]) == [CPU]
    assert figures["All.eval.fib(27)"][CPU]["mean"] == pytest.approx(0.3292854)
    assert figures["All.eval.fib(27)"][CPU]["stddev"] == pytest.approx(0.019244942654 / 2)
    assert "329.3 ms" in ghc_perf("show", FILES / "tasty-bench.csv").stdout


def test_the_samples_of_criterions_json_give_the_mean_and_deviation_of_its_csv():
    from_json, from_csv = figures_of(FILES / "criterion.json"), figures_of(FILES / "criterion.csv")
    rows = list(csv.DictReader((FILES / "criterion.csv").open()))
    assert len(rows) == 3
    for row in rows:
        for figures in from_json, from_csv:
            assert figures[row["Name"]][WALL]["mean"] == pytest.approx(float(row["Mean"]), rel=1e-9, abs=0)
            assert figures[row["Name"]][WALL]["stddev"] == pytest.approx(float(row["Stddev"]), rel=1e-6, abs=0)


def test_every_sample_of_criterion_is_kept():
    reports = json.loads((FILES / "criterion.json").read_text())[2]
    for report, summary in zip(reports, summary_of(FILES / "criterion.json"), strict=True):
        assert summary["runs"] + summary["series"][0]["count"] == len(report["reportMeasured"])


def test_both_harnesses_agree_on_the_allocation_of_the_same_code():
    of_criterion, of_tasty = figures_of(FILES / "criterion.json"), figures_of(FILES / "tasty-bench-memory.csv")
    assert len(of_criterion) == 3
    for name, figures in of_criterion.items():
        other = of_tasty["All." + name.replace("/", ".")]
        assert figures[ALLOCATED]["mean"] == pytest.approx(other[ALLOCATED]["mean"], rel=1e-4)


def test_criterions_own_allocation_is_not_charged_to_a_slow_benchmark():
    # These are real: 2,192 bytes for each sample, 48 for each iteration, and at times a block more.
    criterion_json("slow.json", [(1, 0.05, 6320), (2, 0.1, 2288), (3, 0.15, 2336), (4, 0.2, 6128)])
    assert figures_of("slow.json")["a"][ALLOCATED]["mean"] == 48


def test_allocation_that_was_not_measured_is_absent():
    criterion_json("plain.json", [(1, 0.05, None), (2, 0.1, None)])
    assert list(figures_of("plain.json")["a"]) == [WALL]


def test_the_bare_list_of_criterions_template_is_read():
    write("bare.json", json.dumps(json.loads((FILES / "criterion.json").read_text())[2]))
    assert figures_of("bare.json") == figures_of(FILES / "criterion.json")


@pytest.mark.parametrize("new, deviation, verdict", [(1300, 20, "regressed"), (1300, 200, "inconclusive"),
                                                     (700, 20, "improved"), (1000, 2, "unchanged")])
def test_a_summarys_own_spread_decides_the_verdict(new, deviation, verdict):
    row = rows_of(tasty("base.csv", 1000, deviation), tasty("new.csv", new, deviation))[CPU]
    assert row["verdict"] == verdict
    first, second = (deviation / 1000) ** 2, (deviation / new) ** 2
    freedom = (first + second) ** 2 / (first ** 2 / 30 + second ** 2 / 30)
    margin = stats.t.ppf(0.975, freedom) * math.sqrt(first + second)
    assert row["high"] == pytest.approx(new / 1000 * math.exp(margin) - 1)


def test_a_gate_judges_summaries_and_stops_at_a_gross_change_that_it_cannot_confirm():
    base = tasty("base.csv", 1000, 20)
    gate = ("compare", "--fail-above", "cpu_seconds=5", base)
    ghc_perf(*gate, tasty("same.csv", 1010, 20))
    ghc_perf(*gate, tasty("slower.csv", 1300, 20), status=1)
    assert "vary too much" in ghc_perf(*gate, tasty("wild.csv", 3000, 3000), status=2).stderr
    assert "one run says nothing" in ghc_perf(*gate, tasty("once.csv", 1300, 0), status=2).stderr


def test_more_samples_of_one_process_do_not_make_a_small_difference_significant():
    def samples(mean):
        return [(10 ** 6 + i, (10 ** 6 + i) * mean * (1.05 if i % 2 else 0.95), None) for i in range(400)]
    base = criterion_json("base.json", samples(1e-7))
    assert rows_of(base, criterion_json("near.json", samples(1.04e-7)))[WALL]["verdict"] == "inconclusive"
    assert rows_of(base, criterion_json("far.json", samples(1.5e-7)))[WALL]["verdict"] == "regressed"
    assert "within one process" in ghc_perf("compare", base, "far.json").stderr


@pytest.mark.parametrize("picoseconds, base, new, verdict", [
    (4000, 47, 48, "unchanged"), (4000, 0, 1, "unchanged"), (4000, 48, 64, "regressed"), (4000, 0, 16, "regressed"),
    (23 * 10 ** 9, 9800, 19542, "unchanged"), (23 * 10 ** 9, 1370, 202900, "regressed")])
def test_allocation_counts_only_beyond_what_the_harness_itself_adds(picoseconds, base, new, verdict):
    files = tasty("base.csv", picoseconds, 100, base), tasty("new.csv", picoseconds, 100, new)
    assert rows_of(*files)[ALLOCATED]["verdict"] == verdict
    ghc_perf("compare", "--fail-above", "bytes allocated=1", *files, status=int(verdict == "regressed"))


def test_the_allowance_of_a_slow_base_hides_no_rise_in_a_fast_benchmark():
    files = tasty("base.csv", 3 * 10 ** 10, 10, 10000), tasty("new.csv", 10 ** 6, 10, 20000)
    assert rows_of(*files)[ALLOCATED]["verdict"] == "regressed"


def test_a_small_change_in_tasty_benchs_allocation_comes_with_a_word_on_old_releases():
    files = tasty("base.csv", 172 * 10 ** 6, 100, 685721), tasty("new.csv", 172 * 10 ** 6, 100, 686934)
    assert "before release 0.4.1" in ghc_perf("compare", *files).stderr


def test_a_benchmark_that_a_file_lacks_may_have_timed_out():
    write("base.csv", TASTY_HEADER + "All.a,5,1,1,1,1\nAll.slow,5,1,1,1,1\n")
    gate = ("compare", "--fail-above", "cpu_seconds=50", "base.csv", tasty("new.csv", 5, 1))
    assert "lacks All.slow, which may have failed" in ghc_perf(*gate, status=2).stderr
    ghc_perf(*gate, "--allow-partial")


def test_lone_benchmarks_of_different_names_are_not_compared():
    write("other.csv", TASTY_HEADER + "All.c,5,1,1,1,1\n")
    assert "nothing was compared" in ghc_perf("compare", tasty("base.csv", 5, 1), "other.csv").stderr


def test_a_name_may_hold_a_line_break():
    assert list(figures_of(write("lines.csv", TASTY_HEADER + '"two\nlines",5,1,1,1,1\nb,5,1,1,1,1\n'))) == \
        ["two\nlines", "b"]


def test_explain_sends_the_user_to_the_program():
    assert "--iters" in error_of("explain", "--name", "total", FILES / "criterion.json")


def test_of_the_runs_that_criterion_added_to_one_file_only_the_last_counts():
    first = CRITERION_HEADER + "a,1.0,1,1,0.01,0,0\n,1.0,1,1,0.01,0,0\n"
    write("twice.csv", first + first.replace("1.0", "2.0"))
    assert {name: each[WALL]["mean"] for name, each in figures_of("twice.csv").items()} == {"a": 2, "(no name)": 2}
    assert "lacks 'a'" in error_of("show", write("some.csv", first + CRITERION_HEADER + ",2.0,2,2,0.01,0,0\n"))
    assert "twice.csv:4: criterion adds to a file" in warnings_in(ghc_perf("show", "twice.csv").stderr)[0]
    write("others.csv", first + CRITERION_HEADER + "c,2.0,2,2,0.01,0,0\n")
    assert list(figures_of("others.csv")) == ["a", "(no name)", "c"]


def test_a_run_of_criterion_that_added_only_its_header_is_not_taken_for_the_one_before():
    first = CRITERION_HEADER + "a,1.0,1,1,0.01,0,0\n"
    files = write("base.csv", first), write("new.csv", first + CRITERION_HEADER)
    assert "lacks 'a'" in error_of("compare", "--fail-above", "wall_seconds=5", *files)


@pytest.mark.parametrize("saved", [
    SEMICOLON_HEADER + "a;0,0015;1;1;0,0001;0;0\n",
    CRITERION_HEADER + 'a,"0,0015",1,1,"0,0001",0,0\n',
], ids=["semicolons", "quotes"])
def test_criterion_may_add_to_a_file_that_a_spreadsheet_saved_with_decimal_commas(saved):
    write("mixed.csv", saved + CRITERION_HEADER + "a,3.125,1,1,0.01,0,0\n")
    assert figures_of("mixed.csv")["a"][WALL]["mean"] == 3.125


ADDED_BY_CRITERION = CRITERION_HEADER + "b,1.5234e-3,1.51e-3,1.54e-3,4.1e-5,3.1e-5,5.9e-5\n"


@pytest.mark.parametrize("text, seconds", [
    (SEMICOLON_HEADER + "a;1,5;1;1;0,01;0;0\n" + SEMICOLON_HEADER + "a;1,234;1;1;0,012;0;0\n", 1.234),
    (CRITERION_HEADER + 'a,"0,912",1,1,"0,012",0,0\n' + CRITERION_HEADER + 'a,"1,125",1,1,"0,012",0,0\n', 1.125),
    (CRITERION_HEADER + 'a,"3,125",1,1,"0,012",0,0\n' + ADDED_BY_CRITERION, 3.125),
    (CRITERION_HEADER + "a,3.125,1,1,1.2e-2,0,0\n" + CRITERION_HEADER + 'b,"0,0015",1,1,"0,0001",0,0\n', 3.125),
    (CRITERION_HEADER + '"1.5","3,125",1,1,"1,012",0,0\na,"1,250",1,1,"0,5",0,0\n', 1.25),
], ids=["semicolons", "quotes", "points below", "commas below", "a name is no figure"])
def test_any_figure_of_a_table_settles_its_decimal_mark(text, seconds):
    assert figures_of(write("saved.csv", text))["a"][WALL]["mean"] == seconds


@pytest.mark.parametrize("text, cell", [
    (CRITERION_HEADER + 'a,"12,345","11,900","12,800","1,234","1,100","1,500"\n' + ADDED_BY_CRITERION, "12,345"),
    (TASTY_HEADER + "a,1.523.456,41.234,8.000,12,1\n" + TASTY_HEADER + "b,523.456,1.234,8.000,12,1\n", "523.456"),
    (TASTY_HEADER + "a,523.456,1.234,8.000,12,1\n", "523.456"),
], ids=["criterion added a table", "joined files", "tasty-bench"])
def test_a_table_that_does_not_show_its_decimal_mark_is_refused(text, cell):
    assert f"'{cell}' could be a fraction or thousands" in error_of("show", write("saved.csv", text))


@pytest.mark.parametrize("row", ["a,523.456,1.234,1.008.000,12,1", 'a,"523,456","1,234","1,008,000",12,1'])
def test_tasty_benchs_digits_may_be_in_groups(row):
    figures = figures_of(write("saved.csv", TASTY_HEADER + row + "\n"))["a"]
    assert figures[CPU]["mean"] == pytest.approx(523456e-12)
    assert figures[ALLOCATED]["mean"] == 1008000


@pytest.mark.parametrize("mean", ["1,52E+13", "12.345.678.901.234.500", "1,52E+07"])
def test_a_mean_whose_point_a_spreadsheet_took_for_a_group_mark_is_refused(mean):
    saved = write("saved.csv", f"{SEMICOLON_HEADER}a;{mean};1;1;4,10E+05;0;0\n")
    assert "dropped its decimal point" in error_of("show", saved)


def runs_of(path, *picoseconds, deviation):
    ghc_perf("convert", "-o", path, *(tasty(f"{path}{i}.csv", each, deviation) for i, each in enumerate(picoseconds)))
    return path


def test_three_runs_a_side_are_tested_by_themselves_unless_they_are_equal():
    base, new = (1000, 970, 1030), (1400, 1360, 1440)
    row = rows_of(runs_of("base.json", *base, deviation=20), runs_of("new.json", *new, deviation=20))[CPU]
    logarithms = [[math.log(each) for each in side] for side in (base, new)]
    assert row["p"] == pytest.approx(stats.ttest_ind(*logarithms, equal_var=False).pvalue)
    equal = runs_of("base.json", *[1000] * 3, deviation=200), runs_of("new.json", *[1060] * 3, deviation=200)
    assert rows_of(*equal)[CPU]["verdict"] == "inconclusive"


@pytest.mark.parametrize("base, new, status", [
    ((1000, 1080), (1500,), 2), ((1000, 1080), (1300,), 0),
    ((1000, 1010, 1020), (1150, 1400, 1700), 2), ((1000, 1010, 1020), (1120, 1400, 1700), 0),
])
def test_a_gap_that_the_runs_cannot_confirm_stops_a_gate_the_sooner_the_more_runs_there_are(base, new, status):
    files = runs_of("base.json", *base, deviation=10), runs_of("new.json", *new, deviation=10)
    said = ghc_perf("compare", "--fail-above", "cpu_seconds=5", *files, status=status).stderr
    assert ("vary too much" if status else "may be noise") in said


def test_the_samples_of_one_process_do_not_narrow_that_gap():
    def report(path, seconds):
        return criterion_json(path, [(1, seconds * (1.08 if sample % 2 else 0.92), None) for sample in range(30)])

    passed = ghc_perf("compare", "--fail-above", "wall_seconds=5", report("base.json", 1), report("new.json", 1.25))
    assert "may be noise" in passed.stderr


def test_a_rise_from_nothing_in_every_run_passes_no_gate():
    header = "Name,Mean (ps),2*Stdev (ps),Allocated,Copied\n"
    for side, copied in ("base", [0, 0, 0]), ("new", [100, 200, 400]):
        runs = [write(f"{side}{run}.csv", header + f"All.a,{10**6 + run},50000,100,{each}\n")
                for run, each in enumerate(copied)]
        ghc_perf("convert", *runs, "-o", f"{side}.json")
    stopped = ghc_perf("compare", "--fail-above", "copied_bytes=5", "base.json", "new.json", status=2)
    assert "from 0 to" in stopped.stderr


def test_a_lone_run_may_vary_as_much_as_the_other_sides_runs_do():
    many = runs_of("many.json", 940, 970, 1000, 1030, 1060, 950, 1050, 1000, deviation=5)
    assert rows_of(tasty("one.csv", 940, 5), many)[CPU]["verdict"] == "inconclusive"


def test_merged_files_of_different_programs_pass_no_gate():
    for side, allocated in ("base", 1000), ("new", 9000):
        ghc_perf("convert", tasty("a.csv", 5, 1, allocated), tasty("b.csv", 5, 1, 50000), "-o", f"{side}.json")
    done = ghc_perf("compare", "--fail-above", "bytes allocated=1", "base.json", "new.json", status=2)
    assert "as if they were of different programs" in done.stderr


def test_two_benchmarks_of_one_name_stay_two():
    write("twins.csv", CRITERION_HEADER + "a,1.0,1,1,0.01,0,0\na,2.0,2,2,0.01,0,0\n")
    assert {name: each[WALL]["mean"] for name, each in figures_of("twins.csv").items()} == {"a": 1, "a (2)": 2}


def test_a_table_that_a_spreadsheet_saved_gives_the_same_figures():
    write("sheet.csv", "\ufeffTimings;;\r\n2*Stdev (ps);Name;Mean (ps)\r\n"
                       "1,9244942654E+10;All.eval.fib(27);3,292854E+11\r\n")
    assert figures_of("sheet.csv")["All.eval.fib(27)"] == figures_of(FILES / "tasty-bench.csv")["All.eval.fib(27)"]


@pytest.mark.parametrize("name", ["criterion.json", "criterion.csv", "tasty-bench-memory.csv"])
@pytest.mark.parametrize("encoding", ["json", "tsv", "csv"])
def test_spreads_survive_each_of_our_encodings(name, encoding):
    ghc_perf("convert", FILES / name, "-o", f"ours.{encoding}")
    assert imported(f"ours.{encoding}").warnings == []
    assert figures_of(f"ours.{encoding}") == figures_of(FILES / name)


@pytest.mark.parametrize("text, message", [
    (CRITERION_HEADER, "has no benchmarks"),
    (CRITERION_HEADER + "a,1.0,1,1,0.0", "bad:2: this row has 5 cells"),
    (CRITERION_HEADER + "a,0.00,0,0,0,0,0\n", "as if a spreadsheet had rounded it"),
    (TASTY_HEADER + "a,fast,1,1,1,1\n", "bad:2: Mean (ps)"),
    ((TASTY_HEADER + "a,5,1,1,1,1\n") * 2, "bad:4: 'a' is in two tables"),
    (TASTY_HEADER + "a,-5,1,1,1,1\n", "negative"),
    (TASTY_HEADER + "a,5,1,1,1,1\n" + CRITERION_HEADER, "another harness"),
    ('[ "criterion", "1.5.13.0", [ ', "unfinished if it is stopped"),
    ('["criterion", "1.5.13.0", []]', "has no benchmarks"),
    ('["criterion", "1", [{"reportName": "a", "reportKeys": ["time"], "reportMeasured": [[1]]}]]', "benchmark 1: not"),
])
def test_a_broken_file_is_refused_with_the_cause(text, message):
    assert message in error_of("show", write("bad", text))


def test_a_mean_with_no_spread_is_shown_but_spoils_no_verdict():
    export = {"results": [{"command": "p", "times": [1, 1.0001, 0.9999], "user": 0.5, "system": 0.25}]}
    files = write("a.json", json.dumps(export)), write("b.json", json.dumps(export))
    shown = ghc_perf("show", "a.json").stdout
    assert "750.0 ms" in shown
    assert "only some" not in shown
    assert "Verdict: unchanged" in ghc_perf("compare", *files).stdout
    assert rows_of("-m", "cpu_seconds", *files)[CPU]["verdict"] == "inconclusive"
    assert "only its mean" in ghc_perf("compare", "--fail-above", "cpu_seconds=5", *files, status=2).stderr
