"""Back, the keyboard, a phone's width, and a browser without scripts."""

import pytest

pytestmark = pytest.mark.dbt

STATE = """section => ({
    values: [...section.querySelectorAll("input, select")].map((control) => control.value),
    text: section.innerText,
    marks: [...section.querySelectorAll(".plot")].map((plot) => plot.layout.annotations?.[0]?.text),
})"""


def assert_comes_back(reader, section):
    """From a panel, from another page, and after a reload."""
    page = reader.page
    link = page.locator(f"{section} tbody a").last
    link.scroll_into_view_if_needed()
    before, scrolled = page.locator(section).evaluate(STATE), page.evaluate("scrollY")
    reader.follow(link)
    assert page.locator(section).is_hidden()
    assert reader.back().locator(section).evaluate(STATE) == before
    assert scrolled > 0
    # Chromium rounds the position to whole pixels.
    assert page.evaluate("scrollY") == pytest.approx(scrolled, abs=1)
    page.goto("about:blank")
    assert reader.back().locator(section).evaluate(STATE) == before
    page.reload()
    assert reader.settled().locator(section).evaluate(STATE) == before


def test_lists_and_what_ifs_are_as_they_were_after_back(marketplace, report, reader):
    page = reader.open(report(marketplace.published), "prices")
    untouched = reader.text()
    page.locator("#overpriced").get_by_role("button", name="Market price").click()
    page.locator("#overpriced").get_by_role("button", name="Next").click()
    page.locator("#underpriced").get_by_role("searchbox").fill("1")
    page.locator("#what_if select").first.select_option(index=2)
    page.locator("#what_if input").first.fill("3")
    page.locator("#category_what_if select").first.select_option(index=5)
    assert reader.text() != untouched
    assert_comes_back(reader, "#prices")


@pytest.mark.parametrize(("section", "label"), [("ratings", "Second shop"), ("shops", "Find a shop on the map")])
def test_a_picked_shop_is_still_picked_after_back(demo, report, reader, section, label):
    [(name,)] = demo.rows("select shop_name from marts.shop_scorecards where shop_id = 'S000007'")
    reader.open(report(demo.published), section)
    field = reader.pick(label, "S000007").get_by_role("combobox", name=label)
    field.fill("half typed")
    field.blur()
    assert field.input_value() == name
    assert_comes_back(reader, f"#{section}")


def test_the_keyboard_alone_searches_and_pages(marketplace, report, reader):
    page = reader.open(report(marketplace.published), "prices")
    keys, focused = page.keyboard, page.locator(":focus")
    keys.press("/")
    keys.type("in")
    keys.press("Escape")
    assert page.get_by_role("listbox").count() == 0
    keys.type("in ")
    keys.press("ArrowDown")
    second = page.get_by_role("option").nth(1)
    assert focused.get_attribute("aria-activedescendant") == second.get_attribute("id")
    name = second.inner_text().splitlines()[0]
    keys.press("Enter")
    reader.settled()
    assert focused.inner_text() == reader.text("#panel h1") == name

    reader.back()
    for _ in range(60):
        keys.press("Tab")
        if focused.inner_text() == "Next":
            break
    keys.press("Enter")
    assert focused.inner_text() == "Next"
    assert page.locator("#overpriced").get_by_label("Page").input_value() == "2"


def test_moving_the_focus_through_the_header_does_not_move_the_page(marketplace, report, reader):
    page = reader.open(report(marketplace.published), "underpriced")
    scrolled = page.evaluate("scrollY")
    page.locator("nav a").last.evaluate("link => link.focus({ preventScroll: true })")
    for _ in range(len(reader.places())):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("scrollY") == scrolled > 300
    assert page.locator(":focus").get_attribute("role") == "combobox"


@pytest.mark.parametrize("width", [1280, 390])
def test_every_page_draws_within_its_cards_and_names_its_controls(marketplace, report, reader, width):
    [ids] = marketplace.rows("select listing_id, shop_id from marts.listing_overview order by comment_count desc")[:1]
    reader.page.set_viewport_size({"width": width, "height": 800})
    page, charts = reader.open(report(marketplace.published)), 0
    for place in [*reader.places(), f"listing?id={ids[0]}", f"shop?id={ids[1]}", "search?q=in"]:
        reader.open(report(marketplace.published), place)
        assert reader.overflowing() == [], place
        assert not {"undefined", "null", "NaN", "None"} & set(reader.text().split()), place
        assert page.locator("section:visible .needs-scripts").count() == 0
        controls = page.locator("section:visible :is(input, select)")
        assert controls.evaluate_all("all => all.every((each) => each.ariaLabel || each.labels[0].innerText)")
        for plot in page.locator(".plot:visible").all():
            assert plot.locator(".trace, .hm").count()
            for axis in ("xtick", "ytick"):
                ticks = plot.locator(f".{axis} text").all_text_contents()
                assert len(set(ticks)) == len(ticks), plot.get_attribute("aria-label")
            charts += 1
    assert charts >= 6


def test_without_scripts_the_text_is_there_and_each_gap_says_why(demo, report, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(report(demo.published).as_uri())
    assert "Scripts are off" in page.locator("#no_scripts").inner_text()
    assert page.locator("section:visible").count() == page.locator("nav a").count() == 9
    assert page.locator("#drivers tbody tr").first.is_visible()
    gaps = page.locator("[data-script]").all_inner_texts()
    assert len(gaps) > 20
    assert set(gaps) == {"This needs scripts, which are off here."}
    page.close()
