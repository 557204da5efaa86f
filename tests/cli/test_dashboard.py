"""The dashboard of small histories, in a real browser. test_dashboard_browsing.py has a large one."""
import json
import os
import random
import re
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from support.browser import PHONE, find, find_all, page
from support.dashboard import bars, boxes, choose, click, drawn, go, press, rows, shown
from support.repos import ALLOCATED, commit, cost_history, git, import_history, init, note
from support.tool import error_of, ghc_perf, wait_for

HOSTILE = "</script><img src=x onerror=alert(1)> =1+1 a|b"


def make_history(count=60):
    """parse gets 20% slower at commit 40, and allocates 10% less at 25."""
    chance = random.Random(2)
    init()

    def lines(n, env, speed, test, size):
        allocated = 9 if test == "parse" and n >= 25 else 10
        time = 12 if test == "parse" and n >= 40 else 10
        times = [round(size * speed * time * chance.gauss(1, 0.02)) for _ in range(3)]
        return (f"{env}\t{test}\tnormal\truntime/bytes allocated\t{size * allocated}\n"
                + "".join(f"{env}\t{test}\tnormal\trun//process//wall_seconds_ns\t{each}\n" for each in times))
    notes = ["".join(lines(n, *machine, *test) for machine in (("fast", 1), ("slow", 2))
                     for test in (("parse", 10**7), ("parse-O0", 3 * 10**7), (HOSTILE, 10**6))) for n in range(count)]
    ids = import_history(notes, lambda n: f"{HOSTILE} \x1b[2J {n}\n\nbody of {n}")
    git("tag", "v1.0", ids[10])
    git("remote", "add", "origin", "https://me:secret@forge.example/group/project.git")
    return ids


def first_dataset(browser):
    _, values = drawn(browser)[0][0]
    return values


def test_every_view():
    ids = make_history()
    Path(".git/ghc-perf/logs").mkdir(parents=True)
    Path(f".git/ghc-perf/logs/{ids[40]}.log").write_text("<b>built</b>")
    ghc_perf("dashboard", "main", "-o", "site")
    with page("site/index.html") as browser:
        text = shown(browser)
        assert f"{ids[40][:10]} regressed 2 worse {HOSTILE}" in text
        assert [row[:3] for row in rows(browser, "#improved")] == [[ids[25][:10], "improved", "2 better"]]
        text = click(browser, ids[40][:10])
        assert [row[2] for row in rows(browser)] == ["regressed"] * 2 + [""] * 10
        assert ids[30][:10] in text
        assert ids[39][:10] in text
        assert [node.get_attribute("textContent") for node in find_all(browser, "pre")] == ["body of 40",
                                                                                            "<b>built</b>"]
        forge = browser.find_element("link text", "on the forge").get_attribute("href")
        assert forge == f"https://forge.example/group/project/commit/{ids[40]}"
        assert ids[41][:10] in press(browser, Keys.ARROW_RIGHT)
        click(browser, "parse runtime/bytes allocated (fast)")
        assert "Now 90 MB, \u221210% on v1.0" in choose(browser, "baseline", "v1.0")
        [lines] = map(dict, drawn(browser))
        assert [dot["y"] for dot in lines["mean"]] == [10**8] * 25 + [9 * 10**7] * 35
        assert lines["improved"][0]["x"] == 25
        shown(browser, find_all(browser, "#in")[0].click)
        shown(browser, ActionChains(browser).drag_and_drop_by_offset(find_all(browser, "canvas")[0], 200, 0).perform)
        zoomed = len(first_dataset(browser))
        shown(browser, browser.refresh)
        assert len(first_dataset(browser)) == zoomed
        assert zoomed < 14
        click(browser, "Grid")
        wait_for(lambda: len(drawn(browser)) == 6)
        click(browser, "Comparison")
        assert "parse (fast) 100 MB \u221210%" in choose(browser, "metric", "runtime/bytes allocated")
        assert "parse (fast) 90 MB +233%" in choose(browser, "by", "variants")
        choose(browser, "by", "environments")
        choose(browser, "metric", "wall_seconds")
        assert [bar["value"][0] for bar in bars(browser)] == ["+"] * 3
        assert all(85 < int(bar["value"].split("%")[0]) < 115 for bar in bars(browser))


def test_gaps_and_merged_branches_mislead_no_one():
    init()
    ids = [commit() for _ in range(16)]
    for n, each in enumerate(ids):
        note(each, ("box", "dense", "normal", "runtime/bytes allocated", 1000))
        if n % 3 == 0:
            note(each, ("box", "sparse", "normal", "runtime/bytes allocated", 500 if n < 13 else 600))
    git("checkout", "-q", "-b", "side")
    note(commit(files={"side": ""}), ("box", "dense", "normal", "runtime/bytes allocated", 9000))
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-ff", "-m", "merge", "side")
    ghc_perf("dashboard", "-o", "site")
    with page("site/index.html") as browser:
        assert "500 B \u2192 600 B, by this commit or the 2 before" in shown(browser)
        assert rows(browser, "#regressed")[0][0] == ids[15][:10]
        text = go(browser, "view=changes")
        assert f"+20% regressed, by this or the 2 before 500 B at {ids[12][:10]} 600 B +20%" in text
        assert "Now 1 kB." in go(browser, f"view=timeline&from={ids[10]}&to={ids[14]}")
        press(browser, Keys.ARROW_RIGHT)
        press(browser, Keys.ARROW_RIGHT)
        assert f"from={ids[13][:10]}" in browser.current_url
        merge = git("rev-parse", "HEAD").strip()
        assert f"{merge} has no" in go(browser, f"view=comparison&commits={merge}+{ids[0]}+{ids[15]}")


def test_the_chart_is_one_file_and_the_terminal_gets_only_text():
    make_history()
    done = ghc_perf("history", "show", "main~30..main", "--chart", "../chart.html", "--test-name", "script", "--all")
    assert "\x1b" not in done.stdout
    assert HOSTILE in done.stdout
    marked = ghc_perf("history", "show", "main", "--format", "markdown").stdout
    assert "<img" not in marked.replace("\\<", "")
    assert "a|b" not in marked
    with page("../chart.html") as browser:
        assert HOSTILE in shown(browser)
        assert len(first_dataset(browser)) == 30
        press(browser, "2")
        wait_for(lambda: len(drawn(browser)) == 2)


def test_a_site_is_replaced_whole_and_nothing_else_is():
    make_history(11)
    for _ in range(2):
        ghc_perf("dashboard", "main", "-o", "site")
        Path("site/CNAME").write_text("mine")
    assert len(os.listdir("site")) == 3
    assert "not a page of ours" in error_of("history", "show", "main", "--chart", "site/CNAME")
    Path("site/index.html").write_text("mine")
    assert "not a page of ours" in error_of("dashboard", "main", "-o", "site")


def test_a_range_shows_its_first_change_and_its_broken_commits():
    ids = cost_history(2300, 11, None)
    ghc_perf("history", "measure", *ids, status=1)
    ghc_perf("dashboard", f"{ids[0]}..", "-m", "cost", "-o", "../site")
    with page("../site/index.html") as browser:
        text = shown(browser)
        assert f"{ids[2][:10]} broken" in text
        assert f"{ids[1][:10]} improved" in text
        assert "209 times less improved 2300 before this range 11" in click(browser, ids[1][:10])
        shown(browser, browser.back)
        assert "broken, as the build failed" in click(browser, ids[2][:10])


def history_of_levels(series):
    """SERIES gives the levels of each test and metric. Each level lasts for four commits, and the last to the end."""
    init()
    count = max(map(len, series.values()))
    return import_history([
        "".join(f"local\t{test}\tnormal\t{metric}\t{levels[min(number // 4, len(levels) - 1)]}\n"
                for (test, metric), levels in series.items()) for number in range(4 * count)])


def test_what_lasts_of_each_step():
    recovery = "recovery"
    higher_is_better = "run//rts stats//gc_speedup"
    no_direction = "run//rts stats//alloc_rate"
    cases = [
        ("a revert", ALLOCATED, [1000, 1300, 1000], [0, recovery]),
        ("a revert to within the noise", ALLOCATED, [100000, 130000, 99990], [0, recovery]),
        ("a small recovery", ALLOCATED, [1000, 1300, 1200], [0.2, recovery]),
        ("a large recovery", ALLOCATED, [1000, 1300, 1050], [0.05, recovery]),
        ("a recovery in two steps", ALLOCATED, [1000, 1300, 1100, 1000], [0, recovery, recovery]),
        ("more than a recovery", ALLOCATED, [1000, 1300, 900], [0, -0.1]),
        ("one cure for two regressions", ALLOCATED, [1000, 1100, 1300, 1000], [0, 0, recovery]),
        ("a revert of the older of two", ALLOCATED, [1000, 1300, 1430, 1100], [0, 0.1, recovery]),
        ("a part of the newer of two", ALLOCATED, [1000, 1030, 1545, 1236], [0.03, 0.2, recovery]),
        ("a lost gain", ALLOCATED, [1000, 500, 1000], [0, 1]),
        ("a worn gain", ALLOCATED, [1000, 500, 600], [-0.4, 0.2]),
        ("a gain that is lost and restored", ALLOCATED, [1000, 500, 1000, 500], [-0.5, 0, recovery]),
        ("a regression that returns", ALLOCATED, [1000, 1300, 1000, 1300], [0, recovery, 0.3]),
        ("from zero and back", ALLOCATED, [0, 1000, 0], [0, recovery]),
        ("from zero", ALLOCATED, [0, 1000], [None]),
        ("to zero", ALLOCATED, [1000, 0], [-1]),
        ("past a recovery to zero", ALLOCATED, [1000, 1300, 0], [0, -1]),
        ("a fall that regresses", higher_is_better, [1000, 500, 800], [-0.2, recovery]),
        ("there and back", no_direction, [1000, 2000, 1000], [0, 0]),
    ]
    history_of_levels({(name, metric): levels + levels[-1:] * 3 for name, metric, levels, _ in cases})
    ghc_perf("dashboard", "main", "--all", "-o", "site")
    series = json.loads(re.search(r'id="data">(.*?)</script>', Path("site/index.html").read_text())[1])["series"]
    found = {}
    for number, (_, name, *_) in enumerate(series):
        [part] = Path("site").glob(f"*/series-{number}.js")
        _, points, _ = json.loads("[" + part.read_text().removeprefix("ghcPerfData(").removesuffix(");\n") + "]")
        found[name] = [recovery if point["recovery"] else point["lasting"] for point in points]
    assert found == {name: pytest.approx(lasting) for name, _, _, lasting in cases}


def test_a_verdict_tells_recoveries_and_plain_changes_from_gains():
    ids = history_of_levels({
        ("back", ALLOCATED): [1000, 1300, 1000, 1000, 1000, 1000, 1000],
        ("gain", ALLOCATED): [10**9, 10**9, 100],
        ("back again", ALLOCATED): [1000, 1300, 1300, 1000],
        ("worse for a while", ALLOCATED): [1000, 1000, 1000, 1300, 1000],
        ("neither", "run//rts stats//alloc_rate"): [1000] * 5 + [2000],
        ("negative", ALLOCATED): [-1000] * 6 + [-1950],
    })
    short = [each[:10] for each in ids[::4]]
    ghc_perf("dashboard", "main", "--all", "-o", "site")
    with page("site/index.html") as browser:
        shown(browser)
        verdicts = {row[0]: row[1:3] for row in rows(browser, "#recent")}
        assert [verdicts[each] for each in short[2:6]] == [
            ["improved", "1 better, 1 recovered"], ["regressed", "1 worse, 1 recovered"],
            ["recovered", "1 recovered"], ["changed", "1 changed"]]
        find(browser, "#recovered summary").click()
        assert [row[0] for row in rows(browser, "#recovered")] == [short[4]]
        click(browser, short[2])
        assert [row[:3] for row in rows(browser)[:2]] == [[f"gain {ALLOCATED}", "10000000 times less", "improved"],
                                                          [f"back {ALLOCATED}", "\u221223%", "recovered"]]
        click(browser, f"back {ALLOCATED}")
        assert [label for label, _ in drawn(browser)[0]] == ["mean", "regressed", "recovered"]
        go(browser, f"view=changes&commit={short[6]}")
        assert rows(browser)[0][1:3] == ["\u221295%", "improved"]


def test_a_new_level_is_judged_by_its_step_and_not_by_an_outlier_before_it():
    # The times on both sides of the outlier are near enough for it to be left out of the levels.
    init()
    chance = random.Random(1)
    levels = [1] * 29 + [0.98, 1.5] + [1.03] * 30
    ids = import_history([f"local\tT\tnormal\trun//process//wall_seconds_ns\t{round(chance.gauss(level, 0.01) * 1e9)}\n"
                          for level in levels])
    ghc_perf("dashboard", "main", "-o", "site")
    with page("site/index.html") as browser:
        shown(browser)
        assert [row[0] for row in rows(browser, "#regressed")] == [ids[31][:10]]
        assert click(browser, ids[31][:10]).startswith(f"{ids[31][:10]} regressed: 1 worse")
        [[_, change, verdict, *_]] = rows(browser)
        assert change.startswith("\u2212")
        assert verdict == "regressed from the level before"


def allocations(**tests):
    return "".join(f"local\t{test.replace('_', '-')}\tnormal\t{ALLOCATED}\t{value}\n" for test, value in tests.items())


def test_the_unmeasured_commits_before_a_range_may_be_the_cause_too():
    init()
    ids = import_history([allocations(T=1000)] * 4 + [None] * 3 + [allocations(T=2000)] * 4)
    ghc_perf("dashboard", f"{ids[5]}..main", "-o", "site")
    with page("site/index.html") as browser:
        assert "by this commit or the 3 before" in shown(browser)
        assert "regressed, by this or the 3 before" in click(browser, ids[7][:10])


def test_the_comparison_starts_with_what_can_be_compared():
    init()
    notes = [allocations(plain=500, sort_merge=1000 + n, sort_quick=2022, **({"gone": 7} if n < 3 else {}))
             for n in range(12)]
    ids = import_history([None, *notes, None])
    git("tag", "v1", ids[1])
    ghc_perf("dashboard", "main", "-o", "site")
    with page("site/index.html", "#view=comparison&by=variants") as browser:
        shown(browser)
        assert [(bar["benchmark"], bar["value"]) for bar in bars(browser)] == [("sort", "+100% 2.022 kB")]
        assert "Left out: 1 benchmark with no figure for default" in choose(browser, "base", "default")

        text = go(browser, f"view=comparison&commits={ids[0]}..HEAD&only=merge")
        assert "These are 8 of the 14 commits" in text
        assert "change from v1" in text
        assert len(bars(browser)) == 7
        assert bars(browser)[-1]["column"] == ids[12][:10]

        go(browser, "view=comparison")
        find(browser, "#commits").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, Keys.ENTER)
        assert find(browser, "#commits").get_property("value") == f"v1 {ids[12][:10]}"

        assert f"Last measured at {ids[3][:10]}: 7 B" in go(browser, f"view=timeline&series=gone {ALLOCATED}")
    ghc_perf("history", "show", "--chart", "chart.html")
    with page("chart.html", f"#series=plain {ALLOCATED}") as browser:
        assert "Now 500 B" in shown(browser)


def test_a_tag_of_a_merged_branch_is_not_the_default_base():
    init()
    fork = commit()
    git("checkout", "-q", "-b", "topic")
    topic = commit("topic", {"a": ""})
    git("tag", "experiment")
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-edit", "--no-ff", "topic")
    for rev in (fork, topic, "HEAD"):
        note(rev, ("local", "T", "normal", ALLOCATED, 1000))
    ghc_perf("dashboard", "-o", "../site")
    with page("../site/index.html", "#view=comparison") as browser:
        shown(browser)
        assert find(browser, "#commits").get_property("value") == f"{fork[:10]} HEAD"


def test_a_crowd_of_tags_is_all_within_reach():
    ids = history_of_levels({("T", ALLOCATED): [1000] * 10})
    tags = [f"a-long-name-of-release-{number}" for number in range(len(ids))]
    git("update-ref", "--stdin", input="".join(f"create refs/tags/{tag} {each}\n" for tag, each in zip(tags, ids)))
    ghc_perf("dashboard", "main", "-o", "site")
    with page("site/index.html", "#view=timeline", PHONE) as browser:
        shown(browser)
        flags = boxes(browser, ".flag")
        [lanes] = boxes(browser, ".tags > div")
        assert [flag["text"] for flag in flags] == tags
        assert max(flag["right"] for flag in flags) <= lanes["right"]
        assert boxes(browser, "canvas")[0]["top"] < PHONE[1] * 0.7
        highest = min(flags, key=lambda flag: flag["top"])["text"]
        ActionChains(browser).scroll_from_origin(ScrollOrigin.from_element(find(browser, ".tags")), 0, -2000).perform()
        wait_for(lambda: boxes(browser, ".tags > div")[0]["top"] >= boxes(browser, ".tags")[0]["top"] - 1)
        assert click(browser, highest).startswith(ids[tags.index(highest)][:10])


def test_a_long_group_starts_with_its_worst_and_says_what_it_leaves_out():
    # Test N regresses by N percent, at a commit of its own. The worst are the oldest.
    count = 104
    ids = history_of_levels({(f"T{n}", ALLOCATED): [1000] * (count + 1 - n) + [1000 + 10 * n] * 2
                             for n in range(1, count + 1)})
    worst_first = [ids[4 * n][:10] for n in range(1, count + 1)]
    ghc_perf("dashboard", "main", "-o", "site")
    with page("site/index.html") as browser:
        shown(browser)
        assert [row[0] for row in rows(browser, "#regressed")] == worst_first[:8]
        assert "These are the largest 100 of 104." in shown(browser, find(browser, "#more-regressed").click)
        assert [row[0] for row in rows(browser, "#regressed")] == worst_first[:100]
        assert browser.switch_to.active_element.text == "Show fewer"
        assert "is the start of" in go(browser, f"view=changes&commit={ids[0][0]}", fails=True)
