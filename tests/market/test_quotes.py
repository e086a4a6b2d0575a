import datetime
import re
from concurrent.futures import ThreadPoolExecutor

import marketplace
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stallwise import UserError

DRAFTS = marketplace.listings(60, seed=1).drop(columns=["listing_id", "deal_outcome"])
CAMERA = {
    "title": "antique blue camera",
    "description": "By Nike & sons",
    "category": "Tech/Cameras",
    "brand": "Nike",
    "price": 2200.0,
    "weight_g": 1200,
    "seller_pays_shipping": True,
    "listed_at": "2026-06-30 09:00:00",
}


def test_quotes_find_the_planted_prices_and_the_best_ones(market):
    quotes, fair, grid = market.quote(DRAFTS), marketplace.market_price(DRAFTS), np.geomspace(0.1, 10, 999)
    assert np.abs(np.log(quotes.suggested_price / fair)).median() < 0.08
    assert np.abs(quotes.deal_probability - marketplace.chance(DRAFTS.price / fair)).mean() < 0.07
    best = (quotes.best_price / fair).to_numpy()
    assert np.mean(best * marketplace.chance(best)) > 0.97 * np.max(grid * marketplace.chance(grid))
    assert quotes.reason.isna().all()


def test_the_curve_falls_and_agrees_with_the_quote(market):
    quote = market.quote(CAMERA).iloc[0]
    curve = market.price_curve(CAMERA, np.geomspace(100, 100_000, 500))
    assert (curve.deal_probability.diff().dropna() <= 0).all()
    assert curve.expected_revenue.tolist() == pytest.approx((curve.price * curve.deal_probability).tolist())
    supported = curve[curve.is_supported]
    # The central 99% of a lognormal with a deviation of 0.3.
    assert np.log(supported.price.iloc[[0, -1]] / 2700).tolist() == pytest.approx([-0.77, 0.77], abs=0.2)
    own, best = market.price_curve(CAMERA, [CAMERA["price"], quote.best_price]).itertuples()
    assert (own.deal_probability, best.deal_probability) == pytest.approx(
        (quote.deal_probability, quote.best_price_probability)
    )
    assert best.expected_revenue >= curve.expected_revenue.max() * (1 - 1e-5)


def test_a_draft_without_a_price_is_taken_at_its_suggested_one(market):
    unpriced = market.quote(CAMERA | {"price": None}).iloc[0]
    priced = market.quote(CAMERA | {"price": unpriced.suggested_price}).iloc[0]
    assert unpriced.deal_probability == pytest.approx(priced.deal_probability, abs=1e-3)


@pytest.mark.parametrize(
    "written",
    [
        {"price": "$2,200"},
        {"price": "2.200,00 USD"},
        {"price": "2200", "currency": " usd"},
        {"weight_g": "1,200"},
        {"weight_g": np.float32(1200)},
        {"seller_pays_shipping": "Yes"},
        {"seller_pays_shipping": "oui"},
        {"category": "tech > CAMERAS"},
        {"category": ["Tech", "Cameras"]},
        {"brand": " NIKE "},
        {"description": "<p>By Nike &amp; sons</p>"},
        {"listed_at": "30 June 2026 9:00 AM"},
        {"listed_at": datetime.datetime(2026, 6, 30, tzinfo=datetime.UTC)},
        {"title": None, "NAME": CAMERA["title"]},
        {"weight_g": None, "Weight (g)": 1200},
        {"shop_id": np.nan, "sold_at": "never", "is_active": False, "product_id": pd.NA},
    ],
    ids=str,
)
def test_a_draft_as_people_write_it_gets_the_clean_drafts_quote(market, written):
    pd.testing.assert_frame_equal(market.quote(CAMERA | written), market.quote(CAMERA))


def test_a_bad_draft_gets_a_reason_and_spoils_no_other(market):
    mistakes = [{"price": "cheap"}, {"weight_g": "heavy"}, {"listed_at": "soon"}, {"price": "12 €"}]
    quotes = market.quote([*(CAMERA | mistake for mistake in mistakes), {}, CAMERA])
    assert quotes.reason[:5].tolist() == [
        "price cannot be read: 'cheap'",
        "weight_g cannot be read: 'heavy'",
        "listed_at cannot be read: 'soon'",
        "the price is in EUR, and the seed currency_rates has no rate to USD",
        "the draft is empty",
    ]
    assert quotes[:5].select_dtypes(float).isna().all(axis=None)
    pd.testing.assert_series_equal(quotes.iloc[5], market.quote(CAMERA).iloc[0], check_names=False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda market: market.quote({"titel": "lamp"}), "no column titel. Did you mean title?"),
        (lambda market: market.quote({"title": "a", "Name": "b"}), "more than one column for title"),
        (lambda market: market.quote("lamp"), "not a str"),
        (lambda market: market.quote({"brand": {"name": "Nike"}}), "brand must be text"),
        (lambda market: market.price_curve(CAMERA, [10, 0]), "above zero"),
        (lambda market: market.price_curve(CAMERA, ["dear"]), "list of numbers"),
        (lambda market: market.explain([CAMERA, CAMERA]), "one draft, not 2"),
        (lambda market: market.comparables(CAMERA | {"price": "cheap"}), "price cannot be read"),
        (lambda market: market.comparables(CAMERA, count=0), "count must be"),
        (lambda market: market.moderate(["Hello"]), "the build did not include comment_toxicity"),
    ],
)
def test_a_mistake_is_named(market, call, message):
    with pytest.raises(UserError, match=re.escape(message)):
        call(market)


@given(st.lists(st.sampled_from([*"a'\"\\;-<>&{}%\0\n\ud800é椅", "$1", "$rules"]), max_size=20).map("".join))
def test_any_text_stays_text(market, text):
    draft = {"title": f"lamp {text}", "description": text, "brand": text, "category": text, "shop_id": text}
    suggested = market.quote(draft).suggested_price[0]
    assert 5 < suggested < 3000
    assert market.explain(draft).amount.sum() == pytest.approx(suggested)


def test_a_quote_is_the_same_alone_in_a_batch_and_in_any_thread(market):
    drafts = pd.concat([DRAFTS] * 10).set_axis(range(600, 0, -1))
    batch = market.quote(drafts)
    assert batch.index.equals(drafts.index)
    with ThreadPoolExecutor(4) as threads:
        alone = pd.concat(threads.map(market.quote, drafts[-20:].to_dict("records")))
    pd.testing.assert_frame_equal(alone.set_axis(drafts.index[-20:]), batch[-20:])
    assert market.quote([]).dtypes.equals(batch.dtypes)


def test_a_title_alone_is_flagged_where_listings_have_categories(market):
    drafts = [CAMERA, {"title": CAMERA["title"]}, CAMERA | {"title": "zeppelin of unheard make"}]
    assert market.quote(drafts).has_comparables.tolist() == [True, False, False]


def test_an_explanation_is_in_money_and_adds_up(market):
    rows = market.explain(CAMERA)
    assert rows.amount.sum() == pytest.approx(market.quote(CAMERA).suggested_price[0])
    assert rows.driver.iloc[[0, 1, -1]].tolist() == ["base_price", "category", "other"]
    brand, word = (rows.set_index("value").loc[value] for value in ("Nike", "antique"))
    assert brand.explanation == f"Brand Nike: +${brand.amount:,.0f}"
    assert word.explanation == f'"antique" in the title: +${word.amount:,.0f}'
    assert word.amount > brand.amount > 0
    # They name the brand and the category.
    assert not {"nike", "sons"} & set(rows.value)


def test_the_marts_drivers_are_whole_words_and_columns_and_add_up(planted):
    drivers, prices = planted.mart("price_drivers"), planted.mart("price_suggestions").set_index("listing_id")
    total = prices.base_price + prices.other_amount + drivers.groupby("listing_id").amount.sum()
    assert total.tolist() == pytest.approx(prices.suggested_price.tolist())
    assert set(drivers.driver) <= {*planted.input("listings").columns, "title", "shop"}
    words = drivers[drivers.driver == "title"].groupby("listing_id").value.agg(set)
    assert {"antique", "antiques", "camera"} <= set().union(*words) <= {*marketplace.WORDS, "lamp", "chair", "camera"}
    assert not any({"antique", "antiques"} <= each for each in words)


def test_a_price_alone_is_read_as_it_is_among_others(market):
    """One draft takes the remembered reading of its number's shape."""
    written = ["$1,200", "$3,450", "$0.05", "$10.50", "1 200,50", "$007", "0,75", "2e3 USD", "$1,23,456", "12 or 15"]
    for price in written:
        draft = {"title": "red camera", "category": "Tech/Cameras", "price": price}
        alone, twice = market.quote(draft), market.quote([draft, draft])
        pd.testing.assert_frame_equal(alone, twice[:1], obj=price)
