"""Stacking: a ridge regression on everything, two kinds of trees on the columns and its predictions, and their blend.

Each is cross-fitted: once for each fold, without that fold. So every known listing has an out-of-fold prediction, which
serves to weigh the blend, to measure it, and as that listing's result. Any other listing gets the folds' mean.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stallwise.analyses.listing_model import trees
from stallwise.analyses.listing_model.features import Encoding, Features
from stallwise.analyses.listing_model.first_level import ColumnLayout, FirstLevel, fit_first_level, is_new_shop
from stallwise.analyses.listing_model.neighbors import Neighbors, fit_neighbors
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.trees import Predictor, Trees
from stallwise.numerics.arrays import Floats, Integers
from stallwise.runtime.parallel import in_parallel

MEMBERS = ("ridge", "lightgbm", "extra_trees")
BLEND = "blend"
# Of the ten folds that the macro fold_of gives, these and above are the test rows.
GIVEN_FOLDS, FIRST_TEST_FOLD = 10, 8
# The fold of a listing that no fit has seen.
NO_FOLD = -1
# The blend's weights are regularised toward equal ones, and a group's toward those, as strongly as by this many rows.
BLEND_PRIOR_ROWS = 80


@dataclass(frozen=True)
class Member:
    name: str
    # Those of the trees' columns that it reads.
    columns: Integers
    # For each fold, LightGBM's text or a forest's nodes. The ridge has none, as its prediction is its one column.
    trees: list[Trees]

    def predict(self, fold: int, all_columns: Floats) -> Floats:
        columns = all_columns[:, self.columns]
        return self._predictors[fold](columns) if self.trees else columns[:, 0]

    @cached_property
    def _predictors(self) -> list[Predictor]:
        return [trees.predictor(each) for each in self.trees]


@dataclass(frozen=True)
class Predictions:
    # Less the mean target.
    centred: Floats
    tree_columns: Floats
    folds: Integers


@dataclass(frozen=True)
class Stack:
    mean_target: float
    first_level: FirstLevel
    neighbors: Neighbors | None
    members: list[Member]
    # For the listings of known shops and for those of new ones: each member's weight, and an intercept.
    weights: Floats
    intercepts: Floats

    def predict(self, encoding: Encoding, features: Features, folds: Integers) -> Predictions:
        """Each listing by the fit that left its fold out, or by the mean of all for NO_FOLD."""
        ridge, nearby = self.first_level.ridge_predictions(features), _nearby(self.neighbors, features, folds)

        def predict_fold(fold: int) -> tuple[Integers, Floats, Floats]:
            rows = np.flatnonzero((folds == fold) | (folds == NO_FOLD))
            columns = self.first_level.tree_columns(encoding, features, ridge, nearby, rows, np.full(len(rows), fold))
            groups = is_new_shop(encoding, columns).astype(int)
            predictions = self.intercepts[groups]
            for member, weights in zip(self.members, self.weights[groups].T, strict=True):
                if weights.any():
                    predictions += weights * member.predict(fold, columns)
            return rows, predictions, columns

        fold_count = self.first_level.coefficients.shape[1]
        by_fold = in_parallel(predict_fold, range(fold_count))
        total, total_columns = np.zeros(len(features)), np.zeros((len(features), by_fold[0][2].shape[1]), np.float32)
        for rows, predictions, columns in by_fold:
            total[rows] += predictions
            total_columns[rows] += columns
        fit_counts = np.where(folds == NO_FOLD, fold_count, 1)
        return Predictions(total / fit_counts, total_columns / fit_counts[:, None], folds)


def fit_stack(
    encoding: Encoding,
    features: Features,
    targets: Floats,
    given_folds: Integers,
    method: str,
    plan: ListingPlan,
    is_robust: bool,
    penalty: float | None = None,
) -> tuple[Stack, Predictions, dict[str, Floats]]:
    """The stack, its out-of-fold predictions, and each member's centred ones.

    `is_robust` gives the boosted trees Huber's loss, which suits prices and would bias a probability.
    """
    is_test = given_folds >= FIRST_TEST_FOLD
    folds = np.unique(given_folds // (GIVEN_FOLDS // plan.fold_count), return_inverse=True)[1]
    # The mean of all targets stands in for an intercept: the folds' own means would reveal the fold left out.
    centred = targets - targets.mean()
    first_level = fit_first_level(features, centred, folds, is_test, plan, penalty)
    ridge, layout = first_level.ridge_predictions(features), ColumnLayout.of(encoding)
    neighbors = fit_neighbors(features, centred, folds) if plan.has_neighbors and method != "ridge" else None
    nearby = _nearby(neighbors, features, folds)
    columns = first_level.tree_columns(encoding, features, ridge, nearby, np.arange(len(targets)), folds)
    del ridge
    by_member: dict[str, Floats] = {"ridge": columns[:, layout.ridge[0]].astype(float)}
    huber = {"objective": "huber", "alpha": 1.5 * np.std(centred - by_member["ridge"]) + 1e-6} if is_robust else {}

    members = []
    for name in plan.members if method == BLEND else [method]:
        used = _used_columns(name, layout, columns.shape[1], plan)
        fold_trees: list[Trees] = []
        if name == "extra_trees" and plan.has_forest:
            fold_trees, by_member[name] = trees.cross_fit_forest(columns[:, used], centred, folds)
        elif name != "ridge":
            parameters = _boosting_parameters(name, plan, huber)
            fold_trees, by_member[name] = trees.cross_fit_boosting(
                columns[:, used], centred, folds, parameters, len(layout.codes)
            )
        members.append(Member(name, used, fold_trees))

    predictions = np.column_stack([by_member[member.name] for member in members])
    groups = is_new_shop(encoding, columns).astype(int)
    weights, intercepts = _blend_by_group(predictions[~is_test], centred[~is_test], groups[~is_test])
    stack = Stack(float(targets.mean()), first_level, neighbors, members, weights, intercepts)
    blended = np.sum(predictions * weights[groups], axis=1) + intercepts[groups]
    return stack, Predictions(blended, columns, folds), by_member


def _nearby(neighbors: Neighbors | None, features: Features, folds: Integers) -> Floats:
    return neighbors.columns(features, folds) if neighbors else np.zeros((len(features), 0), np.float32)


def _used_columns(member: str, layout: ColumnLayout, column_count: int, plan: ListingPlan) -> Integers:
    if member == "ridge":
        return layout.ridge
    is_forest = member == "extra_trees" and plan.has_forest
    categorical = [layout.target_means, layout.level_counts] if is_forest else [layout.codes]
    ridge = [layout.ridge] if member == "extra_trees" or plan.boosts_on_ridge else []
    return np.concatenate(
        [*categorical, layout.numbers, layout.ridge_parts, *ridge, np.arange(layout.ridge[0] + 1, column_count)]
    )


def _boosting_parameters(member: str, plan: ListingPlan, huber: dict[str, Any]) -> dict[str, Any]:
    common = {"metric": "l2", "feature_fraction": 0.5, "lambda_l2": 5}
    if member == "extra_trees":
        sizes = {"num_leaves": 31, "min_data_in_leaf": 5, "min_data_per_group": 20}
        return common | sizes | {"extra_trees": True, "learning_rate": 0.1}
    return common | huber | {"num_leaves": plan.leaves, "min_data_in_leaf": 10, "learning_rate": plan.learning_rate}


def _blend_by_group(predictions: Floats, targets: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """The ridge knows a shop's own level best, and the trees do best without it, so each group has its own blend."""
    count, weights, intercepts = predictions.shape[1], [], []
    overall = _blend_weights(predictions, targets, np.full(count, 1 / count))
    offset = np.mean(targets - predictions @ overall)
    for is_member in (groups == 0, groups == 1):
        own, actual = predictions[is_member], targets[is_member]
        weights.append(_blend_weights(own, actual, overall) if 1 < len(own) < len(targets) else overall)
        intercepts.append(
            (np.sum(actual - own @ weights[-1]) + BLEND_PRIOR_ROWS * offset) / (len(own) + BLEND_PRIOR_ROWS)
        )
    return np.array(weights), np.array(intercepts)


def _blend_weights(predictions: Floats, targets: Floats, prior: Floats) -> Floats:
    """Non-negative least squares, regularised toward the prior weights."""
    from scipy.optimize import nnls

    if len(prior) == 1:
        return prior
    strength = np.sqrt(BLEND_PRIOR_ROWS * np.var(targets - predictions.mean(axis=1)))
    return nnls(np.vstack([predictions, strength * np.eye(len(prior))]), np.append(targets, strength * prior))[0]
