from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from shoppers import TODAY, Shop, rows_of
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score
from sklearn.preprocessing import normalize

from stallwise.analyses.recommendations import features, linear, logit
from stallwise.analyses.recommendations.candidates import Candidates
from stallwise.analyses.recommendations.graph import Graph
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.holdout import hold_out
from stallwise.analyses.recommendations.tuning import tune
from stallwise.numerics.top_k import group_top_k, ndcg


def histories_of(users, listings, days):
    order, count = np.lexsort((listings, days, users)), len(users)
    starts = np.searchsorted(users[order], np.arange(users.max() + 2))
    ones = np.ones(count, np.float32)
    return Histories(starts, listings[order], days[order], 0 * users, ones, np.nan * ones, ones > 0)


def test_the_linear_links_are_each_listings_ridge_on_the_others(monkeypatch):
    monkeypatch.setattr(linear, "PENALTY_POWER", 0)
    likes = (np.random.default_rng(0).random((200, 150)) < 0.2).astype(np.float32)
    graph = Graph(sp.csr_matrix(likes.T), likes.sum(axis=0))
    links = linear.linear_links(graph, graph.neighborhoods(None, 150), linear.Tuning(0.5), 150).toarray()
    for listing in (0, 70, 149):
        ridge = Ridge(0.5 * graph.degrees.mean(), fit_intercept=False)
        expected = ridge.fit(likes * (np.arange(150) != listing), likes[:, listing]).coef_
        assert links[:, listing] == pytest.approx(expected, abs=1e-4)


def test_neighborhoods_give_nearly_the_whole_inverse_where_the_tastes_are_apart():
    is_own = np.arange(400)[:, None] % 4 == np.arange(120) % 4
    graph = Graph.of(sp.csr_matrix(np.random.default_rng(0).random(is_own.shape) < 0.3 * is_own, dtype=np.float32))
    parts = graph.neighborhoods(graph.spectrum(4), 70)
    assert len(parts) > 2
    assert sorted(np.concatenate([part.listings[: part.core_size] for part in parts])) == list(range(120))
    whole, joined = (
        linear.linear_links(graph, each, linear.Tuning(), 70).toarray()
        for each in (graph.neighborhoods(None, 120), parts)
    )
    assert np.linalg.norm(joined - whole) < 0.05 * np.linalg.norm(whole)


def test_the_link_features_count_the_users_listings_that_lead_to_a_candidate(monkeypatch):
    monkeypatch.setattr(features, "LOOKUP_CELLS", 1)
    random = np.random.default_rng(0)
    links = (random.random((50, 50)) * (random.random((50, 50)) < 0.2)).astype(np.float32)
    has, is_candidate = random.random((2, 40, 50)) < 0.1
    profiles = MagicMock(taste=sp.csr_matrix(has, dtype=np.float32), __len__=lambda _: len(has))
    profiles.catalog.strongest_links = sp.csr_matrix(links)
    found = features._link_features(profiles, Candidates(*np.nonzero(is_candidate), {}, {}))
    paths = has[:, :, None] * links
    assert found["links_strongest"] ** 2 == pytest.approx(paths.max(axis=1)[is_candidate], abs=1e-6)
    assert np.expm1(found["links_count"]) == pytest.approx((paths > 0).sum(axis=1)[is_candidate], abs=1e-5)


def test_the_penalty_follows_the_data():
    """Tastes that only sum up call for a strong penalty. Exact pairs, among listings that are all alike, a weak one."""
    random = np.random.default_rng(0)

    def chosen(likes):
        is_hidden = random.random(likes.shape) < 0.15
        seen, wanted = (sp.csr_matrix(likes & part, dtype=np.float32) for part in (~is_hidden, is_hidden))
        graph = Graph.of(seen)
        return tune(graph, graph.neighborhoods(None, likes.shape[1]), seen, wanted).penalty

    is_own = np.arange(600)[:, None] % 3 == np.arange(300) % 3
    paired = np.repeat(random.random((3000, 100)) < random.uniform(0.05, 0.5, 100), 2, axis=1)
    assert chosen(random.random(is_own.shape) < 0.02 + 0.06 * is_own) > 3 * chosen(paired)


def test_the_logit_agrees_with_statsmodels(monkeypatch):
    from statsmodels.discrete.conditional_models import ConditionalLogit

    monkeypatch.setattr(logit, "PENALTY", 1e-6)
    random, trial = np.random.default_rng(0), np.repeat(np.arange(300), 6)
    columns = random.normal(size=(1800, 2)).astype(np.float32)
    utilities = (columns @ [1.0, -0.3] + random.gumbel(size=1800)).reshape(300, 6)
    is_hit = (utilities == utilities.max(axis=1, keepdims=True)).ravel()
    found = logit.Logit.fit(logit.Choices(trial, {"a": columns[:, 0], "b": columns[:, 1]}, is_hit))
    expected = ConditionalLogit(is_hit * 1, columns.astype(float), groups=trial).fit(disp=0)
    assert list(found.weights.values()) == pytest.approx(expected.params, abs=3e-3)
    assert found.loss_without(["b"]) == pytest.approx(expected.tvalues[1] ** 2 / 2 / 300, rel=0.02)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.booleans(), st.integers(1, 40))
def test_nothing_that_a_trial_wants_is_seen_by_the_fit_or_in_its_history(seed, is_dated, most_trials):
    random = np.random.default_rng(seed)
    users = random.integers(30, size=200)
    # Each row has a listing of its own, by which it can be told.
    days = random.integers(1, 60, 200) * is_dated
    seen, trials = hold_out(histories_of(users, np.arange(200), days), 200, most_trials)
    assert 0 < len(trials) <= most_trials
    assert not set(trials.wanted.indices) & {*seen.listing, *trials.histories.listing}
    for trial, wanted in enumerate(trials.wanted):
        earlier = trials.histories.listing[trials.histories.user == trial]
        assert len({*users[earlier], *users[wanted.indices]}) == 1
        assert len(earlier)
        if is_dated:
            assert max(seen.day.max(), days[earlier].max()) < days[wanted.indices].min()


def test_ndcg_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    is_wanted, scores = random.random((60, 40)) < 0.3, random.random((60, 40))
    best = group_top_k(scores.ravel(), np.repeat(np.arange(60), 40), 10)
    found = ndcg(is_wanted.ravel()[best].reshape(60, 10), is_wanted.sum(axis=1))
    assert found.mean() == pytest.approx(ndcg_score(is_wanted, scores, k=10))


def test_the_reported_score_holds_on_the_next_visit():
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(3000), 5)
    listings = np.concatenate([random.choice(40, 5, replace=False) for _ in range(3000)]) * 5 + users % 5
    days = TODAY - random.integers(60, size=3000)[users] - 10 * np.tile(np.arange(5)[::-1], 3000)
    rows = pd.DataFrame({"user_number": users, "listing_number": listings, "day_number": days})
    shop = Shop(rows.drop(rows.index[4::5]), 200)
    hits = shop.lists().merge(rows[4::5])
    assert shop.metrics["recall_10"] == pytest.approx(len(hits) / 3000, abs=0.06)


def test_a_dislike_makes_nothing_related():
    """All who love listing 0 hate listing 1, and some of them love listing 2."""
    random = np.random.default_rng(0)
    has = (random.random((500, 60)) < 0.08) & (np.arange(500)[:, None] >= 100) & (np.arange(60) > 2)
    has[:100, :2] = has[:40, 2] = True
    related = Shop(rows_of(has, weight=has * (np.arange(60) != 1) * 1.0), 60).related()
    assert related.query("listing_number == 0").related_number.tolist() == [2]
    assert 1 not in set(related.related_number)


def test_the_sparse_loss_equals_the_dense_one():
    from stallwise.analyses.recommendations.neural import reconstruction_loss, tf

    random = np.random.default_rng(0)
    embeddings = normalize(random.normal(size=(20, 4))).astype(np.float32)
    whole = sp.random(8, 20, 0.5, rng=random).sign().toarray().astype(np.float32)
    shown = whole * (random.random(whole.shape) < 0.6)
    rebuilt = shown @ embeddings @ embeddings.T - shown
    loss = reconstruction_loss(tf.constant(embeddings), tf.sparse.from_dense(whole), tf.sparse.from_dense(shown))
    assert loss.numpy() == pytest.approx(-np.mean(np.sum(normalize(rebuilt) * normalize(whole), axis=1)), abs=1e-5)


def test_one_date_on_every_row_is_as_none():
    is_own = np.arange(300)[:, None] % 2 == np.arange(60) % 2
    rows = rows_of(np.random.default_rng(0).random(is_own.shape) < 0.3 * is_own)
    undated, stamped = Shop(rows, 60), Shop(rows | {"day_number": TODAY}, 60)
    assert stamped.metrics == undated.metrics
    assert stamped.metrics["recall_10"] > 0.3
