import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from stallwise.numerics import nearest, top_k
from stallwise.numerics.nearest import Search


@given(st.integers(0, 2**32), st.integers(1, 9000), st.integers(1, 12))
def test_the_best_few_are_those_that_sorting_finds(seed, width, k):
    scores = np.random.default_rng(seed).normal(size=(5, width))
    assert (top_k.top_k(scores, k)[0] == np.argsort(-scores, axis=1)[:, :k]).all()


def test_neighbors_agree_with_scikit_learn_across_blocks(monkeypatch):
    monkeypatch.setattr(top_k, "BLOCK_SCORES", 700)
    monkeypatch.setattr(nearest, "BATCH_ROWS", 150)
    vectors = normalize(np.random.default_rng(0).normal(size=(200, 5)))
    distances, expected = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors()
    found, similarities = Search().nearest(vectors)
    assert (found == expected).all()
    assert similarities == pytest.approx(1 - distances)


def test_the_approximate_search_keeps_95_percent_of_the_exact_ten(monkeypatch):
    random = np.random.default_rng(0)
    vectors = normalize(
        random.normal(size=(60, 16))[random.integers(60, size=8000)] + random.normal(0, 0.7, (8000, 16))
    )
    among = np.flatnonzero(random.random(8000) < 0.9)
    exact = Search().nearest(vectors, among=among)[0]
    monkeypatch.setattr("stallwise.numerics.clustered_search.CLUSTER_SIZE", 50)
    found = Search(is_exact=False).nearest(vectors, among=among)[0]
    assert np.isin(found, among).all()
    assert 0.95 <= (found[:, :, None] == exact[:, None]).any(axis=2).mean() < 1


@given(st.integers(0, 2**32), st.integers(3, 300), st.integers(1, 40), st.integers(1, 5))
def test_an_approximate_list_is_full_in_order_and_without_its_own_row(seed, count, k, copies):
    random = np.random.default_rng(seed)
    vectors = np.repeat(normalize(random.normal(size=(count, 4))), copies, axis=0).astype(np.float32)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stallwise.numerics.clustered_search.CLUSTER_SIZE", 8)
        found, scores = Search(is_exact=False).nearest(vectors, k)
    assert {len(set(others) - {row}) for row, others in enumerate(found)} == {min(k, len(vectors) - 1)}
    assert scores == pytest.approx(np.einsum("ij,ikj->ik", vectors, vectors[found]), abs=1e-5)
    assert (np.diff(scores) <= 1e-6).all()
