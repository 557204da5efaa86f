"""Headless Chromium, for the pages. It is slow to start, so all the tests of a process share one."""
import atexit
import functools
import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

DESKTOP = (1280, 800)
PHONE = (360, 640)


@functools.cache
def shared_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update", "--disable-smooth-scrolling",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    atexit.register(browser.quit)
    return browser


def replace_tab(browser):
    """A new tab has no history and no stored state."""
    old = browser.current_window_handle
    browser.switch_to.new_window("tab")
    new = browser.current_window_handle
    browser.switch_to.window(old)
    browser.close()
    browser.switch_to.window(new)


def set_screen(browser, screen):
    """A window cannot be made as narrow as a phone, so the screen is emulated."""
    width, height = screen
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def set_scheme(browser, scheme):
    """SCHEME is light or dark."""
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})


@contextmanager
def page(where, fragment="", screen=DESKTOP, scheme="light", errors_expected=False):
    """Opens a file, or a test's own server. On leaving, the page must have logged no error and fetched nothing else."""
    is_served = str(where).startswith("http://")
    url = where if is_served else Path(where).resolve().as_uri()
    browser = shared_browser()
    replace_tab(browser)
    for log in ("browser", "performance"):
        browser.get_log(log)  # Reading a log empties it.
    set_screen(browser, screen)
    set_scheme(browser, scheme)
    browser.get(url + fragment)
    yield browser
    if not errors_expected:
        assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [each for each in urls if not each.startswith((url, "file:", "data:", "chrome:"))] == []


def find_all(browser, selector):
    return browser.find_elements("css selector", selector)


def find(browser, selector):
    return browser.find_element("css selector", selector)


def contrasts(browser, selector):
    """Gives each element's text with its WCAG contrast ratio, from its computed colours and opacity."""
    def channels(colour):
        return [float(part) for part in colour[colour.index("(") + 1:-1].split(",")]

    def laid_over(below, colour, opacity):
        red, green, blue, alpha = [*channels(colour), 1][:4]
        cover = alpha * opacity
        return [cover * own + (1 - cover) * under for own, under in zip((red, green, blue), below)]

    def luminance(colour):
        shares = [part / 255 for part in colour]
        linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    paper = channels(browser.execute_script("return getComputedStyle(document.body).backgroundColor"))
    styles = browser.execute_script("""return [...document.querySelectorAll(arguments[0])].map(node => {
        const style = getComputedStyle(node);
        return [node.textContent, Number(style.opacity), style.color, style.backgroundColor];
    })""", selector)
    ratios = []
    for text, opacity, *colours in styles:
        darker, lighter = sorted(luminance(laid_over(paper, colour, opacity)) for colour in colours)
        ratios.append((text, (lighter + 0.05) / (darker + 0.05)))
    return ratios
