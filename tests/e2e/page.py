"""An exported page in headless Chromium, used with real keys and clicks. It opens only local files."""

import base64
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync", "dev-shm-usage")


def start_chromium(profile):
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    assert all(programs), "the page's tests need chromium and chromium-driver, which ./dev test installs"
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    flags = ["--headless", "--no-first-run", "--window-size=1400,900", f"--user-data-dir={profile}"]
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*flags, *as_root, *(f"--disable-{what}" for what in QUIET)):
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(programs[1]), options=options)


class Page:
    def __init__(self, browser, path, fragment=""):
        self.browser, self.path = browser, path
        browser.get("about:blank")
        browser.get(path.as_uri() + fragment)

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def text(self, selector):
        """As it is shown, so nothing where it is hidden."""
        return self.one(selector).text

    def click(self, within, text):
        """The first link or button that begins with the text."""
        code = """
          const all = document.querySelectorAll(`${arguments[0]} :is(a, button)`);
          const found = [...all].find((each) => each.textContent.startsWith(arguments[1]));
          found.scrollIntoView({ block: "nearest" });
          return found;
        """
        self.script(code, within, text).click()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def focused(self):
        return self.browser.switch_to.active_element.text

    def first_matches(self, queries):
        """What leads the panel's list, or None, as each is pasted into the search."""
        code = """
          const search = document.getElementById("search");
          return arguments[0].map((query) => {
            search.value = query;
            search.dispatchEvent(new Event("input"));
            return document.querySelector("#panel td a")?.textContent;
          });
        """
        # Chromium ignores a page that changes its address more than 200 times in ten seconds.
        found = []
        for start in range(0, len(queries), 100):
            self.browser.refresh()
            found += self.script(code, queries[start : start + 100])
        return dict(zip(queries, found, strict=True))

    def matches(self, query):
        self.first_matches([query])
        return self.texts("#panel td:first-child a")

    def place(self):
        """The panel's heading, and the port that it marks."""
        return self.texts("#panel h2") + self.texts("#panel [aria-current] tr:first-child td:first-child")

    def wait_for(self, *place):
        WebDriverWait(self.browser, 30, 0.02).until(lambda _: self.place() == list(place), f"never came to {place}")

    def is_in_sight(self, selector):
        code = """
          const wanted = document.querySelector(arguments[0]), box = wanted.getBoundingClientRect();
          return wanted.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        """
        return self.script(code, selector)

    def printed(self, **paper):
        pdf = self.path.with_suffix(".pdf")
        pdf.write_bytes(base64.b64decode(self.browser.execute_cdp_cmd("Page.printToPDF", paper)["data"]))
        return pdf
