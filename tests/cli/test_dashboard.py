"""The dashboard, in a real browser."""
import os
import random
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from support.browser import find_all, page
from support.repos import commit, cost_history, git, import_history, init, note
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


def shown(browser, action=None):
    """Does ACTION, waits for the view that it leads to, and gives that view's text."""
    before = find_all(browser, "#view") if action else []
    if action:
        action()
    wait_for(lambda: find_all(browser, "#view[aria-busy=false]") not in ([], before))
    assert find_all(browser, "img, [role=alert]") == []
    return find_all(browser, "#view")[0].text


def click(browser, text):
    return shown(browser, browser.find_element("link text", text).click)


def press(browser, keys):
    return shown(browser, ActionChains(browser).send_keys(keys).perform)


def choose(browser, menu, value):
    return shown(browser, find_all(browser, f"#{menu} > option[value='{value}']")[0].click)


def drawn(browser):
    """For each chart, a [label, data] for each of its datasets."""
    return browser.execute_script("return charts.map(chart => chart.data.datasets.map(set => [set.label, set.data]))")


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
        assert f"{ids[40][:10]} regressed 2 worse {HOSTILE}" in text.replace("\n", " ")
        assert text.count("improved") == 3
        text = click(browser, ids[40][:10])
        assert text.count("regressed") == 3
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
        assert lines["improved or changed"][0]["x"] == 25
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
        assert all(0.85 < change < 1.15 for change in first_dataset(browser))
        ActionChains(browser).send_keys(Keys.TAB).click(find_all(browser, "h1")[0]).send_keys("/").perform()
        ActionChains(browser).send_keys("v1.0").perform()
        wait_for(lambda: "q=v1.0" in browser.current_url
                 and ids[10][:10] in browser.execute_script("return main.innerText"))
        browser.set_window_size(380, 800)
        for view in ("Overview", "Changes", "Timeline", "Grid", "Comparison"):
            click(browser, view)
            assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
            assert browser.execute_script("""return [...document.querySelectorAll("tbody td:nth-child(2)")].every(
                cell => cell.getBoundingClientRect().right <= innerWidth)""")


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
        def at(view):
            return shown(browser, lambda: browser.execute_script("location.hash = arguments[0]", view))
        assert f"{ids[15][:10]} or the 2 before" in shown(browser)
        assert f"+20% 500 B at {ids[12][:10]} 600 B regressed, by this or the 2 before +20%" in at("view=changes")
        assert "Now 1 kB." in at(f"view=timeline&from={ids[10]}&to={ids[14]}")
        press(browser, Keys.ARROW_RIGHT)
        press(browser, Keys.ARROW_RIGHT)
        assert f"from={ids[13][:10]}" in browser.current_url
        merge = git("rev-parse", "HEAD").strip()
        assert f"{merge} has no" in at(f"view=comparison&commits={merge}+{ids[0]}+{ids[15]}")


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
        text = shown(browser).replace("\n", " ")
        assert f"{ids[2][:10]} broken" in text
        assert f"{ids[1][:10]} improved" in text
        assert "209 times less 2300 before this range 11" in click(browser, ids[1][:10]).replace("\n", " ")
        shown(browser, browser.back)
        assert "broken, as the build failed" in click(browser, ids[2][:10])
