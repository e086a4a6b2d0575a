import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score
from sklearn.preprocessing import normalize

from stallwise.analyses.recommendations import fitting, linear
from stallwise.analyses.recommendations.analysis import Recommendations
from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.evaluation import HiddenLikes, measure
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.plan import RecommenderPlan
from stallwise.runs.context import Notes


def histories(interactions, liked=None, products=None, is_active=None):
    users, numbers = np.nonzero(interactions)
    count, unknown = interactions.shape[1], np.full(len(users), np.nan)
    events = {
        "user_number": users,
        "listing_number": numbers,
        "is_liked": (interactions if liked is None else liked)[users, numbers],
    }
    listings = {
        "listing_id": [f"L{number}" for number in range(count)],
        "product_number": np.arange(count) if products is None else products,
        "is_active": np.ones(count, bool) if is_active is None else is_active,
        "listed_day": np.full(count, 100),
        "guest_sale_count": np.zeros(count, int),
    }
    return Histories(
        pa.table(events | {"rating_share": unknown, "first_at": unknown}), pa.table(listings), len(interactions)
    )


def recommender(method, rows, similar=None, head_size=1000):
    plan = RecommenderPlan({method: head_size}, refits_on_all_events=True)
    model = fitting.Fitter(plan, 100, 2, 2).fit(method, rows, Notes())
    return Recommender(Catalog.of(model, rows.listings, similar), model.ranking_weights, 1, with_reasons=True)


def lists(method, rows, **options):
    return recommender(method, rows, **options)(rows.of_users(np.arange(rows.user_count))).to_pandas()


def check_lists(method, interactions, liked, products, is_active):
    """Each list is as full as it can be, and holds only what it may."""
    found, likes = (
        lists(method, histories(interactions, liked, products, is_active)),
        (interactions & liked).sum(axis=0),
    )
    for user in range(len(interactions)):
        allowed, own = (
            np.flatnonzero(is_active & ~np.isin(products, products[interactions[user]])),
            found[found.user_number == user],
        )
        assert own["rank"].tolist() == list(range(1, min(10, len(set(products[allowed]))) + 1))
        assert len(set(products[own.listing_number])) == len(own)
        assert set(own.listing_number) <= set(allowed)
        assert own.score.is_monotonic_decreasing
        passed_over = likes[allowed[~np.isin(products[allowed], products[own.listing_number])]].max(initial=0)
        assert (likes[own.query("source == 'popularity'").listing_number] >= passed_over).all()
        assert (interactions & liked)[user, own.query("source != 'popularity'").because_number.astype(int)].all()


@pytest.mark.parametrize("method", Recommendations.methods)
@pytest.mark.parametrize(("users", "count"), [(1, 30), (20, 6), (40, 40)], ids=["one user", "few listings", "usual"])
def test_every_method_copes_with_awkward_catalogues(method, users, count):
    interactions = np.random.default_rng(0).random((users, count)) < 0.3
    # One user has everything.
    interactions[-1] |= users > 1
    check_lists(method, interactions, interactions, np.arange(count), np.ones(count, bool))


@pytest.mark.parametrize("method", fitting.AUTOENCODERS)
def test_every_method_finds_two_planted_tastes_even_beyond_its_size(method):
    is_own = np.arange(300)[:, None] % 2 == np.arange(60) % 2
    found = lists(method, histories(np.random.default_rng(0).random(is_own.shape) < 0.01 + 0.3 * is_own), head_size=40)
    assert is_own[found.user_number, found.listing_number].mean() > 0.95


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(1, 8), st.integers(1, 40), st.floats(0.05, 1))
def test_a_list_holds_no_edition_of_what_its_user_has_and_nothing_inactive(seed, users, count, density):
    random = np.random.default_rng(seed)
    interactions, liked = random.random((users, count)) < density, random.random((users, count)) < 0.8
    interactions[0, 0] = liked[0, 0] = True
    check_lists("linear", interactions, liked, random.integers(count, size=count), random.random(count) < 0.8)


def test_a_new_listing_takes_the_last_place_of_those_who_like_its_like():
    interactions = np.random.default_rng(0).random((50, 60)) < 0.2
    interactions[:, 59] = False
    similar = pa.table({"listing_number": [0], "new_number": [59], "similarity": [0.9]})
    new = lists("linear", histories(interactions), similar=similar).query("listing_number == 59")
    assert new.user_number.tolist() == np.flatnonzero(interactions[:, 0]).tolist()
    assert set(zip(new["rank"], new.source, new.because_number, strict=True)) == {(10, "similar_listing", 0)}


def test_the_linear_links_are_each_listings_ridge_on_the_others(monkeypatch):
    monkeypatch.setattr(linear, "_weighted", lambda interactions: interactions)
    monkeypatch.setattr(linear, "_penalties", lambda counts, penalty: penalty)
    interactions = (np.random.default_rng(0).random((200, 150)) < 0.2).astype(np.float32)
    monkeypatch.setattr("stallwise.numerics.top_k.BLOCK_SCORES", 1)
    links = linear.linear_links(sp.csr_matrix(interactions), 20).toarray()
    for listing in (0, 70, 149):
        expected = (
            Ridge(20, fit_intercept=False)
            .fit(interactions * (np.arange(150) != listing), interactions[:, listing])
            .coef_
        )
        assert links[:, listing] == pytest.approx(expected, abs=1e-4)


def test_lists_follow_planted_tastes(demo):
    lists = demo.mart("recommendations")
    assert set(lists.groupby("user_id").size()) == {10}
    assert set(lists.user_id) == set(demo.input("purchases").user_id.dropna())
    lists = lists.merge(demo.input("truth/users")).merge(demo.input("truth/listings"), on="listing_id")
    # By chance these would be 1 in 8 and 1 in 6.
    assert (lists.community_x == lists.community_y).mean() > 0.7
    assert (lists.style_x == lists.style_y).mean() > 0.4


def test_ndcg_agrees_with_scikit_learn():
    random, shape = np.random.default_rng(0), (60, 30)
    seen = random.random(shape) < 0.3
    hidden = ~seen & (random.random(shape) < 0.3)
    rows, scores = histories(seen), np.zeros(shape)
    found = lists("popularity", rows)
    scores[found.user_number, found.listing_number] = 11 - found["rank"]
    metrics, _ = measure(recommender("popularity", rows), rows, HiddenLikes.of(rows, histories(hidden), 6000))
    assert metrics["ndcg_10"] == pytest.approx(ndcg_score(hidden, scores, k=10))


def test_the_sparse_loss_equals_the_dense_one():
    from stallwise.analyses.recommendations.neural import reconstruction_loss, tf

    random = np.random.default_rng(0)
    embeddings = normalize(random.normal(size=(20, 4))).astype(np.float32)
    whole = sp.random(8, 20, 0.5, rng=random).sign().toarray().astype(np.float32)
    shown = whole * (random.random(whole.shape) < 0.6)
    rebuilt = shown @ embeddings @ embeddings.T - shown
    loss = reconstruction_loss(tf.constant(embeddings), tf.sparse.from_dense(whole), tf.sparse.from_dense(shown))
    assert loss.numpy() == pytest.approx(-np.mean(np.sum(normalize(rebuilt) * normalize(whole), axis=1)), abs=1e-5)
