"""The report in a headless Chromium."""

import shutil

import duckdb
import pytest
from playwright.sync_api import sync_playwright

from stallwise.cli.commands import main

HOSTILE = "</script><img src=x onerror=alert(1)><b>&amp;"
NAMES = {
    "listing_overview": "title",
    "shop_segments": "shop_name",
    "shop_segment_profiles": "label",
    "description_sentences": "sentence",
    "moderation_queue": "text",
    "deal_drivers": "driver",
    "description_topics": "words",
}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, and afterwards checks that the page made no complaint and no request."""
    page, troubles = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, troubles.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))

    def open_report(published):
        main(["report", "--published", str(published), "--output", str(tmp_path / "report.html")])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert troubles == []


def test_every_section_draws_and_the_controls_work(demo, opened):
    page = opened(demo.published)
    assert page.locator(".finding").count() == 8
    assert page.locator(".scores strong").count() == 9
    assert page.locator(".plot").count() == page.locator(".plot .cartesianlayer").count() > 15
    for card in page.locator(".card:has(select)").all():
        before = card.locator(".panel:visible, .legend").text_content()
        card.locator("select").first.select_option(index=3)
        assert card.locator(".panel:visible, .legend").text_content() != before

    sliders = page.locator(".sliders")
    sliders.locator("input").first.fill("0")
    given = ", ".join(
        f"{label.evaluate('label => label.firstChild.data').strip().replace(' ', '_')}: "
        f"{label.locator('output').text_content()}"
        for label in sliders.locator("label").all()
    )
    prices = demo.rows(f"select round(price, 2) from marts.price_what_if({{{given}}})")
    assert (float(sliders.locator("strong").text_content()),) in prices

    comment = page.locator("#toxicity details").first
    assert comment.inner_text() == "Show"
    comment.locator("summary").click()
    assert len(comment.inner_text()) > 20
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_users_text_stays_text(demo, opened, tmp_path):
    shutil.copy(demo.published, tmp_path / "hostile.duckdb")
    with duckdb.connect(tmp_path / "hostile.duckdb") as published:
        for table, column in NAMES.items():
            published.execute(f"update marts.{table} set {column} = ?", [HOSTILE])
    page = opened(tmp_path / "hostile.duckdb")
    assert page.locator("img").count() == 0
    for section in ("ratings", "prices", "similar_listings", "recommendations", "shops"):
        assert HOSTILE in page.locator(f"#{section}").inner_text()
    for section in ("ratings", "shops"):
        plot = page.locator(f"#{section} .plot").first
        plot.evaluate("plot => Plotly.Fx.hover(plot, [{curveNumber: 1, pointNumber: 0}])")
        assert HOSTILE[:36] in plot.locator(".hovertext").text_content()


def test_a_missing_published_file_is_explained(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["report", "--published", str(tmp_path / "published.duckdb")])
    assert "A `dbt build` that passes writes it" in capsys.readouterr().err
