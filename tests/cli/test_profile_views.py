"""Reports, pictures and exports of a profile whose weights are known."""
import json
import re
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from support.browser import contrasts, find, find_all, page
from support.profiles import Pprof
from support.tool import error_of, ghc_perf, summary_of, write_samples

EVIL = "</script><img src=x onerror=alert(1)>;\033[1m"
STACKS = {("main", "gc", "copy"): 0.5, ("main", "gc"): 0.1, ("f", "copy"): 0.15, ("f", "M.go", EVIL): 0.25}


@pytest.fixture(autouse=True)
def saved(in_scratch_folder):
    rows = [[["P", "profile", "quality", "samples"], 1000]]
    for activity, root in [("gc", "main"), ("mutator", "f")]:
        own = {stack: weight for stack, weight in STACKS.items() if stack[0] == root}
        rows.append([["P", "profile", "activity", activity], sum(own.values())])
        rows += [[["P", "profile", "stack", *stack], weight] for stack, weight in own.items()]
    write_samples("p.json", rows)


def table(*options):
    return re.findall(r"^ ?(\d+\.\d)%  (.*)", ghc_perf("show", *options, "p.json").stdout, re.M)


def test_totals():
    profile = summary_of("p.json")[0]["profile"]
    functions = {entry["name"]: (entry["self"], entry["total"]) for entry in profile["functions"]}
    assert functions["copy"] == pytest.approx((0.65, 0.65))
    assert functions["gc"] == pytest.approx((0.1, 0.6))
    [gc] = [entry for entry in profile["activities"] if entry["name"] == "gc"]
    assert gc["share"] == pytest.approx(0.6)
    assert gc["error"] == pytest.approx(1.96 * (0.24 / 1000) ** 0.5, rel=0.01)
    assert "\033" not in ghc_perf("show", "p.json").stdout


def test_tree_and_callers():
    assert table("--tree")[:5] == [("60.0", "main"), ("60.0", "  gc"), ("50.0", "    copy"), ("40.0", "f"),
                                   ("25.0", "  M.go")]
    assert table("--callers", "copy") == [("65.0", "copy"), ("50.0", "  gc"), ("50.0", "    main"), ("15.0", "  f")]
    assert table("--callers", "go")[0] == ("25.0", "M.go")
    assert "No function named 'zzz'" in ghc_perf("show", "--callers", "zzz", "p.json").stdout


def test_a_profile_survives_every_encoding():
    ghc_perf("convert", "p.json", "-o", "p.csv")
    ghc_perf("convert", "p.csv", "-o", "p.tsv")
    assert summary_of("p.tsv") == summary_of("p.json")


def test_folded():
    lines = ghc_perf("convert", "p.json", "--to", "folded").stdout.splitlines()
    assert lines[:3] == ["main;gc;copy 500000", "main;gc 100000", "f;copy 150000"]
    assert lines[3].count(";") == 2


def test_speedscope():
    document = json.loads(ghc_perf("convert", "p.json", "--to", "speedscope").stdout)
    [profile], frames = document["profiles"], document["shared"]["frames"]
    stacks = [tuple(frames[index]["name"] for index in sample) for sample in profile["samples"]]
    assert dict(zip(stacks, profile["weights"])) == STACKS
    assert profile["unit"] == "seconds"


def test_pprof():
    exported = Pprof("p.json")
    samples = {sample.names: sample.value for sample in exported.samples}
    assert samples["main", "gc", "copy"] == 500_000_000
    assert sum(samples.values()) == 10**9
    assert exported.strings[0] == ""


def test_exports_need_a_profile_and_spare_their_input():
    write_samples("plain.json", [[["P", "run", "x"], 1]])
    assert "hold no profile" in error_of("convert", "plain.json", "--to", "pprof", "-o", "out")
    assert "no stack samples" in error_of("show", "plain.json", "--flamegraph", "out")
    assert not Path("out").exists()
    assert "overwritten" in error_of("convert", "p.json", "--to", "folded", "-o", "p.json")
    assert "overwritten" in error_of("show", "p.json", "--flamegraph", "p.json")


def bars(browser):
    whole = find_all(browser, ".flames")[0].size["width"]
    return {(bar.get_attribute("textContent"), round(bar.size["width"] / whole, 2)): bar
            for bar in find_all(browser, ".flames > button")}


def test_the_flame_graph():
    ghc_perf("show", "p.json", "--flamegraph", "f.html")
    with page("f.html") as browser:
        shown = bars(browser)
        assert set(shown) == {("all", 1), ("main", 0.6), ("gc", 0.6), ("copy", 0.5), ("f", 0.4), ("copy", 0.15),
                              ("M.go", 0.25), (EVIL, 0.25)}
        assert find_all(browser, "img") == []
        assert len({shown[key].value_of_css_property("background-color") for key in shown if key[0] == "copy"}) == 2
        shown["M.go", 0.25].click()
        assert set(bars(browser)) == {("all", 1), ("f", 1), ("M.go", 1), (EVIL, 1)}
        find_all(browser, ".reset")[0].click()
        find_all(browser, "input")[0].send_keys("COPY")
        assert len(find_all(browser, ".match")) == 2
        assert "65.0%" in find_all(browser, ".found")[0].text
        find_all(browser, ".invert")[0].click()
        assert {("copy", 0.65), ("gc", 0.5), ("gc", 0.1), ("f", 0.15)} <= set(bars(browser))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_frame_stays_readable_in_a_search_and_in_a_zoom(scheme):
    def unreadable():
        """WCAG asks for a contrast of 4.5 in small text."""
        return [(name, ratio) for name, ratio in contrasts(browser, ".flames > button") if ratio < 4.5]

    def names(selector):
        return sorted(bar.text for bar in find_all(browser, selector))

    def backgrounds(*keys):
        return {bars(browser)[key].value_of_css_property("background-color") for key in keys}

    ghc_perf("show", "p.json", "--flamegraph", "f.html")
    with page("f.html", scheme=scheme) as browser:
        assert len(contrasts(browser, ".flames > button")) == 8
        assert unreadable() == []
        find(browser, "input").send_keys("copy")
        assert unreadable() == []
        assert names(".caller") == ["all", "f", "gc", "main"]
        match, caller, other = ("copy", 0.15), ("f", 0.4), ("M.go", 0.25)
        assert len(backgrounds(match, caller, other)) == 3
        find(browser, ".invert").click()
        assert unreadable() == []
        assert names(".caller") == ["f", "gc", "main"]
        find(browser, "input").send_keys(Keys.ESCAPE)
        assert names(".match, .caller") == []
        assert browser.switch_to.active_element.tag_name == "body"
        bars(browser)["main", 0.5].click()
        assert names(".caller") == ["all", "copy", "gc"]
        assert unreadable() == []
