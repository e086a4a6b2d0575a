"""Prices on a marketplace whose goods are relisted, whose shops differ and whose level moves."""

import numpy as np
import pandas as pd
import pytest

COUNT = 2400
GOODS = ["lamp", "chair", "vase", "rug", "clock", "mirror"]


def marketplace(seed, count=COUNT):
    """Listings, and the price that each would have without its noise."""
    random = np.random.default_rng(seed)
    kind, size = random.integers(len(GOODS), size=count), random.integers(10, size=count)
    listings = pd.DataFrame(
        {
            "listing_id": [f"{number:05}" for number in range(count)],
            "title": [f"{GOODS[at]} {number}" for number, at in enumerate(kind)],
            "category": np.array(GOODS)[kind],
            "shop_id": random.integers(60, size=count),
            "size": size,
            "usual": np.exp(3 + 0.4 * kind + 0.1 * size),
        }
    )
    usual = listings.pop("usual").to_numpy()
    return listings, usual, usual * random.lognormal(0, 0.2, count), random


def covered(found, prices):
    return (found.price_low <= prices) & (prices <= found.price_high)


def test_relistings_with_addresses_of_their_own_do_not_narrow_the_intervals(project):
    listings, _, prices, _ = marketplace(0, 1200)
    is_hidden = np.arange(1200) >= 800
    listings["price"] = np.where(is_hidden, np.nan, prices)
    again = [listings[~is_hidden].assign(listing_id=listings.listing_id + letter) for letter in "ab"]
    everything = pd.concat([listings, *again]).assign(url=lambda rows: "https://shop.example/" + rows.listing_id)
    project.write(listings=everything).build("price_suggestions")
    found = project.mart("price_suggestions").set_index("listing_id").loc[listings.listing_id]
    assert covered(found, prices)[is_hidden].mean() > 0.92
    [(reported,)] = project.rows(
        "select value from stallwise_state.current_metrics where is_chosen and metric = 'rmse_log'"
    )
    assert reported == pytest.approx(0.2, abs=0.04)


def test_suggestions_are_for_today_and_the_market_price_for_its_day_without_the_shop(project):
    listings, usual, prices, random = marketplace(1)
    years_ago, is_dear = random.uniform(0, 3, COUNT), listings.shop_id.to_numpy() < 2
    inflation, markup = 1.15**-years_ago, np.where(is_dear, 2, 1)
    listings["listed_at"] = (pd.Timestamp("2025-06-01") - pd.to_timedelta(years_ago * 365, "D")).date
    listings["price"] = prices * inflation * markup
    # Nothing like the first has been seen, and the second is merely dear.
    listings.loc[0, ["title", "price", "shop_id"]] = "georgian mahogany sideboard", usual[0] * 30, 5
    listings.loc[1, ["price", "shop_id"]] = usual[1] * 5, 5
    project.write(listings=listings).build("price_suggestions")

    found = project.mart("price_suggestions")
    assert np.median((found.suggested_price / usual)[is_dear]) > 1.6
    for rows in (years_ago > 2, years_ago < 1):
        assert np.median((found.suggested_price / usual)[rows & ~is_dear]) == pytest.approx(1, abs=0.04)
    for rows in (years_ago > 2, years_ago < 1, is_dear):
        assert np.median((found.market_price / (usual * inflation))[rows]) == pytest.approx(1, abs=0.07)
    assert (found.price_position[is_dear] == "over").mean() > 0.75
    assert (found.price_position[~is_dear] == "fair").mean() > 0.92
    assert pd.isna(found.price_position[0])
    assert found.price_position[1] == "over"


def test_suggestions_do_not_depend_on_the_unit(project):
    listings, _, prices, _ = marketplace(2, 400)
    found = []
    for unit in (1, 1e-4):
        project.write(listings=listings.assign(price=prices * unit)).build("price_suggestions", accept_changes=True)
        found.append(project.mart("price_suggestions")[["suggested_price", "price_low", "price_high"]] / unit)
    assert np.log(found[1] / found[0]).abs().mean().max() < 0.01


def test_the_demos_market_prices_and_dear_shops_are_recovered(demo):
    truth = demo.input("truth/listings").merge(demo.input("listings")).merge(demo.input("truth/shops"), on="shop_id")
    found = demo.mart("price_suggestions").merge(truth, on="listing_id", suffixes=("", "_true"))
    errors = np.log(found.market_price / found.market_price_true)
    is_dear, is_early = found.markup > 0, found.listed_at < found.listed_at.sort_values().iloc[len(found) // 4]
    for rows in (is_dear, is_early, ~is_early):
        assert abs(errors[rows].median()) < 0.08
    assert (found.price_position[is_dear] == "over").mean() > 0.6
    assert (found.price_position[~is_dear] == "over").mean() < 0.05
