"""The benchmarks of criterion and tasty-bench across git history."""
import json
import shutil
from pathlib import Path

import pytest
from selenium.webdriver.support.ui import WebDriverWait

from support import repos
from support.browser import page
from support.harnesses import PROJECT, QUICKLY, SORTED, write_suite
from support.programs import haskell
from support.tool import ghc_perf

ALLOCATED = "run//rts stats//bytes allocated"


def test_history_keeps_nanoseconds_exact_and_bisects_a_time():
    repos.init()
    ids = []
    for picoseconds in 3400, 3400, 4400, 4400:
        write_suite(one=f"a,{picoseconds},10,100\n")
        ids.append(repos.commit())
    found = json.loads(ghc_perf("history", "bisect", "--format", "json", ids[0], ids[3]).stdout)
    assert (found["commit"], found["test"]) == (ids[2], "one/a")
    shown = json.loads(ghc_perf("history", "show", "--format", "json", "--metric", "cpu_seconds", ids[0]).stdout)
    assert shown["series"][0]["readings"][0]["mean"] == pytest.approx(3.4e-9, rel=1e-6, abs=0)
    ghc_perf("history", "measure", "--retry", ids[0])
    assert len([line for line in repos.notes_of(ids[0]) if "cpu_seconds" in line[3]]) == 1


def test_the_printed_block_accepts_a_benchmark_with_a_comma_and_a_space_in_its_name():
    repos.init()
    for allocated in 100, 200:
        write_suite(one=f'"a, b",1000,10,{allocated}\n')
        repos.commit()
    ghc_perf("history", "measure", "HEAD~", "HEAD")
    block = json.loads(ghc_perf("history", "check", "--format", "json", status=1).stdout)["block"]
    repos.git("commit", "-q", "--amend", "-m", "Allocate more\n\n" + block)
    ghc_perf("history", "measure", "HEAD")
    ghc_perf("history", "check")


def test_the_history_shows_no_figure_of_a_whole_process():
    repos.init()
    repos.commit()
    ghc_perf("-o", "../whole.json", haskell("TastyLike"))
    assert "give --harness" in ghc_perf("history", "add", "../whole.json").stderr
    assert [line[3] for line in repos.notes_of("HEAD")] == ["executable size"]
    exported = ghc_perf("convert", "../whole.json", "--to", "gipeda")
    assert [line.split(";")[0] for line in exported.stdout.splitlines()] == ["TastyLike/executable size"]
    assert "are left out" in exported.stderr


def test_bisect_does_not_follow_what_the_harness_itself_allocates():
    repos.init()
    ids = []
    for stray, true in (100, 10000), (900, 10000), (900, 10300):
        write_suite(one=f"a,{10 ** 9},10,{stray}\nb,1000,10,{true}\n")
        ids.append(repos.commit())
    found = json.loads(ghc_perf("history", "bisect", "--format", "json", ids[0], ids[2]).stdout)
    assert (found["commit"], found["test"]) == (ids[2], "one/b")


def test_the_plain_notes_of_ci_keep_the_allowance_and_miss_no_benchmark():
    repos.init()
    write_suite(one=f"a,{10 ** 9},10,100500\n", two="a,1000,10,100\n")
    Path(".gitignore").write_text("*.runs\n")
    base = repos.commit()
    repos.allocates(base, 100000, test="one/a", ref="ci/perf")
    repos.allocates(base, 100, test="two/a", ref="ci/perf")
    repos.commit()
    ghc_perf("suite", "-q", "-o", "../all.json")
    ghc_perf("history", "check", "../all.json")
    ghc_perf("suite", "-q", "--only", "one", "-o", "../one.json")
    assert "lacks two" in ghc_perf("history", "check", "../one.json", status=2).stdout
    repos.commit(files={"ghc-perf.yaml": None})
    Path("../one.csv").write_text("Name,Mean (ps),2*Stdev (ps),Allocated\none/a,1000,10,100000\n")
    assert "two/a, which may have failed" in ghc_perf("history", "check", "../one.csv", status=2).stdout


def test_a_real_criterion_suite_goes_through_history_the_gate_and_the_dashboard():
    repos.init()
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    # Times are given room for a busy machine.
    repos.commit("Add the benchmarks", {"ghc-perf.yaml": f"""
tolerances: {{wall_seconds: 900%, cpu_seconds: 900%}}
benchmarks: [{{name: speed, cabal: 'bench:speed', harness: true, args: '{" ".join(QUICKLY)}', ghc: 'ghc -dynamic'}}]
"""})
    source = Path("src/Series.hs")
    source.write_text(source.read_text().replace("n * (n + 1) `div` 2", "sum (reverse [1 .. n])"))
    planted = repos.commit("Add the numbers one by one")
    ghc_perf("history", "measure", "--interleave", "HEAD~", "HEAD")

    report = json.loads(ghc_perf("history", "check", "--format", "json", status=1).stdout)
    assert {row["benchmark"] for row in report["rows"]} == {"speed/fibonacci/22", f"speed/{SORTED}", "speed/total"}
    assert {row["benchmark"] for row in report["rows"] if row["verdict"] == "regressed"} == {"speed/total"}
    row = next(row for row in report["rows"] if (row["benchmark"], row["metric"]) == ("speed/total", ALLOCATED))
    # Each of the thousand numbers now takes a box and a cell of a list, of five words in all.
    assert row["new"] - row["base"] >= 1000 * 5 * 8

    ghc_perf("dashboard", "-o", "../site")
    with page("../site/index.html") as browser:
        WebDriverWait(browser, 60).until(lambda _: "speed/total" in browser.find_element("tag name", "main").text)
        assert planted[:7] in browser.find_element("tag name", "main").text
