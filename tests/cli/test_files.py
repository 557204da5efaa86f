"""The three encodings, and other tools' files."""
import csv
import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import fake_kernel, haskell
from support.tool import DATA, Results, error_of, ghc_perf, imported, measure, script, summary_of, write_samples

AWKWARD = ["", "/", "//", "a//b", "a/b", "/a", "a/", "%", "%2F", "%41", '"', "\t", "\r\n", "\0", "\x7f", "\udcff",
           "é😀", "\ufeffa", "=1+1", "-x", "@a", "+", " a ", ",", ";", "#", "[", "[[", "%3D", "\\", "benchmark"]
NUMBERS = [0, -1, 2**53 + 1, 2**63 - 1, -2**63, 2**64 - 1, 0.1, 1 / 3, 5e-324, 1.7976931348623157e308, 1e-7, 1.234]


def through(samples, *extensions):
    path = write_samples("0.json", samples)
    for step, extension in enumerate([*extensions, "json"], 1):
        ghc_perf("convert", path, "-o", path := f"{step}.{extension}")
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("extensions", [["json"], ["tsv"], ["csv"], ["csv", "tsv", "json", "csv"]])
def test_every_encoding_is_lossless(extensions):
    dice = random.Random(1)
    samples = [[["".join(dice.choices(AWKWARD, k=dice.randint(1, 2))) for _ in range(dice.randint(1, 4))],
                dice.choice([*NUMBERS, dice.random() * 10 ** dice.randint(-30, 12)])] for _ in range(3000)]
    assert through(samples, *extensions) == samples


@pytest.mark.parametrize("extension", ["tsv", "csv"])
def test_any_name_may_come_first(extension):
    for name in AWKWARD:
        samples = [[[name, "run", "x"], 1.5]]
        assert through(samples, extension) == samples


def test_measured_results_survive_every_encoding():
    measure("-r", "2", "echo", b"\xff", 'a"\n//')
    measure("-a", "-r", "2", "false", status=1)
    samples = json.loads(Path("out.json").read_text())
    assert through(samples, "csv", "tsv") == samples


def test_how_labels_and_numbers_are_spelled():
    write_samples("in.json", [[["a/b", "/c//d/", '5% "x"\n', "é\udcff"], 0.1], [["t", "u"], 189134696.0]])
    assert ghc_perf("convert", "in.json", "--to", "tsv").stdout == (
        "a/b//%2Fc%2F%2Fd%2F//5%25 %22x%22%0A//é%FF\t0.1\nt//u\t189134696\n")


def test_a_percent_that_starts_no_escape_is_itself():
    Path("in.tsv").write_text("100%//top10%bad%41%2//a///b\t1\n")
    assert imported("in.tsv").samples == [(("100%", "top10%bad%41%2", "a", "/b"), 1)]


def test_csv_is_tidy_and_holds_no_formula():
    ghc_perf("-o", "out.csv", "-r", "3", "-n", "=1+1", "true")
    rows = list(csv.DictReader(open("out.csv")))
    assert list(rows[0]) == ["benchmark", "metric", "run", "value", "unit"]
    assert [(row["run"], row["unit"]) for row in rows if row["metric"] == "run//process//wall_seconds"] == [
        ("1", "seconds"), ("2", "seconds"), ("3", "seconds")]
    assert not any(cell[:1] in tuple("=+-@") for row in rows for cell in row.values())


def test_a_sorted_csv_is_refused():
    ghc_perf("-o", "out.csv", "-r", "3", "true")
    header, *rows = Path("out.csv").read_text().splitlines(True)
    Path("out.csv").write_text(header + "".join(sorted(rows)))
    assert "sorted" in error_of("show", "out.csv")


def test_writing_goes_by_extension_and_reading_by_content():
    for name, options, start in [("a.dat", [], "true//"), ("b.JSON", [], "["), ("c.tsv", ["--to", "csv"], "bench")]:
        ghc_perf("-o", name, *options, "true")
        ghc_perf("-a", "-o", name, "true")
        assert Path(name).read_text().startswith(start)
        assert summary_of(name)[0]["runs"] == 2


def test_tsv_keeps_nofib_compares_rules():
    ghc_perf("-o", "out.tsv", "-r", "2", "--perf", "-n", b'odd "name"\xff', "--param", "a=\tb", haskell("Probe"), '"\n',
             env=fake_kernel(reading="100,10,5"))
    text = Path("out.tsv").read_bytes().decode("utf-8")
    assert '"' not in text
    rows = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    assert all(len(row) == 2 and re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", row[1]) for row in rows)
    metrics = {tuple(label.split("//")[1:]) for label, _ in rows}
    shown = [("run", "rts stats", key) for key in
             ("bytes allocated", "mut_cpu_seconds", "GC_cpu_seconds", "GC_wall_seconds", "total_wall_seconds")]
    shown += [("run", "perf", event) for event in ("instructions", "cycles", "cache-misses")] + [("executable size",)]
    for metric in shown:
        assert [other for other in metrics if other[:len(metric)] == metric] == [metric]
    assert not any(metric[-1].startswith("mutator_") for metric in metrics)


def test_aliases_that_nofib_compare_would_confuse_are_pointed_out():
    done = ghc_perf("-o", "out.tsv", "-e", "cycles,cycles:u", "true", env=fake_kernel(reading="1,1,1"))
    assert "nofib-compare cannot tell" in done.stderr


def test_files_of_ghc_perf_py():
    samples = [[["P", "run", "rts", "bytes allocated"], 1000.0], [["P", "run", "rts", "mutator_cpu_seconds"], 0.5],
               [["P", "run", "rts", "max_slop_bytes"], 1.8446744073709441e+19], [["P", "run", "perf", "cycles"], 7.0]]
    Path("old.json").write_text(json.dumps(samples * 2, indent=2))
    with open("old.tsv", "w") as file:
        csv.writer(file, delimiter="\t").writerows(("//".join(label), value) for label, value in samples * 2)
    for path in ("old.json", "old.tsv"):
        results = imported(path)
        assert results.rts() == [1000] * 2
        assert results.rts("mut_cpu_seconds") == [0.5] * 2
        assert results.rts("max_slop_bytes") == []
        assert "max_slop_bytes" in results.context("dropped figure")[0]


def test_nofib_runs_results():
    os.mkdir("out")
    Path("out/run.results.tsv").write_text(
        "spectral/boyer//objects//Main.o//size\t1.2e3\r\nspectral/boyer//run//rts stats//mut_cpu_seconds\t1.0e-2\r\n")
    Path("out/cachegrind.results.tsv").write_text(
        "spectral/boyer//run//cachegrind//Ir\t1.1E+02\r\nspectral/boyer//run//rts stats//mut_cpu_seconds\t0.9\r\n")
    results = imported("out")
    assert results.values("objects", "Main.o", "size") == [1200]
    assert results.values("run", "cachegrind", "Ir") == [110]
    assert len(summary_of("out")) == 2  # times under valgrind are not pooled with real ones


def test_batches_pool_only_when_they_agree():
    measure("-r", "2", "echo", "a")
    measure("-a", "-r", "3", "echo", "a")
    measure("-a", "echo", "b")
    measure("-a", "--param", "n=1", "echo", "a")
    assert [summary["runs"] for summary in summary_of("out.json")] == [5, 1, 1]
    assert "as its command differs" in ghc_perf("show", "out.json").stdout


def test_a_rebuilt_program_is_not_pooled():
    for flags in ([], ["-fno-state-hack", "-O0"]):
        Path("P").unlink(missing_ok=True)
        Path("P").symlink_to(haskell("Probe", *flags))
        measure("-a", "./P")
    assert len(summary_of("out.json")) == 2


def test_merging_never_mixes_runs():
    measure("-r", "2", "-n", "P", "true")
    write_samples("old.json", [[["P", "run", "process", "wall_seconds"], 99]])
    ghc_perf("convert", "out.json", "old.json", "out.json", "-o", "all.json")
    assert [summary["runs"] for summary in summary_of("all.json")] == [2, 1]


CLEAN = ("benchmark,metric,run,value,unit\nné,run//process//wall_seconds,1,1.25,seconds\n"
         "né,run//rts stats//bytes allocated,1,1234567,bytes\n")


@pytest.mark.parametrize("data", [
    CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), CLEAN.encode("utf-16"), CLEAN.replace("\n", "\r").encode(),
    ("My results\n\n" + CLEAN + "\n,,,,\n").encode(), CLEAN.replace(",", ";").replace("1.25", "1,25").encode(),
    CLEAN.replace("1234567", '"1,234,567"').encode(), CLEAN.replace(",", "\t").encode(),
    f"```csv\n{CLEAN}```\n".encode(),
    "Value,Metric,Benchmark\n1.25,run//process//wall_seconds,né\n1234567,run//rts stats//bytes allocated,né".encode(),
    '"né//run//process//wall_seconds"\t1,25\r\n\r\nné//run//rts stats//bytes allocated\t1,234567E+06\t\r\n'.encode(),
])
def test_files_as_spreadsheets_save_them(data):
    Path("file").write_bytes(data)
    assert imported("file").samples == [(("né", "run", "process", "wall_seconds"), 1.25),
                                        (("né", "run", "rts stats", "bytes allocated"), 1234567)]


@pytest.mark.parametrize("text, message", [
    ("", "f is empty"), ("hello\n", "f:1: no results found"), ("\1\0\0", "not text"),
    ("a//b\t1\na//b\tnan\n", "f:2: 'nan' is not a finite number"), ("a//b\t1e999\n", "not a finite number"),
    ("a//b\t1\na//b\t1\t2\n", "f:2: expected a label, a tab and a number, but found 3"),
    ("a//b\t\na//b\t1\n", "f:1: expected a label"), ("a//run//b 1\n", "f:1: expected a label, a tab"),
    ("a//b\t1,234\n", "could be a fraction or thousands"), ('a//b\t1\n"a\t1\n', "f:2: a quote is not closed"),
    ('[[["a"], 1],\n[["a"], NaN]]', "f:2: NaN is not a finite number"), ('[[["a"], 1],\n[["a"', "cut short"),
    ("[[[], 1]]", "expected a string"), ('[[["\\ud800"], 1]]', "broken escape"), ('[[["a"], 1]] []', "more text"),
    ("benchmark,metric,value\na,b,\n", "f:2: '' is not a finite number"),
    ("benchmark,metric,value\na,b,1,5\n", "f:2: more columns"), ("a//meta//format//2\t1\n", "use a newer ghc-perf"),
])
def test_bad_files_are_named_with_line_and_cause(text, message):
    Path("f").write_text(text)
    assert message in error_of("convert", "f", "-o", "out.json")
    assert not Path("out.json").exists()


def test_no_locale_changes_our_output_and_the_program_keeps_its_own():
    os.mkdir("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "locales/de_DE.UTF-8"], check=True)
    german = {"LOCPATH": os.path.abspath("locales"), "LC_ALL": "de_DE.UTF-8"}
    assert measure("-r", "2", "--timeout", "30.5", "printf", "%.1f", "2", env=german).stdout == "2,02,0"
    assert Results("out.json").process("wall_seconds")[0] > 0
    for args in (["convert", "--to", "json"], ["convert", "--to", "tsv"], ["convert", "--to", "csv"],
                 ["show", "--format", "json"], ["show"]):
        assert ghc_perf(*args, "out.json", env=german).stdout == ghc_perf(*args, "out.json", env={"LC_ALL": "C"}).stdout


def test_other_input_or_an_edited_script_is_not_pooled():
    for text, command in [("a", "cat"), ("ab", "cat"), ("ab", "cat -n")]:
        Path("in").write_text(text)
        with open("in") as file:
            measure("-a", script("p", command), stdin=file)
    assert len(summary_of("out.json")) == 3


def test_json_that_quotes_a_label_is_still_json():
    command = measure("true", "T//run//process//x").context("command")
    assert imported("out.json").context("command") == command


def test_only_the_value_column_tells_the_decimal_mark_and_a_wrong_unit_is_refused():
    Path("a.csv").write_text("benchmark;metric;value;ghc\na;run//process//wall_seconds;1,234;9.6\n")
    assert "a.csv:2: '1,234' could be a fraction or thousands" in error_of("show", "a.csv")
    Path("a.csv").write_text("value;benchmark;metric;unit\n1,5;a;run//process//wall_seconds;s\n")
    assert imported("a.csv").process("wall_seconds") == [1.5]
    Path("a.csv").write_text(Path("a.csv").read_text() + "150;a;run//process//wall_seconds;ms\n")
    assert "a.csv:3: run//process//wall_seconds is in seconds, and not in 'ms'" in error_of("show", "a.csv")


@pytest.mark.parametrize("text, message", [
    ("benchmark,metric,run,value\np,run//perf//cycles,1,100\np,run//perf//cycles,2,1000\n"
     "p,run//perf//instructions,2,1000\n", ":4: this is run 2, where an earlier metric has run 1"),
    ("benchmark,metric,value,unit\np,run//user//t,1500,ms\np,run//user//t,1.5,s\n", ":3: run//user//t is in 's' here"),
    ("p//executable size 123\np//size//a\t5\n", ":1: expected a label, a tab and a number"),
    ("5,min,task-clock,100,100.00,,\n", ":1: task-clock is in 'min'")])
def test_rows_that_would_be_misread_are_refused(text, message):
    Path("file").write_text(text)
    assert message in error_of("show", "file")


def two_batches():
    for name, time in (("1.tsv", "0.01"), ("2.tsv", "0.02")):
        ghc_perf("-r", "2", "-n", "b", "-o", name, "sleep", time)
    return [Path(name).read_text() for name in ("1.tsv", "2.tsv")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_joined_files_keep_their_batches_whatever_their_marks(encoding):
    Path("joined").write_bytes(b"".join(text.encode(encoding) for text in two_batches()))
    assert imported("joined").samples == imported("1.tsv").samples + imported("2.tsv").samples


def test_sorted_tables_are_refused():
    lines = "".join(two_batches()).splitlines(keepends=True)
    Path("sorted").write_text("".join(sorted(lines)))
    assert "had been sorted" in error_of("show", "sorted")
    Path("sorted").write_text("".join(f"b//{row}\n" for row in (
        "meta//run\t1", "run//process//major_faults\t1", "meta//run\t2", *["run//process//minor_faults\t9"] * 2)))
    assert "sorted:5: this figure comes twice" in ghc_perf("show", "sorted").stderr
    Path("sorted").write_text("benchmark,metric,run,value\nb,meta//run,1.0,1\nb,meta//run,2.0,2\nb,size//a,1.0,5\n")
    assert "sorted:4: " in error_of("show", "sorted")


@pytest.mark.parametrize("extension", ["tsv", "csv"])
@pytest.mark.parametrize("label", [["run", "rts stats", "bytes allocated"], ["pause"], ["series", "pause", "0.5"]])
@pytest.mark.parametrize("sorted_rows", [False, True])
def test_a_repeat_shows_sorting_only_after_an_empty_round(extension, label, sorted_rows):
    rounds = [[["b", "meta", "run"], number] for number in ([1, 2] if sorted_rows else [1])]
    write_samples("in.json", rounds + [[["b", *label], value] for value in (5, 6)])
    path = f"table.{extension}"
    ghc_perf("convert", "in.json", "-o", path)
    done = ghc_perf("convert", path, "-o", "out.json", status=2 if sorted_rows else 0)
    assert ("had been sorted" in done.stderr) == sorted_rows


@pytest.mark.parametrize("text, status, message", [
    (b"b//meta//run\t1\nb//size//a\t609", 0, "file:2: this line has no end"),
    (b"Results\t2024\nb//size//a\t5\n", 0, "file:1: this row is read as a figure"),
    (b"benchmark,metric,run,value\nb,size//a,1,5\nAverage,,,5\n", 0, "file:3: this row is read as a figure"),
    (b"a\t5\nTOTAL\t5\n", 0, "file:2: this row is read as a figure"),
    (b"caf\xe9//size//a\t5\n", 0, "file:1: this name is not UTF-8"),
    (b"b//Run//Process//wall_seconds\t5\n", 2, "another letter case"),
    (b"b//META//RUN\t5\n", 2, "another letter case"),
    (b"benchmark,metric,run,value,unit\nb,run//user//n,1,12,345\n", 2, "file:2: the unit is '345'"),
    (b"benchmark,metric,run,value,unit\nb,run//perf//cycles,1,12,millions\n", 2, "not in 'millions'"),
])
def test_no_row_is_misread_in_silence(text, status, message):
    Path("file").write_bytes(text)
    assert message in ghc_perf("show", "file", status=status).stderr


@pytest.mark.parametrize("name, odd", [("größe", "gro\u0308ße"), ("a b", "a\u00a0b"), ("ガ", "カ\u3099")])
def test_names_that_only_look_alike_are_pointed_out(name, odd):
    for path, names in {"plain": [name, "x"], "odd": [odd, "x"], "both": [name, odd], "other": [odd, "gruß"]}.items():
        Path(path).write_text("".join(f"{each}//size//a\t5\n" for each in names))
    assert f"both:2: '{odd}' is written with" in ghc_perf("show", "both").stderr
    assert f"odd:1: '{odd}'" in ghc_perf("show", "plain", "odd").stderr
    assert f"a file before plain: '{odd}'" in ghc_perf("show", "odd", "plain").stderr
    for files in (["plain", "odd"], ["odd", "plain"]):
        assert f"odd: '{odd}'" in ghc_perf("compare", *files).stderr
    assert "two names" not in ghc_perf("show", "odd", "other").stderr


def test_a_lookalike_is_found_among_any_number_of_names_and_other_letters_are_none():
    others = "".join(f"{number}o\u0308//size//a\t5\n" for number in range(100))
    Path("file").write_text(others + "7ü//size//a\t5\n")
    assert "two names" not in ghc_perf("show", "file").stderr
    Path("file").write_text(others + "99ö//size//a\t5\n")
    assert "file:100: '99o\u0308' is written with" in ghc_perf("show", "file").stderr


@pytest.mark.parametrize("value", ["500.00,msec", "500.00,", "500000000,ns", "500000000,"])
def test_perf_stats_clock_is_read_in_any_of_its_units(value):
    Path("file").write_text(f"{value},task-clock,100,100.00,,\n")
    [entry] = summary_of("file")
    assert [(figure["mean"], figure["unit"]) for figure in entry["metrics"]] == [(500, "milliseconds")]


def test_a_metric_that_lnt_would_take_for_a_status_comes_back():
    write_samples("a.json", [[["p", "run", "user", "exit_status"], 3]])
    ghc_perf("convert", "a.json", "--to", "lnt", "--suite", "s", "--order", "1", "--machine", "m", "-o", "lnt.json")
    assert [figure["mean"] for figure in summary_of("lnt.json")[0]["metrics"]] == [3]


def test_a_flame_graph_replaces_only_a_page():
    for name in ("a.json", "b.json"):
        write_samples(name, [[["p", "profile", "stack", "main"], 1]])
    assert "not a page of ours" in error_of("show", "--flamegraph", "a.json", "b.json")
    assert "not a page of ours" in error_of("profile", "--flamegraph", "a.json", "true")
    for _ in range(2):
        ghc_perf("show", "--flamegraph", "page.html", "a.json")


def test_separate_reports_that_read_alike_are_separate_runs():
    for folder in "ab":
        os.mkdir(folder)
        Path(folder, "rts.txt").write_bytes((DATA / "rts/8.4.3-ticket-15418-plain.human.txt").read_bytes())
    assert sum(entry["runs"] for entry in summary_of("a/rts.txt", "b/rts.txt")) == 2


def test_a_label_like_a_line_of_perf_stat_is_a_label():
    Path("file").write_text("1,,cycles,5,58.00,//size//a\t7\n")
    assert [entry["benchmark"] for entry in summary_of("file")] == ["1,,cycles,5,58.00,"]


def test_a_title_may_hold_slashes_and_a_date():
    Path("file").write_text("Results of a//b on 2026-12-25\np//size//a\t5\n")
    assert [entry["benchmark"] for entry in summary_of("file")] == ["p"]
