import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from stallwise import nearest, top_k


@given(st.integers(0, 2**32), st.integers(1, 900), st.integers(1, 12))
def test_the_best_few_are_those_that_sorting_finds(seed, width, k):
    scores = np.random.default_rng(seed).normal(size=(5, width))
    assert (top_k.top_k(scores, k)[0] == np.argsort(-scores, axis=1)[:, :k]).all()


def test_neighbors_agree_with_scikit_learn_across_blocks(monkeypatch):
    monkeypatch.setattr(top_k, "BLOCK_SCORES", 700)
    vectors = normalize(np.random.default_rng(0).normal(size=(200, 5)))
    distances, expected = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors()
    found, similarities = nearest.nearest(vectors)
    assert (found == expected).all()
    assert similarities == pytest.approx(1 - distances)


def test_the_approximate_search_keeps_95_percent_of_the_exact_ten(monkeypatch):
    random = np.random.default_rng(0)
    vectors = normalize(
        random.normal(size=(60, 16))[random.integers(60, size=8000)] + random.normal(0, 0.7, (8000, 16))
    )
    among = np.flatnonzero(random.random(8000) < 0.9)
    exact = nearest.nearest(vectors, among=among)[0]
    monkeypatch.setattr(nearest, "MAX_EXACT_PAIRS", 0)
    monkeypatch.setattr(nearest, "CLUSTER_SIZE", 50)
    found = nearest.nearest(vectors, among=among)[0]
    assert np.isin(found, among).all()
    assert 0.95 <= (found[:, :, None] == exact[:, None]).any(axis=2).mean() < 1
