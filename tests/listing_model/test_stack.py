import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import ExtraTreeRegressor

from stallwise.analyses.listing_model import trees
from stallwise.analyses.listing_model.features import features_of, learn_features
from stallwise.analyses.listing_model.neighbors import fit_neighbors
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import BLEND, MEMBERS, fit_stack
from stallwise.numerics.factored import Block, Factored
from stallwise.numerics.solvers import ridge_path
from stallwise.runtime import openmp

COUNT = 600


def held_out(targets, method=BLEND, descriptions=None, numbers=None, categoricals=None):
    """Each listing's held-out prediction, after checking that the stored model gives the same."""

    def entries(values, kind):
        rows = [[] if values is None else [{"key": "k", "value": values[row]}] for row in range(COUNT)]
        return pa.array(rows, pa.list_(pa.struct({"key": pa.string(), "value": kind})))

    texts = {"title": [""] * COUNT, "description": descriptions or [""] * COUNT}
    table = pa.table(
        texts | {"numbers": entries(numbers, pa.float64()), "categoricals": entries(categoricals, pa.string())}
    ).append_column("phrases", entries(None, pa.string()))
    folds, plan = np.arange(COUNT) % 10, ListingPlan.for_size(COUNT)
    encoding, features = learn_features(table)
    stack, found, _ = fit_stack(encoding, features, targets.astype(float), folds, method, plan, False)
    again = stack.predict(encoding, features_of(encoding, table), found.folds)
    assert again.centred == pytest.approx(found.centred, abs=1e-4)
    return stack.mean_target + found.centred


@pytest.mark.parametrize("method", [BLEND, *MEMBERS])
def test_a_listing_learns_nothing_from_its_own_target(method):
    random = np.random.default_rng(0)
    noise, targets = (
        [" ".join(map(str, random.integers(2000, size=20))) for _ in range(COUNT)],
        random.integers(2, size=COUNT),
    )
    predictions = held_out(targets, method, noise, random.random(COUNT), [str(n // 3) for n in range(COUNT)])
    assert roc_auc_score(targets, predictions) == pytest.approx(0.5, abs=0.09)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("descriptions", ["старый сломанный стул", "новый целый стул"]),
        ("descriptions", ["椅子已经坏了", "椅子是全新的"]),
        ("numbers", [1.0, 2.0]),
        ("categoricals", ["used", "new"]),
    ],
)
def test_any_one_kind_of_feature_is_enough(column, values):
    is_good = np.random.default_rng(0).integers(2, size=COUNT)
    targets = 0.2 + 0.6 * is_good
    assert held_out(targets, **{column: [values[good] for good in is_good]}) == pytest.approx(targets, abs=0.02)


@given(st.integers(0, 2**32), st.integers(2, 120), st.integers(1, 90))
def test_the_ridge_path_agrees_with_scikit_learn(seed, count, width):
    random = np.random.default_rng(seed)
    left, right = (sp.random(*shape, 0.2, "csr", np.float32, random) for shape in ((count, 40), (40, width)))
    targets, is_fitted, whole = random.normal(size=count), np.arange(count) % 4 > 0, (left @ right).toarray()
    found = ridge_path(Factored([Block(left, right)]).compacted(), targets, is_fitted, np.array([1.0, 30.0]))
    for predictions, penalty in zip(found.T, (1, 30), strict=True):
        ridge = Ridge(penalty, fit_intercept=False).fit(whole[is_fitted].astype(float), targets[is_fitted])
        assert predictions == pytest.approx(ridge.predict(whole), abs=2e-3)


def test_without_features_every_listing_gets_the_mean():
    assert held_out(np.arange(COUNT) // 10 % 4 == 0) == pytest.approx(0.25, abs=0.01)


def test_a_stored_forest_predicts_as_scikit_learn_does(monkeypatch):
    monkeypatch.setattr(trees, "FOREST_TREES", 1)
    columns = np.random.default_rng(0).random((300, 5), np.float32)
    tree = ExtraTreeRegressor(min_samples_leaf=3, max_features=0.4, random_state=0).fit(
        columns[:200], columns[:200].sum(axis=1)
    )
    forest = trees.grow_forest(columns[:200], columns[:200].sum(axis=1), 0)
    assert trees.predict(forest, columns) == pytest.approx(tree.predict(columns))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_stored_boosted_trees_predict_as_lightgbms_own_package_does(kind):
    random = np.random.default_rng(0)
    columns = np.column_stack([random.integers(9, size=300), random.random((300, 3))]).astype(kind)
    text, _ = trees.boost(columns, columns[:, 0] % 2 + columns[:, 1], {"min_data_per_group": 5}, 1, 20)
    columns[::7, :2] = np.nan
    expected = openmp.lightgbm().Booster(model_str=text).predict(columns)
    assert trees.predict(text, np.asfortranarray(columns)).tolist() == expected.tolist()


def test_openmp_is_fetched_where_the_system_lacks_it(monkeypatch):
    loaded = []

    def load(name):
        if name == openmp.LIBRARY:
            raise OSError("not found")
        loaded.append(Path(name))

    monkeypatch.setattr(openmp, "ctypes", SimpleNamespace(CDLL=load))
    openmp.lightgbm()
    assert [path.is_file() for path in loaded] == [True] * (sys.platform == "linux")


def test_the_nearest_neighbors_agree_with_scikit_learn_and_are_of_other_folds():
    random = np.random.default_rng(0)
    titles = [" ".join(map(str, random.integers(400, size=12))) for _ in range(COUNT)]
    none = pa.array([[]] * COUNT, pa.list_(pa.struct({"key": pa.string(), "value": pa.string()})))
    columns = {"title": titles, "description": titles[::-1]} | dict.fromkeys(
        ["numbers", "categoricals", "phrases"], none
    )
    features, targets, folds = learn_features(pa.table(columns))[1], random.normal(size=COUNT), np.arange(COUNT) % 3
    found = fit_neighbors(features, targets, folds).columns(features, folds)[folds == 0]

    words = features.texts[0].words.left
    reference = KNeighborsRegressor(10, metric="cosine", weights=lambda distances: (1 - distances) ** 4)
    reference.fit(words[folds != 0], targets[folds != 0])
    assert found[:, 0] == pytest.approx(reference.predict(words[folds == 0]), abs=1e-4)
    assert found[:, 1] == pytest.approx(1 - reference.kneighbors(words[folds == 0])[0][:, 0], abs=1e-5)
