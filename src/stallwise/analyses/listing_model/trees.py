"""Tree ensembles on a dense matrix, in forms that are stored without pickle."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import SEED, Floats, Integers
from stallwise.numerics.booster import Booster
from stallwise.runtime.openmp import lightgbm
from stallwise.runtime.parallel import in_parallel

MAX_ROUNDS, PATIENCE = 1500, 30
# The folds are fitted side by side, one to a core, which is faster than sharing each fit and gives the same trees
# anywhere.
PARAMETERS = {"seed": SEED, "num_threads": 1, "force_col_wise": True, "boost_from_average": False, "verbose": -1}
FOREST_TREES = 32

# LightGBM's text, or a forest's table of nodes.
Trees: TypeAlias = str | pa.Table
Predictor: TypeAlias = Callable[[Floats], Floats]


def boost(
    columns: Floats,
    targets: Floats,
    parameters: dict[str, Any],
    categorical_count: int,
    stop: int | tuple[Floats, Floats],
) -> tuple[str, int]:
    """LightGBM's text and its best round. `stop` is a number of rounds, or the rows on which to stop early.

    The first `categorical_count` columns hold the codes of categorical features.
    """
    lgb = lightgbm()
    rows = lgb.Dataset(columns, targets, categorical_feature=list(range(categorical_count)))
    if isinstance(stop, int):
        return lgb.train(PARAMETERS | parameters, rows, stop).model_to_string(), stop
    stopping = [lgb.early_stopping(PATIENCE, verbose=False)]
    booster = lgb.train(PARAMETERS | parameters, rows, MAX_ROUNDS, [rows.create_valid(*stop)], callbacks=stopping)
    return booster.model_to_string(), booster.best_iteration


def predictor(trees: Trees) -> Predictor:
    """Reading the trees takes far longer than predicting a few rows, so keep the result."""
    if isinstance(trees, str):
        return Booster(trees)
    return partial(_forest_mean, [part.to_numpy() for part in trees.columns])


def predict(trees: Trees, columns: Floats) -> Floats:
    return predictor(trees)(columns)


def cross_fit_boosting(
    columns: Floats, targets: Floats, folds: Integers, parameters: dict[str, Any], categorical_count: int
) -> tuple[list[Trees], Floats]:
    """Each fold's trees, fitted without it, and the out-of-fold predictions.

    The first two folds stop early and set the rounds of the rest, which gain from a few more, as they are averaged.
    """

    def fit(fold: int, rounds: int | None = None) -> tuple[str, int]:
        is_out = folds == fold
        stop = rounds or (columns[is_out], targets[is_out])
        return boost(columns[~is_out], targets[~is_out], parameters, categorical_count, stop)

    lightgbm()
    first = in_parallel(fit, range(2))
    rounds = int(1.25 * np.mean([best for _, best in first])) + 1
    rest = in_parallel(lambda fold: fit(fold, rounds), range(2, folds.max() + 1))
    return _with_predictions([text for text, _ in first + rest], columns, folds)


def cross_fit_forest(columns: Floats, targets: Floats, folds: Integers) -> tuple[list[Trees], Floats]:
    def fit(fold: int) -> Trees:
        return grow_forest(columns[folds != fold], targets[folds != fold], fold)

    return _with_predictions(in_parallel(fit, range(folds.max() + 1)), columns, folds)


def _with_predictions(by_fold: list[Trees], columns: Floats, folds: Integers) -> tuple[list[Trees], Floats]:
    predictions = np.zeros(len(folds))

    def fill(fold: int) -> None:
        predictions[folds == fold] = predict(by_fold[fold], columns[folds == fold])

    in_parallel(fill, range(len(by_fold)))
    return by_fold, predictions


def grow_forest(columns: Floats, targets: Floats, seed: int) -> pa.Table:
    """Extremely randomised trees as one table of nodes. A leaf has no `column`, and its `value` is its prediction."""
    from sklearn.tree import ExtraTreeRegressor

    filled, tables, start = _filled(columns), [], 0
    for number in range(FOREST_TREES):
        grower = ExtraTreeRegressor(min_samples_leaf=3, max_features=0.4, random_state=seed * FOREST_TREES + number)
        tree = grower.fit(filled, targets).tree_
        is_leaf = tree.children_left < 0
        # scikit-learn grows depth first, so a node's left child is the next node.
        nodes = {
            "is_root": np.arange(tree.node_count) == 0,
            "column": np.where(is_leaf, -1, tree.feature).astype(np.int32),
            "value": np.where(is_leaf, tree.value.ravel(), tree.threshold).astype(np.float32),
            "right": (tree.children_right + start).astype(np.int32),
        }
        tables.append(pa.table(nodes))
        start += tree.node_count
    return pa.concat_tables(tables)


def _forest_mean(forest: list[np.ndarray], columns: Floats) -> Floats:
    is_root, column, value, right = forest
    filled, roots = _filled(columns), np.flatnonzero(is_root)
    nodes = np.tile(roots, len(columns))
    moving = np.arange(len(nodes))
    while len(moving := moving[column[nodes[moving]] >= 0]):
        at = nodes[moving]
        nodes[moving] = np.where(filled[moving // len(roots), column[at]] <= value[at], at + 1, right[at])
    return value[nodes].reshape(len(columns), len(roots)).mean(axis=1, dtype=float)


def _filled(columns: Floats) -> Floats:
    return np.nan_to_num(columns, nan=-1.0).astype(np.float32)
