"""Rankings that are kept from night to night."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from shoppers import TODAY, Shop, rows_of

from stallwise.analyses.recommendations import user_lists
from stallwise.analyses.recommendations.scoring import UserLists
from stallwise.analyses.recommendations.user_lists import MakeLists

USERS, COUNT = 700, 300
SHOWN = ["user_number", "rank", "listing_number", "score", "source", "because_number", "because_action_number"]


@pytest.fixture(scope="module")
def shop():
    random = np.random.default_rng(0)
    has = random.random((USERS, COUNT)) < 0.005 + 0.15 * (np.arange(USERS)[:, None] % 5 == np.arange(COUNT) % 5)
    listings = {"title": [f"kind{at % 5} thing{at % 40}" for at in range(COUNT)], "listed_day": [TODAY - 99] * COUNT}
    rows = rows_of(has, day_number=TODAY - random.integers(1, 90, has.shape))
    return Shop(rows, COUNT, USERS, listings, {"keeps_rankings": True})


def scored(shop, model=None, previous=None, **tables):
    session = shop.context.session
    relations = {
        name: session.from_arrow(pa.Table.from_pandas(rows, shop.tables[name].to_arrow_table().schema))
        for name, rows in tables.items()
    }
    scorer, model = UserLists(shop.context, **shop.tables | relations), model or shop.model
    found = scorer.results(model) if previous is None else scorer.updated(model, session.from_arrow(previous))
    return pa.concat_tables(found).select(scorer.schema.names).cast(scorer.schema)


def shown(table):
    return table.select(SHOWN).to_pandas()


def next_day(shop, off_sale):
    """Listing 0 is gone, so a new one takes its number. User 0 buys that one, and users 1 to 9 an old one."""
    listings = shop.tables["listings"].df()
    listings.loc[0, ["listing_id", "title", "listed_day"]] = "A new one", "kind1 thing1", TODAY
    listings.loc[off_sale, "is_offered"] = False
    bought = shop.rows[:10].assign(user_number=range(10), listing_number=[0, *[7] * 9], day_number=TODAY)
    return {"listings": listings, "interactions": pd.concat([shop.rows.query("listing_number > 0"), bought])}


def test_a_night_ranks_only_changed_histories_and_gives_the_lists_of_a_full_scoring(shop, monkeypatch):
    first = scored(shop)
    tables, ranked_counts, rank = next_day(shop, [11, 12]), [], MakeLists._rankings
    whole = scored(shop, **tables)
    monkeypatch.setattr(
        MakeLists,
        "_rankings",
        lambda task, rows, *rest: ranked_counts.append(rows.user_count) or rank(task, rows, *rest),
    )
    night = scored(shop, previous=first, **tables)
    assert sum(ranked_counts) == len({*range(10), *shop.rows.query("listing_number == 0").user_number})
    pd.testing.assert_frame_equal(shown(night), shown(whole))

    lists = shown(night)
    assert (lists.groupby("user_number").size() == 10).all()
    assert {11, 12} <= set(shown(first).listing_number)
    assert not {11, 12} & set(lists.listing_number)
    assert (lists.query("listing_number == 0").user_number % 5 == 1).sum() > 0.9 * USERS / 5
    assert lists.merge(tables["interactions"], on=["user_number", "listing_number"]).empty

    # What is back on sale is back in the lists.
    pd.testing.assert_frame_equal(shown(scored(shop, previous=night)), shown(first))


@pytest.mark.parametrize("off_sale", [None, range(100, 130)], ids=["the fit's day", "a tenth has gone"])
def test_lists_are_those_of_todays_listings(shop, off_sale):
    tables, plain = next_day(shop, off_sale) if off_sale else {}, replace(shop.model, fit_day_listings=None)
    found = scored(shop, previous=scored(shop), **tables)
    pd.testing.assert_frame_equal(shown(found), shown(scored(shop, plain, **tables)))


def test_the_size_of_the_blocks_changes_no_list(shop, monkeypatch):
    """Some blocks then have a new listing or a best seller to add, and some have none."""
    tables = next_day(shop, [11, 12])
    whole = scored(shop, **tables)
    monkeypatch.setattr(user_lists, "COMPLETED_USERS", 3)
    monkeypatch.setattr(user_lists, "BLOCK_USERS", 50)
    pd.testing.assert_frame_equal(shown(scored(shop, **tables)), shown(whole))


def test_a_best_seller_that_is_back_in_stock_does_not_wait_for_the_next_fit():
    has = np.random.default_rng(0).random((USERS, COUNT)) < np.where(np.arange(COUNT) == 5, 0.7, 0.02)
    shop = Shop(rows_of(has), COUNT, USERS, {"is_offered": np.arange(COUNT) != 5}, {"keeps_rankings": True})
    shop.model = replace(shop.model, signals=["popular"], fit_day_listings=shop.tables["listings"].to_arrow_table())
    lists = shown(scored(shop, previous=scored(shop), listings=shop.tables["listings"].df().assign(is_offered=True)))
    assert set(lists.query("listing_number == 5 and score > 0").user_number) >= set(
        np.flatnonzero(~has[:, 5] & has.any(axis=1))
    )
