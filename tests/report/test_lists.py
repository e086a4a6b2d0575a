"""The work lists: totals, sorting, paging, filtering and the download."""

import pandas as pd
import pytest

pytestmark = pytest.mark.dbt


def shown_ids(reader, card):
    return [row[0].split("\n")[-1].split(" · ")[0] for row in reader.cells(card)]


def test_paging_sorting_filtering_and_the_download_agree_with_the_warehouse(marketplace, report, reader):
    rows = marketplace.mart("price_suggestions").query("is_active and price_position == 'over'")
    rows = rows.assign(ratio=rows.price / rows.market_price).sort_values(
        ["ratio", "listing_id"], ascending=[False, True]
    )
    card = reader.open(report(marketplace.published), "overpriced").locator("#overpriced")
    seen = shown_ids(reader, "#overpriced")
    while (forward := card.get_by_role("button", name="Next")).is_enabled():
        forward.click()
        seen += shown_ids(reader, "#overpriced")
    assert seen == list(rows.listing_id)

    by_price = card.get_by_role("button", name="Price", exact=True)
    for expected, order in ((rows.price.max(), "descending"), (rows.price.min(), "ascending")):
        by_price.click()
        assert float(reader.cells("#overpriced")[0][2].strip("$").replace(",", "")) == pytest.approx(expected, abs=0.5)
        assert card.locator("th[aria-sort]").get_attribute("aria-sort") == order
    downloaded = pd.DataFrame(reader.download("#overpriced"))
    assert list(downloaded.price.astype(float)) == sorted(rows.price)
    market_prices = downloaded.set_index("listing_id").market_price.astype(float)[rows.listing_id]
    assert list(market_prices) == pytest.approx(list(rows.market_price), abs=0.006)

    card.get_by_role("searchbox").fill(seen[-1])
    assert shown_ids(reader, "#overpriced") == seen[-1:]
    assert reader.text("#overpriced .total") == f"{len(rows)} listings; 1 matches"
    reader.follow(card.locator("tbody a").first)
    assert "Above the market" in reader.text()


def test_placeholders_stand_apart(singapore, report, reader):
    placeholders = singapore.rows("select listing_id from marts.price_suggestions where is_placeholder")
    reader.open(report(singapore.published), "prices")
    ids = {name: {row["listing_id"] for row in reader.download(name)} for name in ("#placeholders", "#overpriced")}
    assert set() < ids["#placeholders"] == {each for (each,) in placeholders}
    assert not ids["#placeholders"] & ids["#overpriced"]


def test_declining_shops_are_listed_with_their_ratings(demo, report, reader):
    trends = demo.mart("shop_trends").query("is_declining").set_index("shop_id")
    reader.open(report(demo.published), "declining")
    ratings = {row["shop_id"]: float(row["recent_rating"]) for row in reader.download("#declining")}
    assert ratings == pytest.approx(trends.recent_rating.to_dict(), abs=1e-4)


def test_a_segment_s_typical_shops_are_links(demo, report, reader):
    [(names,)] = demo.rows("select typical_shops from marts.shop_segment_profiles order by -shop_count, segment_id")[:1]
    page = reader.open(report(demo.published), "segments")
    assert reader.cells("#segments")[0][-1] == names
    assert len(reader.download("#segments")[0]["typical_shop_ids"].split(", ")) == 5
    reader.follow(page.locator("#segments tbody a").first)
    assert names.startswith(reader.text("#panel h1"))


def test_the_whole_queue_is_there_with_its_text_hidden_until_opened(demo, report, reader):
    queue = demo.rows("select comment_id, text from marts.moderation_queue order by rank")
    page = reader.open(report(demo.published), "queue")
    assert [(row["comment_id"], row["text"]) for row in reader.download("#queue")] == queue
    assert queue[0][1] not in reader.text()
    page.locator("#queue summary").first.click()
    assert queue[0][1] in reader.text()
    for name in ("Show all texts", "Next"):
        page.get_by_role("button", name=name).click()
    assert page.locator("#queue details p:visible").all_text_contents() == [text for _, text in queue[10:20]]


def test_long_real_comments_are_whole_and_stay_in_their_card(real_data, edited, report, reader):
    comments = pd.read_csv(real_data / "data/jigsaw/train.csv.zip").comment_text.str.strip()
    longest_word = comments.map(lambda text: max(map(len, text.split()))).nlargest(5).index
    texts = list(comments[[*comments.str.len().nlargest(5).index, *longest_word]])
    published = edited("update moderation_queue set text = $1[rank] where rank <= len($1)", texts)
    for width in (1280, 390):
        reader.page.set_viewport_size({"width": width, "height": 800})
        page = reader.open(report(published), "queue", width=width)
        for summary in page.locator("#queue summary").all():
            summary.click()
        assert page.locator("#queue details p").all_text_contents() == texts
        assert reader.overflowing() == []
    assert [row["text"].removeprefix("'") for row in reader.download("#queue")[:10]] == [
        text.removeprefix("'") for text in texts
    ]
