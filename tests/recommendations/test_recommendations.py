import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score
from sklearn.preprocessing import normalize

from stallwise.recommendations.analysis import Recommendations, every_list
from stallwise.recommendations.histories import Histories
from stallwise.recommendations.lists import Recommender
from stallwise.recommendations.methods import fit_popularity


def histories(had, liked, products, is_active):
    users, numbers = np.nonzero(had)
    table = pa.table({"user_number": users, "listing_number": numbers, "is_liked": liked[users, numbers]})
    ids = [f"L{number}" for number in range(had.shape[1])]
    return Histories(table, pa.table({"listing_id": ids, "product_number": products, "is_active": is_active}), len(had))


def test_lists_follow_planted_tastes(demo):
    lists = demo.mart("recommendations")
    assert set(lists.groupby("user_id").size()) == {10}
    assert set(lists.user_id) == set(demo.input("purchases").query("status == 'completed'").user_id)
    lists = lists.merge(demo.input("truth/users")).merge(demo.input("truth/listings"), on="listing_id")
    # By chance these would be 1 in 8 and 1 in 6.
    assert (lists.community_x == lists.community_y).mean() > 0.7
    assert (lists.style_x == lists.style_y).mean() > 0.4


@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 40), st.floats(0.05, 1), st.floats(0, 1))
def test_a_list_is_as_full_as_it_can_be_and_holds_only_what_it_may(seed, users, count, density, embedded_share):
    random = np.random.default_rng(seed)
    had, liked = random.random((users, count)) < density, random.random((users, count)) < 0.8
    had[0, 0] = liked[0, 0] = True
    products, is_active = random.integers(count, size=count), random.random(count) < 0.8
    rows = histories(had, liked, products, is_active)
    embedded = np.flatnonzero(random.random(count) < embedded_share)
    model = fit_popularity(rows) | {
        "embedded": rows.listings.take(embedded),
        "embeddings": random.normal(size=(len(embedded), 3)).astype(np.float32),
    }
    found = [row for table in every_list(model, rows) for row in table.to_pylist()]
    likes = (had & liked).sum(axis=0)
    for user in range(users):
        allowed = np.flatnonzero(is_active & ~np.isin(products, products[had[user]]))
        own = [row for row in found if row["user_number"] == user]
        picked = {row["listing_number"] for row in own}
        assert [row["rank"] for row in own] == list(range(1, min(10, len(allowed)) + 1))
        assert len(picked) == len(own)
        assert picked <= set(allowed)
        passed_over = max((likes[number] for number in set(allowed) - picked), default=0)
        assert all(likes[row["listing_number"]] >= passed_over for row in own if row["source"] == "popularity")


def test_ndcg_agrees_with_scikit_learn():
    random, shape = np.random.default_rng(0), (60, 30)
    seen = random.random(shape) < 0.3
    hidden = ~seen & (random.random(shape) < 0.3)
    seen_rows, hidden_rows = (histories(had, had, np.arange(30), np.ones(30, bool)) for had in (seen, hidden))
    model = fit_popularity(seen_rows)
    scores = np.zeros(shape)
    for row in pa.concat_tables(every_list(model, seen_rows)).to_pylist():
        scores[row["user_number"], row["listing_number"]] = 11 - row["rank"]
    metrics = Recommendations(None, None, None).evaluate(lambda rows: Recommender(model, rows), seen_rows, hidden_rows)
    assert metrics["ndcg_10"] == pytest.approx(ndcg_score(hidden, scores, k=10))


def test_the_sparse_loss_equals_the_dense_one():
    from stallwise.recommendations.training import reconstruction_loss, tf

    random = np.random.default_rng(0)
    embeddings = normalize(random.normal(size=(20, 4))).astype(np.float32)
    whole = sp.random(8, 20, 0.5, rng=random).sign().toarray().astype(np.float32)
    shown = whole * (random.random(whole.shape) < 0.6)
    rebuilt = shown @ embeddings @ embeddings.T - shown
    loss = reconstruction_loss(tf.constant(embeddings), tf.sparse.from_dense(whole), tf.sparse.from_dense(shown))
    assert loss.numpy() == pytest.approx(-np.mean(np.sum(normalize(rebuilt) * normalize(whole), axis=1)), abs=1e-5)
