import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shoppers import TODAY, Shop, rows_of

from stallwise.analyses.recommendations.analysis import Recommendations

IMPERSONAL = ["popularity", "trending", "newest"]


def check_lists(has, liked, products, is_offered, days=None, length=10, **given):
    """Each list is as full as it can be, and holds only what it may."""
    rows = rows_of(has, weight=liked * 1.0, **({} if days is None else {"day_number": days}))
    listings = {"product_number": products, "is_offered": is_offered}
    found = Shop(rows, has.shape[1], len(has), listings, list_length=length, **given).lists()
    likes = (has & liked).sum(axis=0)
    for user in range(len(has)):
        allowed = np.flatnonzero(is_offered & ~np.isin(products, products[has[user]]))
        own = found[found.user_number == user]
        assert own["rank"].tolist() == list(range(1, min(length, len(set(products[allowed]))) + 1))
        assert len(set(products[own.listing_number])) == len(own)
        assert set(own.listing_number) <= set(allowed)
        assert own.score.is_monotonic_decreasing
        passed_over = likes[allowed[~np.isin(products[allowed], products[own.listing_number])]].max(initial=0)
        assert (likes[own.query("score < 0").listing_number] >= passed_over).all()
        assert (likes[own.query("source in ('popularity', 'trending')").listing_number] > 0).all()
        assert (own.because_number.isna() == own.source.isin(IMPERSONAL)).all()
        assert (has & liked)[user, own.because_number.dropna().astype(int)].all()


@pytest.mark.parametrize("method", Recommendations.methods)
@pytest.mark.parametrize(("users", "count"), [(1, 30), (20, 6), (40, 40)], ids=["one user", "few listings", "usual"])
def test_every_method_copes_with_awkward_catalogues(method, users, count):
    has = np.random.default_rng(0).random((users, count)) < 0.3
    # One user has everything.
    has[-1] |= users > 1
    check_lists(has, has, np.arange(count), np.ones(count, bool), recommendations_method=method)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 12), st.integers(1, 60), st.floats(0.05, 1), st.sampled_from([1, 10, 25]))
def test_a_list_holds_no_edition_of_what_its_user_has_and_nothing_off_sale(seed, users, count, density, length):
    random = np.random.default_rng(seed)
    has, liked = random.random((users, count)) < density, random.random((users, count)) < 0.8
    has[0, 0] = liked[0, 0] = True
    days = TODAY - random.integers(0, 1 + seed % 50, has.shape) if seed % 2 else None
    check_lists(has, liked, random.integers(count, size=count), random.random(count) < 0.8, days, length)


@pytest.mark.parametrize("method", ["linear", "autoencoder", "blend"])
def test_every_method_finds_planted_tastes_in_a_catalogue_beyond_one_neighborhood(method):
    is_own = np.arange(600)[:, None] % 4 == np.arange(160) % 4
    has = np.random.default_rng(0).random(is_own.shape) < 0.005 + 0.25 * is_own
    found = Shop(rows_of(has), 160, plan={"neighborhood_size": 60}, recommendations_method=method).lists()
    assert is_own[found.user_number, found.listing_number].mean() > 0.95


def test_what_comes_next_is_offered_and_not_what_came_before():
    """Everyone reads three volumes in a row of one long series, a week apart."""
    random = np.random.default_rng(0)
    first, start = random.integers(0, 97, 1500), TODAY - random.integers(14, 300, 1500)
    rows = {
        "user_number": np.repeat(np.arange(1500), 3),
        "listing_number": (first[:, None] + np.arange(3)).ravel(),
        "day_number": (start[:, None] + 7 * np.arange(3)).ravel(),
    }
    best = Shop(rows, 100).lists().query("rank == 1")
    assert np.mean(best.listing_number == first + 3) > 0.95


def staples(random):
    """Each user buys two listings of their own every tenth or thirtieth day, and one at random in between."""
    rows = []
    for user in range(400):
        often, seldom = random.choice(20), 20 + random.choice(20)
        for visit in range(12 - user % 3):
            basket = [often, 40 + random.choice(300), *([seldom] if visit % 3 == 0 else [])]
            rows += [(user, listing, TODAY - 10 * (12 - user % 3 - visit)) for listing in basket]
    return pd.DataFrame(rows, columns=["user_number", "listing_number", "day_number"])


def test_a_repeat_is_offered_when_it_is_due():
    rows = staples(np.random.default_rng(0))
    shop = Shop(rows, 340)
    found = shop.lists()
    best = found.query("rank == 1 and user_number % 3 > 0")
    assert set(best.source) == {"buy_again"}
    assert (best.listing_number < 20).all()
    assert (best.because_number == best.listing_number).all()
    seldom = found.query("source == 'buy_again' and 20 <= listing_number < 40")
    is_due = seldom.user_number % 3 == 0
    assert seldom.score[is_due].median() > 3 * seldom.score[~is_due].median()
    # New finds are random here, and must not borrow the repeats' score.
    assert shop.metrics["ndcg_10"] > 0.5 > 0.1 > shop.metrics["new_ndcg_10"]


def test_no_repeat_is_offered_if_the_setting_forbids_it_or_the_thing_was_returned():
    rows = staples(np.random.default_rng(0))
    assert Shop(rows, 340, repeat_purchases="never").lists().merge(rows).empty
    returned = rows.assign(weight=(rows.user_number >= 50) * 1.0)
    assert Shop(returned, 340).lists().merge(rows).user_number.min() == 50


def test_a_few_repeats_among_many_purchases_are_no_habit():
    rows = pd.DataFrame(rows_of(np.random.default_rng(0).random((300, 200)) < 0.05))
    assert "buy_again" not in set(Shop(pd.concat([rows, rows[::100]]), 200).lists().source)


def test_goods_that_sell_once_are_matched_by_their_words():
    """There are no categories, and no listing has two buyers."""
    random, kinds = np.random.default_rng(0), np.array(["lamp", "sofa", "violin", "kayak"])
    kind, listed = np.arange(800) % 4, TODAY - random.integers(40, 300, 800)
    titles = [f"{random.choice(['old', 'new', 'red', 'blue'])} {kinds[at]}" for at in kind]
    sold = np.arange(400)
    rows = {"user_number": sold % 100, "listing_number": sold, "day_number": listed[sold] + 20}
    # Those who sent everything back still want a lamp or a sofa.
    rows["weight"] = (sold % 100 >= 10) * 1.0
    shop = Shop(rows, 800, listings={"title": titles, "is_offered": np.arange(800) >= 400, "listed_day": listed})
    found = shop.lists()
    assert set(found.source) == {"similar_listing"}
    assert np.mean(kind[found.listing_number] == found.user_number % 4) > 0.95
    assert (found.because_number % 100 == found.user_number).all()
    # Nothing on sale has sold, so nothing is a best seller.
    assert shop.related().empty


def test_a_new_listing_takes_the_last_place_of_those_who_like_its_like():
    is_own = np.arange(300)[:, None] % 2 == np.arange(61) % 2
    has = (np.random.default_rng(0).random(is_own.shape) < 0.25 * is_own) & (np.arange(61) < 60)
    listings = {"category": ["even", "odd"] * 30 + ["even"], "listed_day": [TODAY - 100] * 60 + [TODAY]}
    new = Shop(rows_of(has), 61, listings=listings).lists().query("listing_number == 60")
    assert new.user_number.tolist() == list(range(0, 300, 2))
    assert set(zip(new["rank"], new.source, strict=True)) == {(10, "similar_listing")}


def test_with_many_users_a_signal_that_tells_nothing_is_given_up():
    random = np.random.default_rng(0)
    is_own = np.arange(2500)[:, None] % 10 == np.arange(300) % 10
    has, categories = random.random(is_own.shape) < 0.3 * is_own, random.choice(list("abc"), 300)
    shop = Shop(rows_of(has), 300, listings={"category": categories}, plan={"is_frugal": True})
    assert "content" not in shop.model.signals
    assert shop.model.ranker.trees is None
    assert shop.metrics["recall_10"] > 0.35


def test_lists_follow_the_demos_tastes(demo):
    lists = demo.mart("recommendations")
    assert set(lists.groupby("user_id").size()) == {10}
    assert set(lists.user_id) == set(demo.input("purchases").user_id.dropna())
    lists = lists.merge(demo.input("truth/users")).merge(demo.input("truth/listings"), on="listing_id")
    # By chance these would be 1 in 8 and 1 in 6.
    assert (lists.community_x == lists.community_y).mean() > 0.7
    assert (lists.style_x == lists.style_y).mean() > 0.4


def test_a_reason_names_what_the_user_did(demo):
    lists = demo.mart("recommendations").dropna(subset="because_listing_id")
    assert set(lists.because_action) == {"bought", "viewed"}
    for action, name in {"bought": "purchases", "viewed": "events"}.items():
        done = set(demo.input(name)[["user_id", "listing_id"]].itertuples(index=False, name=None))
        reasons = lists.loc[lists.because_action == action, ["user_id", "because_listing_id"]]
        assert set(reasons.itertuples(index=False, name=None)) <= done


def test_a_handful_of_returning_buyers_do_not_give_everyone_the_same_list():
    """Of 2,000 who bought once, eight came back, and all of those happened to take the best seller."""
    random, categories = np.random.default_rng(0), np.arange(500) % 10
    first = np.where(np.arange(2000) >= 1900, 0, random.integers(1, 500, 2000))
    rows = {
        "user_number": [*range(2000), *range(8)],
        "listing_number": [*first, *[0] * 8],
        "day_number": [*(TODAY - 200 + np.arange(2000) // 10), *[TODAY] * 8],
    }
    best = Shop(rows, 500, listings={"category": categories.astype(str)}).lists().query("rank == 1")
    assert np.mean(categories[best.listing_number] == categories[first]) > 0.9


def test_a_products_many_variants_do_not_crowd_out_the_other_products():
    product = np.arange(30 * 60) // 60
    listings = {"product_number": product, "title": [f"{('shirt', 'mug')[at % 2]} model{at}" for at in product]}
    found = Shop({"user_number": np.arange(30), "listing_number": 60 * np.arange(30)}, 1800, listings=listings).lists()
    assert (product[found.listing_number] % 2 == found.user_number % 2).all()
