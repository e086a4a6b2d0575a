"""Own routines against the libraries that they stand in for."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.cluster import KMeans

from stallwise.numerics import k_means, top_k
from stallwise.numerics.inverse import invert_in_place
from stallwise.numerics.quick_scorer import QuickScorer
from stallwise.runtime.openmp import lightgbm


def trees_on(columns, targets, **parameters):
    return lightgbm().train({"verbose": -1, **parameters}, lightgbm().Dataset(columns, targets), 20)


@pytest.mark.parametrize("parameters", [{"num_leaves": 32}, {"num_leaves": 2}, {"min_data_in_leaf": 5000}])
def test_quick_scorer_agrees_with_lightgbm_even_at_the_thresholds(parameters):
    columns = np.random.default_rng(0).normal(size=(3000, 4)).astype(np.float32)
    columns[:, 2:] = columns[:, 2:].round()
    trees = trees_on(columns, np.sin(3 * columns[:, 0]) + columns[:, 1] * columns[:, 2], **parameters)
    thresholds = trees.trees_to_dataframe().threshold.dropna().to_numpy(np.float32)
    # LightGBM reads a value as small as its threshold for zero as zero.
    thresholds = thresholds[np.abs(thresholds) > 1e-30]
    rows = np.vstack([columns, np.repeat(thresholds[:, None], 4, axis=1)])
    scorer = QuickScorer(trees.model_to_string())
    assert scorer(rows) == pytest.approx(trees.predict(rows), abs=1e-12)
    assert scorer(rows[7:8])[0] == scorer(rows)[7]


def test_quick_scorer_refuses_trees_that_it_would_misread():
    values = np.random.default_rng(0).normal(size=3000)
    large = trees_on(values[:, None], values, num_leaves=40)
    with_missing = trees_on(np.where(values > 1, np.nan, values)[:, None], values)
    for trees in (large, with_missing):
        with pytest.raises(ValueError, match="a tree has"):
            QuickScorer(trees.model_to_string())


@pytest.mark.parametrize("size", [1, 128, 300])
def test_the_inverse_agrees_with_numpys(size):
    factor = np.random.default_rng(0).normal(size=(size, size))
    matrix = (factor @ factor.T / size + np.eye(size)).astype(np.float32)
    expected = np.linalg.inv(matrix)
    invert_in_place(matrix)
    assert matrix == pytest.approx(expected, abs=1e-5)


def test_a_matrix_that_lapack_cannot_invert_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        invert_in_place(-np.eye(3, dtype=np.float32))
    with pytest.raises(ValueError, match="float32"):
        invert_in_place(np.eye(3))


def test_k_means_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    centres = random.normal(size=(12, 8))
    points = random.normal(centres[random.integers(12, size=1500)], 0.6).astype(np.float32)
    found = k_means.k_means(points, 12, tries=4)
    assert found.inertia == pytest.approx(np.square(points - found.centres[found.clusters]).sum(), rel=1e-4)
    assert found.inertia < 1.02 * KMeans(12, n_init=4, random_state=0).fit(points).inertia_
    start = k_means.seeds(points, 12)
    assert k_means.lloyd(points, start).inertia == pytest.approx(KMeans(12, init=start).fit(points).inertia_, rel=1e-3)


def test_the_sparse_top_k_is_the_same_on_any_number_of_threads(monkeypatch):
    matrix, found = sp.random(300, 300, 0.05, "csr", np.float32, rng=0).sign(), []
    for threads in (1, 2):
        monkeypatch.setattr(top_k, "openmp_threads", lambda threads=threads: threads)
        found.append(top_k.sparse_top_k(matrix, matrix, 5))
    assert np.array_equal(*found)
    assert np.array_equal(found[0][1], -np.sort(-(matrix @ matrix).toarray(), axis=1)[:, :5])
