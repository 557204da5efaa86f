"""Using the dashboard as a visitor does, and reading what it shows."""
from urllib.parse import parse_qsl, urlsplit

from selenium.webdriver import ActionChains

from .browser import find


def shown(browser, action=None, fails=False):
    """Does ACTION, waits for the view that it leads to, and gives that view's text on one line."""
    if action:
        browser.execute_script("document.querySelector('#view')?.classList.add('left')")
        action()
    text, failures = browser.execute_async_script("""const [done] = arguments;
        (function check() {
            const view = document.querySelector("#view[aria-busy=false]:not(.left)");
            if (view)
                done([view.innerText, document.querySelectorAll("img, [role=alert]").length]);
            else
                requestAnimationFrame(check);
        })()""")
    assert failures == int(fails), text
    return " ".join(text.split())


def go(browser, fragment, fails=False):
    return shown(browser, lambda: browser.execute_script("location.hash = arguments[0]", fragment), fails)


def click(browser, text):
    """Selenium's own search for a link's text takes seconds on a long page."""
    link = browser.execute_script("return [...document.links].find(link => link.innerText === arguments[0])", text)
    return shown(browser, link.click)


def press(browser, *keys):
    return shown(browser, ActionChains(browser).send_keys(*keys).perform)


def choose(browser, menu, value):
    return shown(browser, find(browser, f"#{menu} > option[value='{value}']").click)


def state(browser):
    return dict(parse_qsl(urlsplit(browser.current_url).fragment))


def rows(browser, within="#view"):
    """The text of each cell, row by row."""
    return browser.execute_script(r"""return [...document.querySelectorAll(arguments[0] + " tbody tr")].map(
        row => [...row.cells].map(cell => cell.innerText.replace(/\s+/g, " ").trim()))""", within)


def boxes(browser, selector):
    """The text of each element, and where it is on the screen."""
    return browser.execute_script("""return [...document.querySelectorAll(arguments[0])].map(
        node => ({text: node.textContent, ...node.getBoundingClientRect().toJSON()}))""", selector)


def bars(browser):
    """Each bar of the comparison. Its length is in pixels, and is negative to the left of zero."""
    return browser.execute_script("""return [...document.querySelectorAll(".bar")].map(bar => {
        const [zero, fill] = [".zero", ".fill"].map(part => bar.querySelector(part).getBoundingClientRect());
        return {
            benchmark: bar.closest("tr").cells[0].innerText,
            column: bar.querySelector(".column")?.innerText,
            value: bar.querySelector(".value").innerText,
            length: (fill.left - zero.left) + (fill.right - zero.left),
        };
    })""")


def drawn(browser):
    """For each chart, a [label, data] for each of its datasets."""
    return browser.execute_script("return charts.map(chart => chart.data.datasets.map(set => [set.label, set.data]))")
