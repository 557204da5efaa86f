"""The files of perf stat and hyperfine, files of several commands, and those that are known but not read."""
import gzip
import json
import lzma
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.machine import need_event
from support.tool import BINARY, DATA, error_of, ghc_perf, imported, summary_of

FILES = DATA / "imports"
TITLE = " Performance counter stats for '{}'{}:\n\n"


def written(text, name="file"):
    Path(name).write_text(text)
    return name


def figures(results):
    return [(label[1:], value) for label, value in results.samples if label[1] == "run"]


def verdicts(*args):
    rows = json.loads(ghc_perf("compare", "--format", "json", *args).stdout)["rows"]
    return {row["metric"].split("//")[-1]: row["verdict"] for row in rows}


def test_perfs_default_output():
    results = imported(FILES / "perf-stat-human.txt")
    assert results.perf("instructions") == [446573548830]
    assert results.perf("task-clock") == [74973.3]
    assert len(results.names("run", "perf")) == 10
    assert results.process("wall_seconds") == [75.094121462]
    assert results.process("cpu_seconds") == [74.966455]
    assert results.context("command") == ["./Main 1000000"]


def test_perfs_json():
    results = imported(FILES / "perf-stat-j.txt")
    assert figures(results) == [(("run", "perf", "cpu_core/branch-misses/"), 6326)]
    assert results.context("unavailable") == ["cpu_atom/branch-misses/: <not counted>"]


def test_topdown_rows_are_no_counters():
    assert len(figures(imported(FILES / "perf-stat-x-hybrid.txt"))) == 12
    results = imported(written(TITLE.format("a", "") + """
         9,222,630      cpu_core/instructions/    #    1.07  insn per cycle
             TopdownL1 (cpu_core)                 #     30.6 %  tma_backend_bound
                                                  #      7.8 %  tma_bad_speculation      (50.00%)
"""))
    assert figures(results) == [(("run", "perf", "cpu_core/instructions/"), 9222630)]


def test_a_fifth_of_a_percent_of_pinned_instructions_trips_a_gate():
    files = [FILES / f"perf-stat-x-pinned-{side}.txt" for side in ("base", "new")]
    assert imported(files[0]).rounds == [1, 2, 3]
    report = ghc_perf("compare", *files, "--fail-above", "instructions=0.1", status=1).stdout
    assert re.search(r"\+0.21% .* regressed", report)


def test_the_real_perfs_intervals_are_added_up():
    need_event("page-faults:u")
    # perf prints no interval if the program ends at once, so this one waits to see two.
    program = ["sh", "-c", "until [ $(grep -c ',,page-faults' p) -ge 2 ]; do sleep 0.01; done"]
    subprocess.run(["perf", "stat", "-I", "20", "-x,", "-o", "p", "-e", "page-faults:u", *program], check=True)
    counts = re.findall(r"(\d+),,page-faults", Path("p").read_text())
    assert imported("p").faults() == [sum(map(int, counts))]


@pytest.mark.parametrize("flags", [[], ["-j"], ["-r", "2"]], ids=" ".join)
def test_the_real_perfs_count_is_read(flags):
    need_event("page-faults:u")
    subprocess.run(["perf", "stat", *flags, "--no-big-num", "-o", "p", "-e", "page-faults:u", "true"], check=True)
    [count] = re.findall(r'(\d+)(?:\.0+", "unit" : "", "event" : "| +)page-faults', Path("p").read_text())
    assert imported("p").perf("page-faults:u") == [int(count)]


@pytest.mark.parametrize("text", [
    *(TITLE.format("a", "") + f"  {clock} msec task-clock\n  {count}      cycles\n" for clock, count in [
        ("1234.50", "12345678"), ("1.234,50", "12.345.678"), ("1\u202f234,50", "12\u202f345\u202f678"),
        ("1 234,50", "12 345 678"), ("1’234.50", "12’345’678"), ("1,234.50", "1,23,45,678")]),
    "1234.500000  task-clock (msec)  #  0.9 CPUs utilized\n12,345,678 cycles  #  3.1 GHz\n",
    "1,234,500,000  task-clock  #  0.9 CPUs utilized\n12,345,678  cycles  #  \x1b[31m3.1\x1b[m GHz\n",
    "1234,50;msec;task-clock;5;100,00;;\n12345678;;cycles;5;100,00;;\n",
    "1234,50,msec,task-clock,5,100,00,,\n12345678,,cycles,5,100,00,,\n",
    '"1234.50","msec","task-clock","5","100.00"\n"12345678","","cycles","5","100"\n',
    '{"counter-value" : "1234,500000", "unit" : "msec", "event" : "task-clock", "pcnt-running" : 100,00, "a" : 0}\n'
    '{\n  "counter-value": "12345678.000000",\n  "unit": "",\n  "event": "cycles",\n  "pcnt-running": 100\n}\n',
    "CPU0 1,000.00 msec task-clock # 1.0 CPUs\nCPU1 234.50 msec task-clock # 0.2 CPUs\n"
    "CPU0 12,000,000 cycles # 3.1 GHz\nCPU1 345,678 cycles # 3.1 GHz\n",
    "Main-41 1,000.00 msec task-clock # 1.0 CPUs\nIO manager-42 234.50 msec task-clock # 0.2 CPUs\n"
    "Main-41 12,000,000 cycles # 3.1 GHz\nIO manager-42 345,678 cycles # 3.1 GHz\n",
    "  12   apples\n" + TITLE.format("a", "") + "  1234.50 msec task-clock\n  12345678      cycles\n",
    "S0-D0-C0,2,1000.00,msec,task-clock,5,100.00\nS0-D0-C0,2,12000000,,cycles,5,100.00\n"
    "S0-D0-C1,2,234.50,msec,task-clock,5,100.00\nS0-D0-C1,2,345678,,cycles,5,100.00\n",
    "1.000000001 1,000.00 msec task-clock\n1.000000001 12,000,000  cycles\n2.000000001 <not counted>  cycles\n"
    "3.000000001 234.50 msec task-clock\n3.000000001 345,678  cycles\n",
    "1.000000001,1234.49,msec,task-clock,5,100.00\n1.000000001,12345678,,cycles,5,100.00\n"
    "summary,1234.50,msec,task-clock,5,100.00\nsummary,12345678,,cycles,5,100.00\n",
])
def test_every_layout_and_locale_of_perf_gives_the_same_run(text):
    results = imported(written(text))
    assert figures(results) == [(("run", "perf", "task-clock"), 1234.5), (("run", "perf", "cycles"), 12345678)]
    assert results.context("unavailable") == []


def test_the_notes_of_a_count_may_end_the_line_below_it():
    results = imported(written(TITLE.format("a", " (4 runs)") + """
             1,000      instructions      #    1.47  insn per cycle
                                          #    0.07  stalled cycles per insn  ( +-  1.00% )  (75.00%)
               500      cycles                                                                [50.00%]
                                          #    31.1 %  tma_backend_bound                      (6.19%)
"""))
    assert results.values("run", "perf coverage", "instructions") == [0.75]
    assert results.values("run", "perf coverage", "cycles") == [0.5]
    assert results.values("run", "perf", "instructions", "deviation") == [20]


@pytest.mark.parametrize("error, verdict", [("0.001", "regressed"), ("0.100", "inconclusive")])
def test_the_spread_of_perfs_repeats_decides_the_verdict(error, verdict):
    for name, mean in (("base", "1.000"), ("new", "1.100")):
        written(TITLE.format("a", " (5 runs)") + f"   {mean} +- {error} seconds time elapsed\n", name)
    assert verdicts("base", "new") == {"wall_seconds": verdict}


def test_repeats_that_are_not_counted_are_one_run():
    """These are two reports of perf 6.1 on one command, each with the count of its last run."""
    written("4.39,msec,task-clock,1.30%,4390000,100.00,,\n", "base")
    written("4.68,msec,task-clock,1.50%,4680000,100.00,,\n", "new")
    assert verdicts("base", "new") == {"task-clock": "inconclusive"}
    assert "how many runs" in imported("base").warnings[0]


@pytest.mark.parametrize("part, deviations", [("", [0]), ("CPU0 ", [])])
def test_a_repeated_count_with_no_error_is_exact_unless_it_is_of_one_cpu(part, deviations):
    results = imported(written(TITLE.format("a", " (5 runs)") + f"{part}  70      page-faults\n"))
    assert results.values("run", "perf", "page-faults") == [70]
    assert results.values("run", "perf", "page-faults", "deviation") == deviations


@pytest.mark.parametrize("line", ["2820903417,,cycles,27", "n/a,,cycles,5,100.00,,", "1,23,4  cycles  #  3.1 GHz",
                                  '{"counter-value" : "63', "5      cycles   my.slice  #  3.1 GHz"])
def test_a_damaged_count_is_refused(line):
    assert "file:2: this is not a whole count" in error_of("show", written(f"9,,faults,5,100.00,,\n{line}"))


@pytest.mark.parametrize("name", ["perf-stat-human.txt", "perf-stat-j.txt", "perf-stat-x-hybrid.txt", "hyperfine.csv",
                                  "hyperfine-2.0.json"])
@pytest.mark.parametrize("prefix, fence", [("> ", ""), ("", "```\n"), ("  ", "~~~\n")])
def test_a_file_that_is_pasted_into_a_mail_is_read(name, prefix, fence):
    quoted = "".join(prefix + line for line in (FILES / name).read_text().splitlines(True))
    path = written(f"Hello,\n\n3 runs\n{fence}{quoted}{fence}\n2 questions\nThanks, and bye, for now, A.\n")
    assert figures(imported(path)) == figures(imported(FILES / name))


def test_hyperfine_2_has_every_figure_of_every_run():
    results = imported(FILES / "hyperfine-2.0.json")
    runs = [run for each in json.loads((FILES / "hyperfine-2.0.json").read_text())["results"]
            for run in each["measurements"]]
    for ours, theirs in [("wall_seconds", "time_wall_clock"), ("cpu_seconds", "time_cpu"),
                         ("user_seconds", "time_user"), ("system_seconds", "time_system"),
                         ("max_rss_bytes", "memory_peak_resident")]:
        assert results.process(ours) == [run[theirs]["value"] for run in runs]


def test_hyperfine_2s_names_parameters_counters_and_failures():
    run = {"time_wall_clock": {"value": 1, "unit": "second"}, "instructions": {"value": 7}, "exit_code": 3}
    export = {"schema_version": 2, "results": [
        {"command": "./a 1", "name": "old", "parameters": {"n": {"value": "1"}}, "measurements": [run]}]}
    results = imported(written(json.dumps(export)))
    assert (("old", "run", "perf", "instructions"), 7) in results.samples
    assert results.context("command") == ["./a 1"]
    assert results.context("n") == ["1"]
    assert results.context("ignored failure") == ["exit status 3"]
    assert "version 3" in error_of("show", written(json.dumps({**export, "schema_version": 3})))


@pytest.mark.parametrize("name, wall, cpu", [("hyperfine-1.15-sleep.json", 0.2051, 0.001969),
                                             ("hyperfine.csv", 0.2046, 0.001330)])
def test_hyperfines_cpu_times_show_that_a_command_waits(name, wall, cpu):
    means = {figure["metric"].split("//")[-1]: figure["mean"] for figure in summary_of(FILES / name)[0]["metrics"]}
    assert means["wall_seconds"] == pytest.approx(wall, rel=1e-3)
    assert means["cpu_seconds"] == pytest.approx(cpu, rel=1e-3)
    assert json.loads(ghc_perf("explain", "--format", "json", FILES / name).stdout)["findings"][0]["id"] == "waiting"


def test_the_real_hyperfines_csv_agrees_with_its_json():
    subprocess.run(["hyperfine", "-N", "-r", "3", "-L", "p", "x", 'echo "a,{p}"', "--export-json", "h.json",
                    "--export-csv", "h.csv"], check=True, capture_output=True)
    [theirs] = json.loads(Path("h.json").read_text())["results"]
    results = imported("h.csv")
    assert results.context("command") == ['echo "a,x"']
    assert results.context("p") == ["x"]
    assert results.process("wall_seconds") == [theirs["mean"]]
    assert results.values("run", "process", "wall_seconds", "deviation") == [theirs["stddev"]]
    assert results.process("user_seconds") == [theirs["user"]]


def test_hyperfine_2s_csv_has_units_and_gaps():
    header = ",".join(f"{figure}_{field}" for figure in ("time_wall_clock", "memory_peak_resident", "instructions")
                      for field in ("unit", "mean", "stddev", "median", "min", "max"))
    results = imported(written(f"command,{header}\na,ms,500,250,500,100,900,MiB,2,,2,2,2,,,,,,\n"))
    assert figures(results) == [(("run", "process", "wall_seconds"), 0.5),
                                (("run", "process", "wall_seconds", "deviation"), 0.25),
                                (("run", "process", "max_rss_bytes"), 2 << 20)]


@pytest.mark.parametrize("deviation, verdict", [("0,001", "regressed"), ("0,2", "inconclusive"), ("0", "inconclusive")])
def test_the_commands_of_one_file_are_compared_by_their_spread(deviation, verdict):
    path = written(f"command;mean;stddev\nold;1,0;{deviation}\nnew;1,1;{deviation}\n")
    assert verdicts(path) == {"wall_seconds": verdict}


def test_each_command_of_a_file_is_compared_with_the_first():
    path = written("".join(TITLE.format(command, "") + f"   {count}      instructions\n"
                           for command, count in [("a", 1000), ("b", 2000), ("c", 500)]))
    done = ghc_perf("compare", path, "--format", "json", "--fail-above", "instructions=5", status=1)
    report = json.loads(done.stdout)
    assert report["base_file"] == "file (a)"
    assert [(row["file"], row["new"], row["verdict"]) for row in report["rows"]] == [
        ("file (b)", 2000, "regressed"), ("file (c)", 500, "improved")]
    assert "does not hold several commands" in error_of("compare", FILES / "hyperfine.csv")


def test_two_reports_of_one_command_are_its_runs_with_a_warning():
    results = imported(written((FILES / "perf-stat-human.txt").read_text() * 2))
    assert results.rounds == [1, 2]
    assert "several reports of one command" in results.warnings[0]


@pytest.mark.parametrize("text", ['a, b//run//x;1,5\n"c;d//run//y";1.234,5\n',
                                  'A title\n"a, b//run//x",1.5\nc;d//run//y,1234.5\n',
                                  '"a, b//run//x","1,5",\nc;d//run//y,"1234,5",\n'])
def test_our_tsv_may_be_saved_with_semicolons_or_commas(text):
    assert imported(written(text)).samples == [(("a, b", "run", "x"), 1.5), (("c;d", "run", "y"), 1234.5)]


@pytest.mark.parametrize("contents, name", [
    (b"PERFILE2h\0\0", "perf.data"), (gzip.compress(b"a//b\t1\n"), "gzip"), (lzma.compress(b"a//b\t1\n"), "xz"),
    (b'Tix [ TixModule "Main" 1 1 [0]]', ".tix"), (b"X_RANGE 1.0\nY_RANGE 2.0\n", ".aux"),
    (b"%!PS-Adobe-2.0\n%%Creator: hp2ps (version 0.25)\n", "hp2ps"),
    (b"# callgrind format\nversion: 1\n", "callgrind"), (b"desc: I1 cache\ncmd: a\nevents: Ir\n", "cachegrind"),
    (b"# Samples: 4K of event 'cycles'\n# Children  Self\n", "perf report"),
    (b"Main 4021 8814.123456:     250000 cycles:u: \n\t 4056a0 evacuate+0x10 (/a/Main)\n", "perf script"),
    (b"    Entries      Alloc    Alloc'd  Non-void Arguments      STG Name\n", "ticky"),
    (b"<!DOCTYPE html>\n<html><title>criterion report</title>", "criterion's HTML"),
    (b"<!DOCTYPE HTML>\n<html><title>Main - Heap Profile</title>", "eventlog2html"),
    (b'{\n "context": {"num_cpus": 2},\n "benchmarks": []}', "Google Benchmark"),
    (b"Benchmark 1: true\n  Time (mean \xc2\xb1 \xcf\x83):  1 ms\n", "--export-json"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_that_is_not_read_is_named(contents, name):
    Path("file").write_bytes(contents)
    assert name in error_of("show", "file")


def test_a_file_that_only_looks_like_one_that_is_not_read_is_read():
    export = {"results": [{"command": "a", "times": [2], "parameters": {"base_file": "b"}}]}
    assert imported(written(json.dumps(export))).process("wall_seconds") == [2]
    report = (DATA / "reports/nursery-2m.txt").read_text()
    assert imported(written(f"<html><pre>\n{report}</pre></html>\n")).rts() == imported(written(report)).rts()


@pytest.mark.parametrize("other", ["perf-stat-human.txt", "exact.prof"])
def test_a_report_of_the_runtime_goes_before_any_other_in_its_file(other):
    report = DATA / "reports/nursery-2m.txt"
    results = imported(written((FILES / other).read_text() + report.read_text()))
    assert figures(results) == figures(imported(report))
    assert "is left out" in results.warnings[0]


def test_a_workbook_and_a_program_are_named():
    with zipfile.ZipFile("book", "w") as book:
        book.writestr("xl/workbook.xml", "\n  1,000 bytes allocated in the heap\n")
    assert "an Excel workbook" in error_of("show", "book")
    assert "a program" in error_of("show", BINARY)


@pytest.mark.parametrize("args, name", [
    (["show", "--format", "json"], "a summary of ghc-perf"), (["convert", "--to", "folded"], "folded stacks"),
    (["compare", FILES / "slower.prof", "--format", "json"], "a comparison of ghc-perf"),
    (["compare", FILES / "slower.prof", "--format", "csv"], "a comparison of ghc-perf"),
    (["compare", FILES / "slower.prof", "--format", "html"], "a page that ghc-perf wrote"),
    (["convert", "--to", "speedscope"], "speedscope"), (["convert", "--to", "pprof"], "pprof"),
    (["convert", "--to", "gipeda"], "gipeda"),
    (["convert", "--to", "codespeed", "--commit", "1", "--branch", "b", "--project", "p", "--machine", "m",
      "--date", "2026-01-01 00:00:00"], "Codespeed"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_our_own_reports_and_exports_are_named(args, name):
    with open("file", "w") as file:
        ghc_perf(*args, FILES / "exact.prof", stdout=file)
    assert name in error_of("show", "file")


@pytest.mark.parametrize("name", ["<html>", "#!/bin/sh", "Tix [a]", "5  cycles # 1.0 GHz"])
@pytest.mark.parametrize("encoding", ["tsv", "csv"])
def test_results_are_read_whatever_their_benchmark_is_called(name, encoding):
    ghc_perf("convert", FILES / "perf-stat-j.txt", "--name", name, "-o", f"saved.{encoding}")
    assert [entry["benchmark"] for entry in summary_of(f"saved.{encoding}")] == [name]
