"""GHC's .prof files, as profiles."""
import json
import re
import subprocess
from pathlib import Path

import pytest

from support.browser import find_all, page
from support.programs import haskell
from support.tool import DATA, error_of, ghc_perf, imported, summary_of

EXACT, ROUNDED, SLOWER = (DATA / "imports" / f"{name}.prof" for name in ("exact", "rounded", "slower"))
FIB = "MAIN;Main.main (Centres.hs:11);Main.fib (Centres.hs:5)"
DIGITS = "MAIN;Main.main (Centres.hs:11);Main.größe (Centres.hs:8)"
TOTALS = "total time = 1.00 secs ({} ticks @ 1000 us, 1 processor)\ntotal alloc = 1,000,000 bytes\n"
TREE = "COST CENTRE MODULE SRC no. entries %time %alloc %time %alloc\n"


def stacks(path, *options):
    lines = ghc_perf("convert", path, "--to", "folded", *options).stdout.splitlines()
    return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines}


def totals(path):
    return {figure["metric"].split("//")[-1]: figure["mean"] for figure in summary_of(path)[0]["metrics"]}


def written(text):
    Path("file.prof").write_text(text)
    return "file.prof"


def test_every_form_of_a_real_report_has_its_totals_and_the_same_bytes():
    program = haskell("Centres", "-prof", "-fprof-auto", "-rtsopts")
    allocated, of_fib = set(), set()
    for flag in ("-P", "-pa", "-pj"):
        subprocess.run([program, "24", "6000", "+RTS", flag], check=True, stdout=subprocess.DEVNULL)
        text = Path("Centres.prof").read_text()
        ticks = int(re.search(r'(?:secs +\(|"total_ticks": )(\d+)', text)[1])
        total = int(re.search(r'total.alloc\W+([\d,]+)', text)[1].replace(",", ""))
        figures = totals("Centres.prof")
        assert figures["tick_seconds"] + figures.get("runtime_tick_seconds", 0) == pytest.approx(ticks / 1000)
        assert figures["alloc_bytes"] + figures.get("runtime_alloc_bytes", 0) == total
        assert figures["capabilities"] == 1
        by_bytes = stacks("Centres.prof", "--on", "allocation")
        assert sum(by_bytes.values()) == total
        allocated.add(figures["alloc_bytes"])
        of_fib.add(by_bytes[FIB])
    assert max(allocated) - min(allocated) < 1000
    assert len(of_fib) == 1


def test_ticks_and_bytes_are_exact_and_are_called_neither_wall_nor_cpu_time():
    assert stacks(EXACT) == {FIB: 18000, DIGITS: 49000}
    assert stacks(EXACT, "--on", "allocation")[DIGITS] == 308755208
    assert totals(EXACT) == {"tick_seconds": 0.067, "alloc_bytes": 330356320, "capabilities": 1}
    assert "Profile of exact: 67.00 ms of the profiler's ticks" in ghc_perf("show", EXACT).stdout
    assert "Profile of exact: 330.4 MB allocated" in ghc_perf("show", "--on", "allocation", EXACT).stdout
    assert summary_of(EXACT)[0]["profile"]["event"] == "ticks"
    assert imported(EXACT).context("command") == ["Centres 30 20000"]


def test_percentages_give_back_the_ticks():
    assert stacks(ROUNDED) == {FIB: 23000, DIGITS: 59000}
    assert sum(stacks(ROUNDED, "--on", "allocation").values()) == 330356320


def test_both_profiles_are_saved_and_either_can_be_drawn():
    ghc_perf("convert", EXACT, "-o", "saved.csv")
    assert stacks("saved.csv") == stacks(EXACT)
    ghc_perf("show", "saved.csv", "--on", "allocation", "--flamegraph", "page.html")
    assert "308755208" in Path("page.html").read_text()
    assert "no profile of the kind" in error_of("show", "saved.csv", "--on", "wall")
    assert "would be overwritten" in error_of("convert", "saved.csv", "--on", "time", "-o", "saved.csv")


def test_rows_that_round_to_nothing_stay_under_their_caller():
    rows = "MAIN MAIN <built-in> 1 0 0.0 0.0 100.0 100.0\n f A A.hs:1:1 2 1 10.0 0.0 40.0 100.0\n"
    rows += "".join(f"  g{number} A A.hs:2:1 3 1 0.0 0.0 0.0 0.0\n" for number in range(1000))
    path = written(TOTALS.format(10000) + TREE + rows + " h A A.hs:3:1 4 1 60.0 0.0 60.0 0.0\n")
    assert stacks(path) == {"MAIN;A.f (A.hs:1)": 1e6, "MAIN;A.f (A.hs:1);[unlisted]": 3e6, "MAIN;A.h (A.hs:3)": 6e6}
    assert "rounded to 0.0" in imported(path).warnings[0]


def test_rows_that_round_up_do_not_add_to_the_total():
    rows = "".join(f" g{number} A A.hs:2:1 3 1 0.1 0.1 0.1 0.1\n" for number in range(1250))
    path = written(TOTALS.format(10000) + TREE + "MAIN MAIN <built-in> 1 0 0.0 0.0 100.0 100.0\n" + rows)
    assert set(stacks(path).values()) == {8000}


def test_the_layout_of_ghc_7():
    path = written("""\ttotal time  =        0.20 secs   (10 ticks @ 20 ms)
\ttotal alloc =   2,000 bytes  (excludes profiling overheads)

COST CENTRE MODULE  no.    entries  %time %alloc   %time %alloc

MAIN        MAIN      1          0    0.0    0.0   100.0  100.0
 größe    Main      2          1   30.0   50.0   100.0  100.0
  >>=       A.B       3          7   70.0   50.0    70.0   50.0
""")
    assert stacks(path) == {"MAIN;Main.größe": 60000, "MAIN;Main.größe;A.B.>>=": 140000}


def test_a_label_may_hold_a_space():
    text = EXACT.read_text().replace("  fib       ", "  two wörds ")
    assert stacks(written(text))["MAIN;Main.main (Centres.hs:11);Main.two wörds (Centres.hs:5)"] == 18000


@pytest.mark.parametrize("prefix", ["", "> "])
def test_an_operator_is_not_taken_for_a_mark_of_quoting(prefix):
    text = EXACT.read_text().replace("\n main        ", "\n >>          ")
    path = written("".join(prefix + line for line in text.splitlines(True)))
    assert stacks(path)["MAIN;Main.>> (Centres.hs:11);Main.fib (Centres.hs:5)"] == 18000


def test_ticks_are_summed_over_capabilities():
    path = written(EXACT.read_text().replace("0.07 secs", "0.02 secs").replace("1 processor", "4 processors"))
    assert totals(path)["tick_seconds"] == 0.067
    assert "summed over 4 capabilities" in ghc_perf("show", path).stdout


@pytest.mark.parametrize("prefix", ["    ", "> ", ">> ", "> > "])
def test_a_pasted_report_is_read(prefix):
    quoted = "".join(prefix + line for line in EXACT.read_text().splitlines(True)).replace("  ", "\u00a0 ")
    assert stacks(written(f"It got slow, 2 times.\n```\n{quoted}```\nAny idea?\n")) == stacks(EXACT)


def test_a_paste_without_the_tree_gives_the_first_table():
    path = written(ROUNDED.read_text().split("individual")[0].replace("fib ", "...\n#").split("#")[0])
    assert stacks(path) == {"Main.größe (Centres.hs:8)": 59000, "[unlisted]": 23000}


@pytest.mark.parametrize("whole", [EXACT, ROUNDED])
def test_a_paste_with_only_the_top_of_the_tree_gives_the_first_table(whole):
    path = written("".join(whole.read_text().splitlines(True)[:19]))
    assert stacks(path) == {stack.split(";")[-1]: weight for stack, weight in stacks(whole).items()}
    assert "first table is used" in imported(path).warnings[0]


def test_a_file_that_is_cut_short_keeps_its_totals_and_says_so():
    path = written(EXACT.read_text()[:-5])
    assert totals(path)["alloc_bytes"] == 330356320
    assert "cut short" in imported(path).warnings[0]


@pytest.mark.parametrize("change, message", [
    (lambda text: text + text, "file.prof:34: a second profile"),
    (lambda text: re.sub(r"(?m)^ +", "", text), "file.prof:18: this row is not indented"),
    (lambda text: text.replace("330,356,320", "330,356"), "but its total is 330356"),
    (lambda text: text.split("total alloc")[0], "ends before"),
])
def test_a_damaged_report_is_refused(change, message):
    assert message in error_of("show", written(change(EXACT.read_text())))


def test_a_comparison_names_the_cost_centre_that_grew_though_its_line_moved():
    moved = written(SLOWER.read_text().replace("hs:5:", "hs:6:").replace("hs:8:", "hs:9:"))
    report = json.loads(ghc_perf("compare", EXACT, moved, "--format", "json").stdout)
    assert {table["unit"]: table["changes"] for table in report["cost_centres"]} == {
        "seconds": [{"name": "Main.fib", "base": 0.018, "new": 0.048}],
        "bytes": [{"name": "Main.fib", "base": 21540288, "new": 56393232}]}
    text = ghc_perf("compare", EXACT, moved, "--fail-above", "alloc_bytes=1", status=1).stdout
    assert re.search(r"Main.fib +21.54 MB +56.39 MB +\+34.85 MB", text)


def test_chance_and_rounding_are_no_change():
    report = json.loads(ghc_perf("compare", EXACT, ROUNDED, "--format", "json").stdout)
    assert [table["changes"] for table in report["cost_centres"]] == [[], []]


def test_totals_have_short_names():
    assert re.search(r"(?m)^alloc_bytes +330.4 MB$", ghc_perf("show", EXACT).stdout)


def test_explain_says_which_commands_take_the_file():
    assert "'ghc-perf compare BASE NEW --flamegraph PAGE'" in error_of("explain", EXACT, SLOWER)


def test_a_comparison_draws_how_the_ticks_differ():
    ghc_perf("compare", EXACT, SLOWER, "--flamegraph", "page.html")
    with page("page.html") as browser:
        titles = {bar.text: bar.get_attribute("title") for bar in find_all(browser, ".flames > button")}
    assert re.search(r"Main.fib takes 48\S* ms, against 18\S* ms", titles["Main.fib (Centres.hs:5)"])


def test_a_comparison_draws_how_the_bytes_differ():
    ghc_perf("compare", EXACT, SLOWER, "--on", "allocation", "--flamegraph", "page.html")
    with page("page.html") as browser:
        assert "330.4 MB allocated in" in find_all(browser, ".closing")[0].text
        colours = {bar.text: bar.value_of_css_property("background-color")
                   for bar in find_all(browser, ".flames > button")}
        titles = {bar.text: bar.get_attribute("title") for bar in find_all(browser, ".flames > button")}
    assert "against 21.54 MB" in titles["Main.fib (Centres.hs:5)"]
    assert colours["Main.größe (Centres.hs:8)"] == "rgba(221, 225, 229, 1)"
    assert colours["Main.fib (Centres.hs:5)"] == "rgba(233, 166, 143, 1)"


def test_sampled_profiles_are_drawn_for_one_run():
    for name, walls, weight in (("base.json", [1], 1), ("new.json", [3, 3], 6)):
        rows = [[["P", "meta", "batch", "1"], 1]]
        for run, wall in enumerate(walls, 1):
            rows += [[["P", "meta", "run"], run], [["P", "run", "process", "wall_seconds"], wall]]
        Path(name).write_text(json.dumps(rows + [[["P", "profile", "stack", "main"], weight]]))
    ghc_perf("compare", "base.json", "new.json", "--flamegraph", "page.html")
    assert "1.000 s of CPU time in base.json, and 3.000 s of CPU time in new.json" in Path("page.html").read_text()
    assert "do not both hold a profile" in error_of("compare", EXACT, "new.json", "--flamegraph", "page.html")


@pytest.mark.parametrize("words, message", [
    ([SLOWER, "--flamegraph", "file.prof"], "would be overwritten"),
    ([SLOWER, ROUNDED, "--flamegraph", "page.html"], "compares two sides"),
    ([SLOWER, "--on", "wall", "--flamegraph", "page.html"], "that --on asks for"),
    ([SLOWER, "--on", "time"], "which is not given"),
])
def test_a_flame_graph_that_cannot_be_drawn_is_refused(words, message):
    assert message in error_of("compare", written(EXACT.read_text()), *words)
