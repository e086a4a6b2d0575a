from itertools import pairwise

import duckdb
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_mutual_info_score, calinski_harabasz_score, silhouette_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from stallwise.analyses.shops import segments
from stallwise.analyses.shops.latent import latent_vectors
from stallwise.analyses.shops.layout import map_positions
from stallwise.analyses.shops.neighbors import shop_neighbors
from stallwise.analyses.shops.plan import ShopsPlan
from stallwise.analyses.shops.ppmi import ppmi, ppmi_vectors
from stallwise.numerics.nearest import Search
from stallwise.runs.context import Notes
from stallwise.runtime.engine import LocalEngine


def find_segments(vectors, method="kmeans"):
    cosines, plan = Search().nearest(vectors)[1][:, 0], ShopsPlan.for_size(len(vectors))
    return segments.find_segments(vectors, cosines, method, None, plan, Notes())


def test_planted_communities_are_recovered(demo):
    community = demo.input("truth/shops").set_index("shop_id").community
    neighbors, placed = demo.mart("shop_neighbors"), demo.mart("shop_segments").dropna(subset="segment_id")
    assert (neighbors.shop_id.map(community) == neighbors.neighbor_shop_id.map(community)).mean() > 0.95
    assert len(placed) > 0.9 * len(community)
    assert adjusted_mutual_info_score(placed.shop_id.map(community), placed.segment_id) > 0.95


def test_small_shops_and_shops_with_no_shared_buyer_get_no_neighbors(project):
    buyers = {"a": "123", "b": "124", "c": "3456", "d": "456", "small": "12", "apart": "xyz", "also apart": "uvw"}
    project.write(
        purchases=pd.DataFrame([{"user_id": user, "shop_id": shop} for shop in buyers for user in buyers[shop]])
    )
    project.build("shop_neighbors", "shop_segments", shop_min_buyers=3)
    neighbors = project.mart("shop_neighbors")
    assert set(neighbors.shop_id) == set(neighbors.neighbor_shop_id) == set("abcd")
    assert neighbors.query("rank == 1").neighbor_shop_id.tolist() == list("badc")
    placed = project.mart("shop_segments").set_index("shop_id").segment_id
    assert "small" not in placed
    assert placed[["apart", "also apart"]].isna().all()


def test_ppmi_of_a_small_table():
    found = ppmi(np.array([[3.0, 1.0], [0.0, 4.0]]), np.array([3 / 8, 5 / 8]))
    assert found == pytest.approx(np.log([[2, 1], [1, 1.6]]))


def test_shop_vectors_follow_from_the_shared_buyers_that_sql_counts(monkeypatch):
    monkeypatch.setattr("stallwise.analyses.shops.ppmi.BATCH_SHOPS", 25)
    monkeypatch.setattr("stallwise.analyses.shops.ppmi.MAX_BUYER_SHOPS", 59)
    bought = np.random.default_rng(0).random((400, 60)) < 0.1
    # A robot, who is left out.
    bought[0] = True
    pairs = duckdb.from_df(pd.DataFrame(np.argwhere(bought)[60:], columns=["buyer", "shop"])).query(
        "visits",
        """select own.shop, anchors.shop as anchor, sum(1 / shop_count) as weight
        from visits as own join visits as anchors using (buyer)
        join (select buyer, count(*) as shop_count from visits group by buyer) using (buyer)
        where anchors.shop < 20 group by all""",
    )
    shared = pairs.df().pivot_table("weight", "shop", "anchor", fill_value=0).to_numpy()
    lifts = shared * shared.sum() / np.outer(shared.sum(axis=1), shared.sum(axis=0))
    profiles = normalize(np.log(np.maximum(lifts, 1)) * np.sqrt(shared.sum(axis=0)))
    axes = PCA().fit(profiles)
    expected = normalize(axes.transform(profiles) / axes.explained_variance_**0.25)
    found = ppmi_vectors(sp.csr_matrix(bought, dtype=np.float32), 20, 60, LocalEngine())
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-3)


@pytest.mark.parametrize("power", [1, 3])
def test_minkowski_neighbors_agree_with_scikit_learn(power):
    vectors = normalize(np.random.default_rng(0).normal(size=(100, 5)))
    distances, expected = NearestNeighbors(n_neighbors=10, p=power).fit(vectors).kneighbors()
    found, similarities = shop_neighbors(vectors, Search(), power, 100)
    assert (found == expected).all()
    assert similarities == pytest.approx(1 / (1 + distances))


def test_minkowskis_distance_orders_only_the_candidates_that_the_plan_allows():
    vectors = normalize(np.random.default_rng(0).normal(size=(100, 5)))
    found, by_cosine = shop_neighbors(vectors, Search(), 1, 10)[0], Search().nearest(vectors)[0]
    assert (np.sort(found) == np.sort(by_cosine)).all()
    assert (np.diff(np.abs(vectors[found] - vectors[:, None]).sum(axis=2)) >= 0).all()


@pytest.mark.parametrize("method", ["kmeans", "hdbscan"])
def test_both_methods_find_planted_segments_and_an_outlier(method):
    random, planted = np.random.default_rng(0), np.arange(200) % 5
    vectors = normalize(np.vstack([np.eye(30)[planted] + random.normal(0, 0.05, (200, 30)), np.eye(30)[-1]]))
    found, curve = find_segments(vectors, method)
    assert adjusted_mutual_info_score(planted, found[:-1]) == pytest.approx(1)
    assert found[-1] == segments.OUTLIER
    for row in (row for row in curve.to_pylist() if row["is_chosen"]):
        assert row["silhouette"] == pytest.approx(silhouette_score(vectors[:-1], planted), abs=1e-4)
        assert row["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(vectors[:-1], planted), rel=1e-4)


@pytest.mark.parametrize(
    ("count", "reference"),
    [(2, PCA(2)), (5, LinearDiscriminantAnalysis(n_components=2, solver="eigen", shrinkage=0.1))],
)
def test_the_map_agrees_with_scikit_learn(count, reference):
    random = np.random.default_rng(0)
    planted = random.integers(count, size=300)
    vectors = random.normal(size=(count, 6))[planted] + random.normal(size=(300, 6))
    found, expected = map_positions(vectors, planted + 1, 1000), reference.fit_transform(vectors, planted)
    assert found * np.sign(found[0]) == pytest.approx(expected * np.sign(expected[0]), abs=1e-6)


def test_a_segment_keeps_its_number_and_a_new_one_takes_no_old_number():
    earlier = np.array([7, 7, 7, 2, 2, 2, 0, 0, 0, 4])
    assert segments.stable_ids(np.array([1, 1, 0, 3, 3, 3, 2, 2, 2, 1]), earlier, 7).tolist() == [
        7,
        7,
        0,
        2,
        2,
        2,
        8,
        8,
        8,
        7,
    ]


def test_the_chain_between_any_two_shops_is_a_shortest_one(demo):
    links = demo.mart("shop_links")
    ids = pd.Index(links.shop_id.unique())
    graph = sp.csr_matrix(
        (np.ones(len(links)), (ids.get_indexer(links.shop_id), ids.get_indexer(links.linked_shop_id)))
    )
    steps = shortest_path(graph, indices=0)
    assert np.isfinite(steps).all()
    for last in (0, 1, np.argmax(steps)):
        chain = ids.get_indexer(
            [shop for _, shop, _ in demo.rows(f"from marts.shop_chain('{ids[0]}', '{ids[last]}')", published=True)]
        )
        assert (chain[0], chain[-1], len(chain)) == (0, last, steps[last] + 1)
        assert all(graph[a, b] for a, b in pairwise(chain))
    assert demo.rows(f"from marts.shop_chain('unknown', '{ids[0]}')") == []


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(3, 30), st.integers(1, 12), st.integers(1, 3), st.booleans())
def test_any_small_marketplace_gets_segments_and_a_finite_map(seed, shops, buyers, twins, is_latent):
    bought = np.repeat(np.random.default_rng(seed).random((shops, buyers)) < 0.4, twins, axis=0).astype(float)
    visits = sp.csr_matrix(bought.T, dtype=np.float32)
    vectors = latent_vectors(visits) if is_latent else ppmi_vectors(visits, len(bought), 100, LocalEngine())
    assume(vectors.any())
    found = find_segments(vectors)[0]
    sizes = np.bincount(found)[segments.OUTLIER + 1 :]
    assert (sizes >= 3).all()
    assert (np.diff(sizes) <= 0).all()
    positions = map_positions(vectors, found, 1000)
    assert positions.shape == (len(bought), 2)
    assert np.isfinite(positions).all()
