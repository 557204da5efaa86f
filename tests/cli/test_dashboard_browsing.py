"""Browsing the dashboard of support/sample_history.py, with real keys and clicks. The tests share one site."""
import functools
import itertools
import math
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.mouse_button import MouseButton

from support.browser import DESKTOP, PHONE, find, find_all, page, set_scheme
from support.dashboard import bars, boxes, click, drawn, go, press, rows, shown, state
from support.repos import ALLOCATED, git
from support.sample_history import BROKEN, DEEP, MERGE, ODD, SORTS, SUBJECTS, TAGS, date_of, make_sample_history
from support.tool import ghc_perf, wait_for

MINUS = "\u2212"
ARROW = "\u2192"
RENDER = f"render {ALLOCATED}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`ids` are the short IDs of the main line, and `order` has those of all commits, as the time axis does."""
    folder = tmp_path_factory.mktemp("dashboard")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in [name for name in os.environ if name.startswith("GIT_") and name != "GIT_EXEC_PATH"]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        ids, side = make_sample_history()
        ghc_perf("dashboard", "--title", "Sample", "-o", "../site")
        order = git("rev-list", "--topo-order", "--reverse", "main").split()
    ids, side, order = [[each[:10] for each in group] for group in (ids, side, order)]
    return SimpleNamespace(folder=folder / "site", ids=ids, side=side, order=order)


def visit(site, screen=DESKTOP, **parameters):
    return page(site.folder / "index.html", "#" + urlencode(parameters), screen)


def focus(browser):
    return browser.execute_script("return document.activeElement.id || document.activeElement.innerText")


def scrolled(browser):
    return browser.execute_script("return scrollY")


def test_the_overview_has_a_row_for_each_commit_with_the_worst_first(site):
    with visit(site) as browser:
        assert shown(browser).startswith(f"Newest commit: {site.ids[-1]} unchanged")
        merge, render, mixed = rows(browser, "#regressed")
        assert merge[:3] == [site.ids[MERGE], "regressed", "201 worse"]
        assert merge[3].startswith(f"{SUBJECTS[MERGE]} +80% fib/naive/27 wall_seconds 2 ms {ARROW} 3.6 ms +25% sort/")
        assert merge[3].endswith(f"400 ns {ARROW} 500 ns and 198 more")
        assert merge[4] == "2024-02-10"
        assert render[0] == site.ids[25]
        assert render[3].endswith(f"+10% {RENDER} the lasting part of +50% (200 MB {ARROW} 300 MB)")
        assert mixed[:3] == [site.ids[60], "mixed", "1 worse, 1 better"]
        assert f"+5.0% {ODD}" in mixed[3]
        assert f"{MINUS}50% lex" in mixed[3]
        assert [heading.text for heading in find_all(browser, "h2")] == [
            "Lasting regressions", "Lasting gains", "Recent commits"]


def test_a_recovery_is_no_lasting_gain(site):
    with visit(site) as browser:
        shown(browser)
        worn, beyond_recovery = rows(browser, "#improved")
        assert worn[0] == site.ids[55]
        assert f"{MINUS}37% {ODD}" in worn[3]
        assert beyond_recovery[0] == site.ids[50]
        assert f"{MINUS}10% {DEEP} {ALLOCATED} the lasting part of {MINUS}31%" in beyond_recovery[3]
        find(browser, "#recovered summary").click()
        assert [row[:2] for row in rows(browser, "#recovered")] == [[site.ids[45], "recovered"],
                                                                    [site.ids[30], "recovered"]]
        verdicts = {row[0]: row[1] for row in rows(browser, "#recent")}
        assert [verdicts[site.ids[number]] for number in (45, 50, 77)] == ["recovered", "improved", "broken"]
        click(browser, RENDER)
        assert [row[:6] for row in rows(browser)] == [
            [site.ids[45], "recovered", f"{MINUS}27%", "300 MB", "220 MB", ""],
            [site.ids[25], "regressed", "+50%", "200 MB", "300 MB", "+10%"]]


def test_merges_logs_and_broken_commits(site):
    with visit(site, view="changes", commit=site.ids[MERGE - 1]) as browser:
        shown(browser)
        assert press(browser, Keys.ARROW_RIGHT).startswith(f"{site.ids[MERGE]} regressed: 201 worse")
        assert rows(browser)[0] == ["fib/naive/27 wall_seconds", "+80%", "regressed", "2 ms", "3.6 ms", "+80%"]
        assert press(browser, Keys.ARROW_LEFT).startswith(f"{site.ids[MERGE - 1]} unchanged")
        assert "on a merged branch" in go(browser, f"view=changes&commit={site.side[0]}")
        text = go(browser, "view=changes&commit=HEAD~2")
        assert text.startswith(f"{site.ids[77]} broken, as the build failed")
        assert "<b>Lexer.hs does not compile</b>" in text


def point_of(browser, site, commit):
    """Where on the screen the timeline has this commit, halfway up the plot."""
    return browser.execute_script("""const [{canvas, scales, chartArea}] = charts;
        const {left, top} = canvas.getBoundingClientRect();
        return [left + scales.x.getPixelForValue(arguments[0]), top + (chartArea.top + chartArea.bottom) / 2];
        """, site.order.index(commit))


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_the_time_axis_has_dates_and_every_tag(site, screen):
    def ticks():
        return browser.execute_script("return charts[0].scales.x.ticks.map(tick => [tick.value, ...tick.label])")

    with visit(site, screen, view="timeline", series=RENDER) as browser:
        shown(browser)
        assert len(ticks()) >= 2
        for index, date, commit in ticks():
            assert site.order[index].startswith(commit)
            assert date == f"{date_of(site.ids.index(site.order[index])):%Y-%m-%d}"
        flags = boxes(browser, ".flag")
        [strip] = boxes(browser, ".tags")
        assert sorted(flag["text"] for flag in flags) == sorted(TAGS)
        assert [(a["text"], b["text"]) for a, b in itertools.combinations(flags, 2) if overlap(a, b)] == []
        for flag, stem in zip(flags, boxes(browser, ".stem")):
            x, _ = point_of(browser, site, site.ids[TAGS[flag["text"]]])
            assert stem["left"] == pytest.approx(x, abs=1.5)
            assert flag["left"] <= stem["left"] < flag["right"] <= strip["right"]
            assert strip["top"] <= flag["top"] < flag["bottom"] <= strip["bottom"]
        assert [site.order[dot["x"]] for dot in dict(drawn(browser)[0])["broken"]] == [site.ids[n] for n in BROKEN]

        go(browser, "view=timeline&from=v1.0&to=v1.0.2")
        assert sorted(flag["text"] for flag in boxes(browser, ".flag")) == ["stable", "v1.0", "v1.0.1", "v1.0.2"]
        assert ticks()[0][1] == "2024-01-11 12:00"
        assert click(browser, "v1.0.1").startswith(f"{site.ids[11]} not measured")


def test_an_unmeasured_tag_is_a_baseline_by_its_ancestor(site):
    with visit(site, view="timeline", series=RENDER, baseline="v2.0-rc1") as browser:
        assert f"Now 220 MB, 0% on v2.0-rc1 (as at {site.ids[61]})" in shown(browser)


def mouse(browser, start, end=None, button=MouseButton.LEFT):
    actions = ActionBuilder(browser, duration=0)
    pointer = actions.pointer_action
    pointer.move_to_location(*map(round, start)).pointer_down(button)
    pointer.move_to_location(*map(round, end or start)).pointer_up(button)
    actions.perform()


def tooltip(browser):
    """The first line of the timeline's tooltip, and its figures."""
    return browser.execute_script("""const [{tooltip}] = charts;
        return tooltip.opacity ? [tooltip.title[0], ...tooltip.body.flatMap(part => part.lines)] : null""")


def test_only_a_left_click_in_the_plot_opens_a_commit(site):
    with visit(site, view="timeline", series=RENDER) as browser:
        shown(browser)
        url = browser.current_url
        x, y = point_of(browser, site, site.ids[25])
        [canvas] = boxes(browser, "canvas")
        mouse(browser, (x, y), button=MouseButton.MIDDLE)
        mouse(browser, (x, y), button=MouseButton.RIGHT)
        figures, dates, legend = (canvas["left"] + 10, y), (x, canvas["bottom"] - 50), (x, canvas["bottom"] - 12)
        for outside in (figures, dates, legend):
            mouse(browser, outside)
        mouse(browser, (x, y), (x, y + 60))
        assert browser.current_url == url
        wait_for(lambda: tooltip(browser) == [f"{site.ids[25]}  2024-01-26", "mean: 300 MB", "regressed: 300 MB"])

        assert shown(browser, lambda: mouse(browser, (x, y))).startswith(f"{site.ids[25]} regressed")
        shown(browser, browser.back)
        assert shown(browser, lambda: mouse(browser, point_of(browser, site, site.ids[77]))).startswith(site.ids[77])
        shown(browser, browser.back)
        end, _ = point_of(browser, site, site.ids[30])
        shown(browser, lambda: mouse(browser, (x + 3, y), (end - 3, y)))
        assert (state(browser)["from"], state(browser)["to"]) == (site.ids[25], site.ids[30])


def enter(browser, field, text, fails=False):
    return shown(browser, lambda: find(browser, field).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER), fails)


def test_bars_carry_their_values(site):
    with visit(site, view="comparison", metric=ALLOCATED, commits="v1.0 HEAD") as browser:
        shown(browser)
        assert [(bar["benchmark"], bar["value"]) for bar in bars(browser)] == [
            ("lex", f"{MINUS}50% 4 kB"), (ODD, f"{MINUS}37% 3.15 kB"), (DEEP, f"{MINUS}10% 900 B"),
            ("render", "+10% 220 MB"), ("parse", "0% 100 MB")]
        lengths = [bar["length"] for bar in bars(browser)]
        pixels = lengths[0] / math.log(0.5)
        assert pixels > 100
        assert lengths == pytest.approx([pixels * math.log(ratio) for ratio in (0.5, 0.63, 0.9, 1.1, 1)], abs=1)
        for fill, value in zip(boxes(browser, ".fill"), boxes(browser, ".value")):
            assert value["left"] == pytest.approx(fill["right"], abs=1)


def test_bars_accept_head_and_ranges(site):
    def compared(text):
        enter(browser, "#commits", text)
        return [(bar["column"], bar["value"]) for bar in bars(browser)]

    with visit(site, view="comparison", metric=ALLOCATED, only="render") as browser:
        shown(browser)
        assert find(browser, "#commits").get_property("value") == "v2.0 HEAD"
        # HEAD~39 is the merge. Counting the commits of its branch would lead to other figures.
        assert compared("HEAD~55, HEAD~54 HEAD^^^") == [("HEAD~54", "+50% 300 MB"), ("HEAD^^^", "+10% 220 MB")]
        assert compared(f"{site.ids[44].upper()} v2.0~25") == [(None, f"{MINUS}27% 220 MB")]
        assert compared("HEAD~41..HEAD~38") == [(name, "0% 300 MB") for name in (*site.ids[39:41], "HEAD~38")]
        assert compared("HEAD~4..") == [(name, "0% 220 MB") for name in (site.ids[76], site.ids[78], "HEAD")]
        thinned = compared("stable..HEAD")
        assert len(thinned) == 7
        assert thinned[-1] == ("HEAD", "+10% 220 MB")
        assert "These are 8 of the 70 commits of stable..HEAD" in shown(browser)
        text = enter(browser, "#commits", "v1.0 HEAD~2 HEAD")
        assert f"HEAD~2 is broken, and is left out. Its nearest measured ancestor is {site.ids[76]}." in text


def test_an_unknown_commit_is_named_and_can_be_corrected(site):
    with visit(site, view="comparison", metric=ALLOCATED) as browser:
        shown(browser)
        for text, message in [("v1.0 v9", 'There is no commit or tag "v9" here'),
                              ("v1.0..main", 'There is no commit or tag "main" here'),
                              ("HEAD~80", "HEAD has 79 ancestors here"),
                              ("HEAD^2", "only first parents"),
                              ("HEAD..v1.0", "The older end comes first"),
                              ("v1.0...HEAD", "a range has two dots")]:
            assert message in enter(browser, "#commits", text, fails=True)
            assert focus(browser) == "commits"
        assert "+10% 220 MB" in enter(browser, "#commits", "v1.0 HEAD")


def test_a_new_view_opens_at_its_top_and_back_restores_the_place(site):
    with visit(site) as browser:
        shown(browser)
        find(browser, "#recovered summary").click()
        browser.execute_script("scrollTo(0, 1300)")
        in_sight = next(box["text"] for box in boxes(browser, "#recent a") if box["top"] > 100)
        click(browser, in_sight)
        assert scrolled(browser) == 0
        browser.execute_script("scrollTo(0, 2500)")
        press(browser, Keys.ARROW_LEFT)
        assert scrolled(browser) == 0
        browser.execute_script("scrollTo(0, 900)")
        press(browser, "1")
        assert scrolled(browser) == 0

        shown(browser, browser.back)
        assert scrolled(browser) == 900
        shown(browser, browser.refresh)
        assert scrolled(browser) == 900
        shown(browser, browser.back)
        assert scrolled(browser) == 2500
        shown(browser, browser.back)
        assert scrolled(browser) == 1300
        assert focus(browser) == in_sight
        assert find(browser, "#recovered").get_property("open")
        shown(browser, browser.forward)
        assert scrolled(browser) == 2500


def test_typing_in_a_menu_finds_the_entry(site):
    def typed(text):
        find(browser, "h1").click()  # Leaving the menu ends the last word.
        browser.execute_script("document.getElementById('series').focus()")
        press(browser, text)
        assert focus(browser) == "series"
        assert state(browser)["view"] == "timeline"
        assert find(browser, "#series").get_property("value") == state(browser)["series"]
        return state(browser)["series"]

    with visit(site, view="timeline", series=RENDER) as browser:
        shown(browser)
        # Digits, the slash and the plus are the page's keys when no control has the focus.
        assert typed("sort/random list/1123") == "sort/random list/1123 wall_seconds"
        assert typed("(++) alloc") == f"{ODD} {ALLOCATED}"
        assert "from" not in state(browser)
        assert typed("parse") == f"parse {ALLOCATED}"
        assert typed("NAIVE") == "fib/naive/27 wall_seconds"
        shown(browser, browser.back)
        assert state(browser)["series"] == f"parse {ALLOCATED}"
        press(browser, Keys.ARROW_DOWN)
        assert state(browser)["series"] == RENDER


def test_the_focus_survives_a_redraw(site):
    with visit(site, view="timeline", series=RENDER) as browser:
        shown(browser)
        shown(browser, find(browser, "#in").click)
        press(browser, Keys.ENTER)
        assert focus(browser) == "in"
        assert state(browser)["from"] == site.order[61]

        go(browser, "view=changes&commit=v2.0")
        shown(browser, find(browser, "#older").click)
        assert press(browser, Keys.ENTER).startswith(site.ids[68])
        assert focus(browser) == "older"

        go(browser, "view=comparison")
        find(browser, "#only").click()
        press(browser, "list 19", Keys.ARROW_LEFT, Keys.ARROW_LEFT, "/11")
        assert [bar["benchmark"] for bar in bars(browser)] == ["sort/random list/1119"]

        find(browser, "#commits").send_keys(Keys.END, "~")
        shown(browser, lambda: set_scheme(browser, "dark"))
        press(browser, "3", Keys.TAB)
        assert state(browser)["commits"] == "v2.0 HEAD~3"
        assert focus(browser) == "base"


def test_escape_leaves_the_search(site):
    with visit(site, view="changes", commit="v2.0") as browser:
        shown(browser)
        browser.execute_script("scrollTo(0, 700)")
        press(browser, "/nested, deep")
        assert rows(browser) == [[f"{DEEP} wall_seconds"], [f"{DEEP} {ALLOCATED}"]]
        assert press(browser, Keys.ESCAPE).startswith(site.ids[70])
        assert find(browser, "#search").get_property("value") == ""
        assert scrolled(browser) == 700
        ActionChains(browser).send_keys("/", Keys.ESCAPE).perform()
        assert scrolled(browser) == 700
        press(browser, "3")
        assert state(browser) == {"view": "timeline"}

        press(browser, "/v1.0.2")
        assert press(browser, Keys.ENTER * 2).startswith(site.ids[12])
        assert go(browser, "view=search&q=zzz") == 'Nothing matches "zzz".'
        press(browser, Keys.ESCAPE)
        assert state(browser) == {"view": "overview"}


def test_each_view_has_its_own_title(site):
    with visit(site) as browser:
        shown(browser)
        titles = [browser.title]
        for keys in ["2", Keys.ARROW_LEFT, "3", "4", "5", "/fib"]:
            press(browser, keys)
            titles.append(browser.title)
        assert [title.split(" \u00b7 ") for title in titles] == [
            ["Overview", "Sample"],
            [f"{site.ids[79]} Change number 79", "Changes", "Sample"],
            [f"{site.ids[78]} Change number 78", "Changes", "Sample"],
            [f"{ODD} wall_seconds", "Timeline", "Sample"],
            ["wall_seconds", "Grid", "Sample"],
            ["v2.0 HEAD: wall_seconds", "Comparison", "Sample"],
            ["fib", "Search", "Sample"]]


def test_odd_names_survive_a_url_and_tiny_times_have_their_units(site):
    with visit(site, view="grid") as browser:
        shown(browser)
        assert [box["text"] for box in boxes(browser, ".grid a")] == [ODD, DEEP, "fib/naive/27", *SORTS]
        click(browser, ODD)
        assert shown(browser, browser.refresh).startswith(f"{ODD} wall_seconds")
        assert "Now 12 ns." in shown(browser)
        labels = browser.execute_script("return charts[0].scales.y.ticks.map(tick => tick.label)")
        assert "12 ns" in labels
        assert all(11 < float(label.removesuffix(" ns")) < 13 for label in labels)
        assert "Now 48 \u00b5s." in go(browser, urlencode({"view": "timeline", "series": f"{DEEP} wall_seconds"}))


def test_on_a_phone_the_verdict_and_the_commit_are_on_screen(site):
    width, height = PHONE

    def on_first_screen():
        return [box["text"] for box in boxes(browser, ".id, .toned") if 0 < box["bottom"] <= height]

    def beyond_the_sides():
        return [box["text"] for box in boxes(browser, "nav a, #controls > *, td, .value, .toned, .id, pre, canvas")
                if box["left"] < 0 or box["right"] > width]

    with visit(site, PHONE) as browser:
        shown(browser)
        assert on_first_screen()[:4] == [site.ids[-1], "unchanged", site.ids[MERGE], "regressed"]
        assert beyond_the_sides() == []
        click(browser, site.ids[60])
        assert on_first_screen()[:4] == [site.ids[60], "mixed", "+5.0%", "regressed"]
        assert beyond_the_sides() == []
        for fragment in ["view=changes&commit=HEAD~2", f"view=timeline&series={RENDER}", "view=timeline", "view=grid",
                         "view=comparison&commits=v1.0+HEAD~30+HEAD", "view=search&q=e"]:
            go(browser, fragment)
            assert beyond_the_sides() == []
            assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_failed_load_says_so(site):
    shutil.copytree(site.folder, "site")
    [folder] = Path("site").glob("ghc-perf-data-*")
    whole = (folder / "series-0.js").read_text()
    with page("site/index.html", errors_expected=True) as browser:
        shown(browser)
        for content in ["", whole[:len(whole) // 2], "<html>Not found</html>", 'ghcPerfData("series-0",[],"!");']:
            (folder / "series-0.js").write_text(content)
            assert f"Cannot load {folder.name}/series-0.js: it is damaged" in go(browser, "view=timeline", fails=True)
            go(browser, "view=overview")
        (folder / "series-0.js").unlink()
        assert "series-0.js: it is missing" in go(browser, "view=timeline", fails=True)
        ActionChains(browser).send_keys("4").perform()
        wait_for(lambda: find_all(browser, ".grid [role=alert]") and drawn(browser))
        assert "series-0.js: it is missing" in find(browser, ".grid [role=alert]").text

        (folder / "commits-0.js").unlink()
        text = go(browser, "view=changes", fails=True)
        assert "commits-0.js: it is missing" in text
        assert site.ids[-1] in text
        shutil.copy(site.folder / folder.name / "commits-0.js", folder)
        find(browser, "[role=alert] button").click()
        wait_for(lambda: not find_all(browser, "[role=alert]"))
        assert "fib/naive/27" in shown(browser)


@pytest.fixture
def stalling_server(site):
    """Gives the URL of a host that serves the site, but holds back its list of commits."""
    test_is_over = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.endswith("/commits.js"):
                test_is_over.wait()
            else:
                super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=site.folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        test_is_over.set()
        server.shutdown()


def test_a_load_that_never_ends_says_so(stalling_server):
    with page(stalling_server) as browser:
        shown(browser)
        # The test rings the page's timers itself, to spare the wait.
        browser.execute_script("window.timers = []; window.setTimeout = action => timers.push(action)")
        ActionChains(browser).send_keys("2").perform()
        wait_for(find(browser, "#loading").is_displayed)
        text = shown(browser, lambda: browser.execute_script("timers.forEach(action => action())"), fails=True)
        assert "commits.js: it has not arrived in 30 seconds" in text


def test_enter_waits_for_the_results_of_a_search(stalling_server, site):
    with page(stalling_server) as browser:
        shown(browser)
        ActionChains(browser).send_keys("/", site.ids[25], Keys.ENTER).perform()
        # The test delivers the stalled file itself.
        [part] = site.folder.glob("*/commits.js")
        arrive = part.read_text() + "document.querySelector('script[src$=\"commits.js\"]').onload()"
        shown(browser, lambda: browser.execute_script(arrive))
        assert focus(browser) == site.ids[25]


def test_a_page_that_was_cut_short_says_so(site):
    whole = (site.folder / "index.html").read_bytes()
    Path("index.html").write_bytes(whole[:-1000])
    with page("index.html") as browser:
        assert "the file is incomplete" in " ".join(find(browser, "main").get_property("textContent").split())
