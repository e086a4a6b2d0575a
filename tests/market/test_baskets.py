import duckdb
import numpy as np
import pandas as pd
import pytest

import stallwise


@pytest.fixture(scope="module")
def market(demo):
    return stallwise.open(demo.folder)


@pytest.fixture(scope="module")
def listings(demo):
    overview = demo.mart("listing_overview")[["listing_id", "category", "is_active"]]
    return overview.merge(demo.input("truth/listings")[["listing_id", "community"]]).set_index("listing_id")


def test_an_anonymous_visitor_gets_the_best_sellers(demo, market):
    best = demo.mart("popular_listings").listing_id.tolist()
    assert market.recommend([]).listing_id.tolist() == best
    assert market.recommend(["listed since the build", None]).listing_id.tolist() == best
    assert market.recommend([], exclude=best[:3], count=7).listing_id.tolist() == best[3:]


def test_a_basket_leads_to_its_own_department_and_never_to_itself(market, listings):
    shares = []
    for _, rows in listings.groupby("community"):
        basket = rows.sample(3, random_state=0).index
        found = market.recommend(basket, count=20)
        assert found["rank"].tolist() == list(range(1, 21))
        assert found.score.is_monotonic_decreasing
        assert listings.is_active[found.listing_id].all()
        assert not set(found.listing_id) & set(basket)
        assert not set(market.recommend(basket, exclude=found.listing_id).listing_id) & set(found.listing_id)
        shares.append(found.listing_id.isin(rows.index).mean())
    # By chance it would be one in eight.
    assert np.mean(shares) > 0.8


def test_a_category_holds_those_below_it_however_it_is_written(market, listings):
    found = market.recommend(listings.index[0], category=" home > KITCHEN ")
    assert len(found) == 10
    assert listings.category[found.listing_id].str.startswith("Home/Kitchen/").all()
    with pytest.raises(stallwise.UserError, match="No listing is in the category 'Home/Kit'"):
        market.recommend([], category="Home/Kit")
    with pytest.raises(stallwise.UserError, match="count must be"):
        market.recommend([], count=0)


def test_sql_gives_the_same_list(market):
    with duckdb.connect() as connection:
        market.register(connection)
        found = connection.sql("select listing_id from stallwise_recommend(['L000001'], count := 4)").fetchall()
    assert [listing for (listing,) in found] == market.recommend(["L000001"], count=4).listing_id.tolist()


def test_a_shop_with_guests_alone_recommends_by_content(project):
    listings = pd.DataFrame({"listing_id": range(40), "category": ["Lamps", "Sofas"] * 20})
    purchases = pd.DataFrame({"listing_id": [1, 1, 3, 2]})
    project.write(listings=listings, purchases=purchases).build("recommendations")
    market = stallwise.open(project.folder)
    assert market.recommend([], count=1).listing_id.item() == "1"
    assert set(market.recommend([0]).listing_id.astype(int) % 2) == {0}
