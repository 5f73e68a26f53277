"""A real browser for the replay's tests. It opens only the files that they write, and can look up no host."""

import atexit
import os
import shutil
from functools import cache

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

DESKTOP, PHONE = (1366, 768), (360, 740)


@cache
def chromium():
    if not (driver := shutil.which("chromedriver")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "the replay's tests need a browser: sudo apt install chromium chromium-driver"
        )
    options = webdriver.ChromeOptions()
    # Chromium's sandbox does not start for root, which CI is.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    options.add_argument("--no-proxy-server")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    atexit.register(browser.quit)
    return browser


class Page:
    """A replay, open in the one browser that the tests share."""

    def __init__(self, path, size=DESKTOP, link="", in_frame=False):
        self.browser = browser = chromium()
        self.use_screen(size)
        browser.get(path.as_uri() + link)
        if in_frame:
            browser.switch_to.frame(0)
        self.wait(lambda: self.texts("section"))

    def use_screen(self, size):
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": size == PHONE})

    def wait(self, condition):
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def ask(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def each(self, selector, expression):
        """The value of some JavaScript for each element `e`."""
        return self.ask(f"[...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    @property
    def step(self):
        return int(self.texts("#step")[0].removeprefix("step ").replace(",", ""))

    @property
    def complaints(self):
        """Errors in the script, and whatever the page tried to load."""
        loaded = self.ask("performance.getEntriesByType('resource').map((entry) => entry.name)")
        return [*self.browser.get_log("browser"), *loaded]

    def press(self, key, holding=None):
        keys = webdriver.ActionChains(self.browser)
        (keys.key_down(holding).send_keys(key).key_up(holding) if holding else keys.send_keys(key)).perform()

    def touch(self, selector, across=0.5, to=None):
        """A tap, or a swipe, at shares of an element's width."""
        box = self.boxes(selector)[0]
        points = [
            {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
            for share in ([across] if to is None else [across, (across + to) / 2, to])
        ]
        events = [("touchStart", points[:1]), *(("touchMove", [point]) for point in points[1:]), ("touchEnd", [])]
        for kind, touches in events:
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
