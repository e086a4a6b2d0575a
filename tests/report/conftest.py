"""Reports, and a reader who opens them in a headless Chromium."""

import base64
import csv
import gzip
import json
import re
import shutil
from functools import cache
from urllib.parse import urlencode

import duckdb
import pytest
from playwright.sync_api import sync_playwright
from support import slow

from stallwise.cli.commands import main


class Reader:
    def __init__(self, page):
        self.page = page

    def open(self, report, place="overview", **values):
        self.page.goto(f"{report.as_uri()}#{place}{'?' * bool(values)}{urlencode(values)}")
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("main[aria-busy=false]")
        return self.page

    def follow(self, link):
        link.click()
        return self.settled()

    def back(self):
        self.page.go_back()
        return self.settled()

    def pick(self, label, query):
        field = self.page.get_by_role("combobox", name=label)
        field.fill(query)
        field.press("Enter")
        return self.settled()

    def text(self, selector="main"):
        return self.page.locator(selector).inner_text()

    def cells(self, card):
        rows = self.page.locator(f"{card} tbody tr")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")

    def facts(self):
        pairs = self.page.locator("section:visible .facts div")
        return dict(pairs.evaluate_all("pairs => pairs.map(pair => [...pair.children].map(part => part.innerText))"))

    def download(self, card):
        with self.page.expect_download() as started:
            self.page.locator(card).get_by_role("button", name="Download CSV").click()
        with started.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def places(self):
        return self.page.locator("nav a").evaluate_all("links => links.map(link => link.hash.slice(1))")

    def overflowing(self):
        """The text of whatever reaches beyond its card, or beyond the page."""
        return self.page.evaluate("""() => {
            const outer = (part) => (part.parentElement.closest(".card") ?? document.body).getBoundingClientRect();
            return [...document.querySelectorAll("section:not([hidden]) *:not(.plot *)")]
                .filter((part) => part.getBoundingClientRect().right > outer(part).right + 1)
                .map((part) => part.textContent.slice(0, 60));
        }""")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )


@pytest.fixture
def reader(browser):
    """Afterwards checks that the page made no complaint and no request."""
    page, troubles = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: troubles.append(str(trouble)))
    local = ("file:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or troubles.append(request.url))
    yield Reader(page)
    page.close()
    assert troubles == []


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Writes the report of a published file, once for each set of options."""

    @cache
    def write(published, *options):
        output = tmp_path_factory.mktemp("report") / "report.html"
        main(["report", "--published", str(published), "--output", str(output), *options])
        return output

    return write


@pytest.fixture(params=["demo", *slow("singapore")])
def marketplace(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def edited(demo, tmp_path):
    """The demo's published file after some statements, for the states that its build does not reach."""

    def edit(statements, *values):
        if not (published := tmp_path / "edited.duckdb").exists():
            shutil.copy(demo.published, published)
        with duckdb.connect(published) as session:
            session.execute("use marts")
            session.execute(statements, values or None)
        return published

    return edit


@pytest.fixture(scope="session")
def unpacked():
    """All that a file holds, as someone would find it who took it apart: its text, and its rows by column."""

    def unpack(report):
        page, data = re.fullmatch(r'(.*)id="embedded">(.*?)</script>.*', report.read_text("utf-8"), re.DOTALL).groups()
        embedded, tables = json.loads(data), {}
        texts = [page, gzip.decompress(base64.b64decode(embedded["settings"])).decode()]
        for name, packed in embedded["rows"].items():
            tables[name] = {}
            for chunk in packed["chunks"]:
                texts.append(gzip.decompress(base64.b64decode(chunk)).decode())
                for column, values in json.loads(texts[-1]).items():
                    tables[name].setdefault(column, []).extend(values)
        return "\n".join(texts), tables

    return unpack
