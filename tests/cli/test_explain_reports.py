"""What explain makes of pasted reports of +RTS -s. The figures are from public reports whose cause is known."""
from pathlib import Path

import pytest

from support.explaining import explain, finding_of
from support.tool import DATA, error_of, ghc_perf

PLAIN, PROFILED = (DATA / f"rts/8.4.3-ticket-15418-{name}.human.txt" for name in ("plain", "prof"))
REPORTS = DATA / "reports"
MEGA, GIGA = 10**6, 10**9


def paste(name, allocated, copied, live=None, majors=None, slop=0, memory=1, lost=0, generations=(), balance=None,
          mutator=None, gc=None):
    """Writes the lines of a report for which there are figures. Times are pairs of CPU and elapsed seconds.

    Each generation is (collections, parallel ones, times, longest pause), and BALANCE is (percent, capabilities).
    """
    lines = [f"{round(allocated):,} bytes allocated in the heap", f"{round(copied):,} bytes copied during GC"]
    if live:
        lines += [f"{round(live):,} bytes maximum residency ({majors} sample(s))",
                  f"{round(slop):,} bytes maximum slop",
                  f"{memory} MB total memory in use ({lost} MB lost due to fragmentation)"]
    for number, (count, parallel, (cpu, wall), pause) in enumerate(generations):
        lines.append(f"Gen {number} {count} colls, {parallel} par {cpu:.3f}s {wall:.3f}s {wall / count:.4f}s "
                     f"{pause:.4f}s")
    if balance:
        lines += [f"Parallel GC work balance: {balance[0]:.2f}% (serial 0%, perfect 100%)",
                  f"TASKS: 10 (1 bound, 9 peak workers (9 total), using -N{balance[1]})"]
    if mutator:
        total = (mutator[0] + gc[0], mutator[1] + gc[1])
        for label, (cpu, wall) in {"MUT": mutator, "GC": gc, "Total": total}.items():
            lines.append(f"{label} time {cpu:.3f}s ( {wall:.3f}s elapsed)")
    Path(name).write_text("".join(f"  {line}\n" for line in lines))
    return name


@pytest.mark.parametrize("files", [(PLAIN, PROFILED), (PROFILED, PLAIN)])
def test_ticket_15418(files):
    report = explain(*files)
    assert report["ids"] == ["profiling-changed-code", "allocation"]
    for words in ("30 times slower", "84 times the allocation", "not GC", "probably changed the optimised code"):
        assert words in report["first"]["text"]
    assert max(len(line) for line in ghc_perf("explain", *files).stdout.splitlines() if "/" not in line) <= 80


@pytest.mark.parametrize("names, cause, statements", [
    (["parallel-gc"], "parallel-gc", ["-N32", "balance is 0.36%", "62% of wall time, and 89% of CPU time"]),
    (["forced-major-gc-cut-short"], "major-gc", ["2430 major collections against 322 minor", "performGC"]),
    (["idle-server"], "major-gc", ["probably the idle collector", "66% of CPU time"]),
    (["nursery-2m", "nursery-512k"], "gc-copying", ["34.3% of CPU time, against 1.2%", "169 times", "nursery"]),
])
def test_a_report_gets_its_cause_first(names, cause, statements):
    first = explain(*(REPORTS / f"{name}.txt" for name in names))["first"]
    assert first["id"] == cause
    for statement in statements:
        assert statement in first["text"]
    assert first["cure"] is None
    assert first["command"] is None


def test_an_exit_time_that_repeats_the_profilers_is_not_the_mutators():
    report = explain(REPORTS / "idle-server.txt")
    assert {part["name"]: part["new"] for part in report["cpu"]}["mutator"] == pytest.approx(95.83)
    assert "EXIT time" in report["warnings"][0]


def test_the_share_of_gc_is_enough_to_clear_the_mutator():
    assert explain(REPORTS / "nursery-2m.txt", REPORTS / "nursery-512k.txt")["ids"] == ["gc-copying"]


@pytest.mark.parametrize("name, words, cause", [
    ("parallel-gc", ("balance", "TASKS"), "parallel-gc"),
    ("parallel-gc", ("Gen", "balance", "TASKS"), "parallel-gc"),
    ("forced-major-gc-cut-short", ("Gen",), "major-gc"),
    ("forced-major-gc-cut-short", ("bytes",), "major-gc"),
])
def test_a_few_lines_of_a_report_are_enough(name, words, cause):
    lines = (REPORTS / f"{name}.txt").read_text().splitlines(keepends=True)
    Path("part.txt").write_text("".join(line for line in lines if any(word in line for word in words)))
    assert explain("part.txt")["ids"][0] == cause


def test_a_heap_that_grows_to_the_end_may_be_a_leak_or_not():
    report = explain(paste("slow", 259 * MEGA, 340 * MEGA, live=95 * MEGA, majors=9, memory=164))
    assert report["ids"] == ["space-leak"]
    assert "also data that the program really needs" in report["first"]["text"]
    assert "heap profile tells them apart" in report["first"]["advice"]


def test_fragmentation_shows_without_times():
    report = explain(paste("slow", 40 * GIGA, 2 * GIGA, live=200 * MEGA, majors=90, memory=1500, lost=1100))
    assert report["ids"][0] == "pinned-fragmentation"


def test_without_times_the_side_that_keeps_more_alive_is_the_worse():
    kept = paste("kept", 14.1 * GIGA, 406 * MEGA, live=8.28 * GIGA, majors=7, slop=488 * MEGA, memory=8975)
    freed = paste("freed", 10.8 * GIGA, 921 * MEGA, live=4.07 * GIGA, majors=11, slop=492 * MEGA, memory=4922)
    for report in (explain(kept, freed), explain(freed, kept)):
        assert report["ids"][0] == "space-leak"
        assert "8.280 GB against 4.070 GB" in report["first"]["text"]


@pytest.mark.parametrize("worse, other, cause", [
    ("1,000,000,000 bytes allocated in the heap\nGC time 5.000s\n",
     "1,150,000,000 bytes allocated in the heap\nGC time 0.100s\n", "gc-copying"),
    ("3,000,000,000 bytes allocated in the heap\n60,000 bytes copied during GC\n",
     "1,000,000,000 bytes allocated in the heap\n200,000 bytes copied during GC\n", "allocation"),
    ("1,000,000,000 bytes copied during GC\nGC time 4.000s\n",
     "4,000,000,000 bytes copied during GC\nGC time 0.500s\n", "gc-copying"),
    ("100,000,000,000 bytes allocated in the heap\nGC time 1.500s\n",
     "105,000,000,000 bytes allocated in the heap\nGC time 0.100s\n", "gc-copying"),
], ids=["gc-time", "bytes", "measured-time", "beside-noise"])
def test_without_times_the_costliest_difference_chooses_the_worse_side(worse, other, cause):
    Path("worse").write_text(worse)
    Path("other").write_text(other)
    for report in (explain("worse", "other"), explain("other", "worse")):
        assert report["ids"][0] == cause
        assert "They take worse for the worse side." in report["summary"]


@pytest.mark.parametrize("live, is_leak", [(36 * MEGA, False), (900 * MEGA, True)])
def test_the_nonmoving_collector_must_report_far_more_for_a_leak(live, is_leak):
    nonmoving = paste("nonmoving", 9 * GIGA, GIGA, live=live, majors=20, memory=live // MEGA * 2)
    with open(nonmoving, "a") as report:
        report.write("  Gen  1        20 syncs,                       0.001s     0.0001s    0.0003s\n")
    copying = paste("copying", 9 * GIGA, GIGA, live=8 * MEGA, majors=20, memory=28)
    assert ("space-leak" in explain(nonmoving, copying)["ids"]) == is_leak


def test_a_report_with_concurrent_marking_is_not_told_to_link_with_threads():
    Path("report").write_text("""\
  Gen  0       900 colls,     0 par    1.000s   1.000s     0.0011s    0.0500s
  Gen  1         9 colls,     0 par    0.200s   0.200s     0.0222s    0.0900s
  Gen  1         9 syncs,                       0.000s     0.0000s    0.0000s
  Gen  1      concurrent,              0.917s   0.998s     0.1109s    0.5148s
""")
    finding = finding_of(explain("report"), "gc-pauses")
    assert "non-moving" in finding["text"]
    assert "-threaded" not in finding["text"] + finding["advice"]


def test_more_major_collections_for_the_same_work_are_a_matter_of_flags():
    often = paste("often", 599 * GIGA, 78.9 * GIGA, live=1.71 * GIGA, majors=64, memory=3423)
    seldom = paste("seldom", 599 * GIGA, 51 * GIGA, live=1.88 * GIGA, majors=32, memory=3270)
    assert explain(often, seldom)["ids"] == ["gc-frequency"]


def test_a_parallel_collector_that_both_sides_have_is_not_the_difference():
    slow = paste("slow", 4.34 * GIGA, 2.65 * GIGA, live=6.2 * MEGA, majors=259, memory=23, balance=(0, 8),
                 generations=[(8046, 8046, (22, 5.5), 0.002), (259, 258, (26.2, 5.9), 0.03)],
                 mutator=(8.6, 4.9), gc=(48.2, 11.4))
    fast = paste("fast", 3.82 * GIGA, 0.69 * MEGA, live=86616, majors=2, memory=5, balance=(0.07, 8),
                 generations=[(7407, 7407, (5.1, 0.95), 0.002), (2, 1, (0, 0.001), 0.001)],
                 mutator=(9.3, 4.6), gc=(5.1, 0.95))
    report = explain(slow, fast)
    assert report["ids"][0] == "space-leak"
    assert finding_of(report, "parallel-gc")["share"] == 0
    assert explain(slow)["ids"][0] == "parallel-gc"


def test_many_major_collections_of_a_larger_heap_are_not_called_forced():
    slow = paste("slow", 11.07 * GIGA, 2.6 * GIGA, live=28 * MEGA, majors=1620, memory=27, mutator=(2.1, 2.1),
                 generations=[(8799, 0, (0.29, 0.35), 0.002), (1620, 0, (10.8, 10.9), 0.08)], gc=(11.09, 11.25))
    fast = paste("fast", 11.05 * GIGA, 2.5 * MEGA, live=44448, majors=2, memory=0, mutator=(0.86, 0.88),
                 generations=[(10356, 0, (0.034, 0.034), 0.001), (2, 0, (0, 0), 0)], gc=(0.034, 0.034))
    report = explain(slow, fast)
    assert report["ids"][0] == "space-leak"
    assert "major-gc" not in report["ids"]
    assert "fast 1.049 MB" in report["summary"]


def test_waiting_for_parallel_collections_to_start_is_not_the_mutators_work():
    often = paste("often", 18.57 * GIGA, 123 * MEGA, live=108000, majors=2, memory=4, balance=(0.04, 4),
                  generations=[(35877, 35877, (1.07, 0.5), 0.005), (2, 1, (0, 0), 0)], mutator=(9.6, 6.8),
                  gc=(1.07, 0.5))
    seldom = paste("seldom", 18.57 * GIGA, 349000, live=108000, majors=2, memory=1041, balance=(1, 4),
                   generations=[(68, 68, (0.01, 0.01), 0.001), (2, 1, (0, 0), 0)], mutator=(5.2, 5.2), gc=(0.01, 0.01))
    assert explain(often, seldom)["ids"][0] == "gc-frequency"


def test_a_coarse_clock_is_no_parallelism():
    slow = paste("slow", 73 * MEGA, 125 * MEGA, mutator=(0.04, 0.04), gc=(0.084, 0.084))
    fast = paste("fast", 80 * MEGA, 270000, mutator=(0.032, 0.01), gc=(0, 0))
    assert "waiting" not in explain(slow, fast)["ids"]


def test_long_pauses_come_first_unless_they_cost_much_time_as_well():
    server = paste("server", 3.12 * GIGA, 385 * MEGA, live=235 * MEGA, majors=14, slop=124 * MEGA, memory=600,
                   generations=[(6558, 0, (0.238, 0.28), 0.0012), (14, 0, (0.179, 0.25), 0.0515)],
                   mutator=(0.66, 0.8), gc=(0.417, 0.53))
    compiler = paste("compiler", 1553 * GIGA, 154 * GIGA, live=3.32 * GIGA, majors=76, memory=3169,
                     generations=[(18319, 0, (192, 191), 0.28), (76, 0, (312, 311), 11.3)],
                     mutator=(711, 738), gc=(504, 502))
    assert explain(server)["ids"][0] == "gc-pauses"
    assert explain(compiler)["ids"][0] == "gc-copying"


def test_costly_minor_collections_have_several_causes():
    report = explain(paste("slow", 1.3 * GIGA, 492 * MEGA, live=11 * MEGA, majors=90, memory=24,
                           generations=[(2081, 0, (7.2, 7.57), 0.01), (90, 0, (0.41, 0.45), 0.01)]))
    assert report["ids"][0] == "mutable-arrays"
    assert "very many threads" in report["first"]["text"]


def with_equal_times(name, live, memory, pause):
    return paste(name, 10 * GIGA, GIGA, live=live, majors=40, memory=memory, mutator=(8, 8), gc=(2, 2),
                 generations=[(10000, 0, (1, 1), 0.001), (40, 0, (1, 1), pause)])


@pytest.mark.parametrize("worse, cause, summary", [
    ((400 * MEGA, 900, 0.03), "space-leak", "worse needs 943.7 MB"),
    ((20 * MEGA, 900, 0.03), "memory-growth", "worse needs 943.7 MB"),
    ((20 * MEGA, 60, 0.6), "gc-pauses", "worse pauses for up to 600.0 ms"),
])
def test_memory_and_pauses_differ_even_where_times_do_not(worse, cause, summary):
    report = explain(with_equal_times("better", 20 * MEGA, 60, 0.03), with_equal_times("worse", *worse))
    assert report["ids"][0] == cause
    assert summary in report["summary"]


@pytest.mark.parametrize("path", [PLAIN, *sorted(REPORTS.iterdir())], ids=lambda path: path.name)
def test_a_report_against_itself(path):
    assert explain(path, path)["ids"] == ["no-difference"]


@pytest.mark.parametrize("path", sorted(DATA.glob("rts/*.human.txt")), ids=lambda path: path.name)
def test_the_accounts_of_every_runtimes_report_add_up(path):
    report = explain(path)
    assert report["cpu"]
    assert report["ids"]


def text_file(name, text):
    Path(name).write_text(text + "\n")
    return name


def test_one_line_is_enough_if_the_file_has_no_other():
    slow, fast = (text_file(f"gc{share}", f"%GC time {share}.0% ({share}.0% elapsed)") for share in (77, 2))
    done = ghc_perf("explain", fast, slow)
    assert "1. gc-copying\nGC is 77.0% of CPU time, against 2.0%" in done.stdout
    assert "damaged" not in done.stderr
    assert "no results found" in error_of("explain", text_file("prose", "It says:\n%GC time 7.0% (7.0% elapsed)"))


def test_sides_with_no_figure_in_common_are_not_called_alike():
    share = text_file("share", "%GC time 7.0% (7.0% elapsed)")
    assert explain(share, paste("bytes", GIGA, MEGA))["ids"] == ["too-little-known"]


def test_the_gen_lines_show_costly_minor_collections():
    lines = "Gen 0 1385 colls, 0 par 2.904s 3.775s 0.0027s 0.0143s\nGen 1 4 colls, 0 par 0.024s 0.038s 0.0096s 0.0216s"
    assert explain(text_file("lines", lines))["ids"][0] == "mutable-arrays"


def test_reports_under_other_flags_are_not_averaged():
    def text_of(minors, seconds):
        return Path(paste("report", GIGA, GIGA, live=MEGA, majors=4, mutator=(1, 1), gc=(seconds, seconds),
                          generations=[(minors, 0, (seconds, seconds), 0.001), (4, 0, (0, 0), 0)])).read_text()

    report = explain(text_file("both", text_of(1000, 3) + text_of(16, 1)))
    assert report["sides"][0]["wall_seconds"] == 2
    assert "only the last report" in report["warnings"][0]


@pytest.mark.parametrize("less, more", [
    ("Productivity 80.0% of total user", "Productivity 96.0% of total user"),
    ("Productivity 80.0% of total user", "Productivity 80.0% of total user"),
    ("GC time 0.001s", "GC time 0.000s"),
])
def test_the_collectors_time_does_not_hide_more_allocation(less, more):
    files = [text_file(name, f"{size:,} bytes allocated in the heap\n{line}")
             for name, size, line in (("less", GIGA, less), ("more", 4 * GIGA, more))]
    assert explain(*files)["ids"] == ["allocation"]


def test_the_collectors_time_alone_is_a_difference():
    report = explain(text_file("fast", "GC time 0.100s"), text_file("slow", "GC time 5.000s"))
    assert "5.000 s against 100.0 ms" in report["first"]["text"]


def test_a_large_nursery_explains_long_minor_collections():
    report = paste("large", 25.6 * GIGA, 800 * MEGA,
                   generations=[(100, 0, (0.5, 0.5), 0.01), (2, 0, (0.001, 0.001), 0)])
    assert "mutable-arrays" not in explain(report)["ids"]
