import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from stallwise import top_k
from stallwise.shops.ppmi import ppmi, shop_vectors
from stallwise.shops.segments import OUTLIER, find_segments, map_positions


def test_planted_communities_are_recovered(demo):
    community = demo.input("truth/shops").set_index("shop_id").community
    neighbors, segments = demo.mart("shop_neighbors"), demo.mart("shop_segments").dropna(subset="segment_id")
    assert (neighbors.shop_id.map(community) == neighbors.neighbor_shop_id.map(community)).mean() > 0.95
    assert len(segments) > 0.9 * len(community)
    assert adjusted_mutual_info_score(segments.shop_id.map(community), segments.segment_id) > 0.95


def test_small_shops_and_shops_with_no_shared_buyer_get_no_neighbors(project):
    buyers = {"a": "123", "b": "124", "c": "3456", "d": "456", "small": "12", "apart": "xyz", "also apart": "uvw"}
    project.write(
        purchases=pd.DataFrame([{"user_id": user, "shop_id": shop} for shop in buyers for user in buyers[shop]])
    )
    project.build("shop_neighbors", "shop_segments", shop_min_buyers=3)
    neighbors = project.mart("shop_neighbors")
    assert set(neighbors.shop_id) == set(neighbors.neighbor_shop_id) == set("abcd")
    assert neighbors.query("rank == 1").neighbor_shop_id.tolist() == list("badc")
    segments = project.mart("shop_segments").set_index("shop_id").segment_id
    assert "small" not in segments
    assert segments[["apart", "also apart"]].isna().all()


def test_ppmi_of_a_small_table():
    found = ppmi(sp.csr_matrix([[3.0, 1.0], [0.0, 4.0]])).toarray()
    assert found == pytest.approx(np.log([[2, 1], [1, 1.6]]))


def test_neighbors_agree_with_scikit_learn_across_blocks(monkeypatch):
    monkeypatch.setattr(top_k, "BLOCK_SCORES", 700)
    vectors = normalize(np.random.default_rng(0).normal(size=(100, 5)))
    distances, expected = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors()
    found, similarities = top_k.nearest(vectors)
    assert (found == expected).all()
    assert similarities == pytest.approx(1 - distances)


@given(st.integers(0, 2**32), st.integers(3, 30), st.integers(1, 12), st.integers(1, 3))
def test_any_small_marketplace_gets_segments_and_a_finite_map(seed, shops, buyers, twins):
    bought = np.repeat(np.random.default_rng(seed).random((shops, buyers)) < 0.4, twins, axis=0).astype(float)
    vectors = shop_vectors(sp.csr_matrix(bought @ bought.T))
    assume(vectors.any())
    segments = find_segments(vectors, top_k.nearest(vectors)[1][:, 0])
    sizes = np.bincount(segments)[OUTLIER + 1 :]
    assert (sizes >= 3).all()
    assert (np.diff(sizes) <= 0).all()
    positions = map_positions(vectors, segments)
    assert positions.shape == (len(bought), 2)
    assert np.isfinite(positions).all()
