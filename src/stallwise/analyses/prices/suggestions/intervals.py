"""Normalised conformal intervals: the quantiles of out-of-fold errors, each divided by the scale expected of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stallwise.analyses.listing_model import trees
from stallwise.analyses.listing_model.stack import NO_FOLD, Predictions
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.runtime.openmp import lightgbm
from stallwise.runtime.parallel import in_parallel

PARAMETERS = {"objective": "gamma", "num_leaves": 8, "learning_rate": 0.1, "feature_fraction": 0.6, "lambda_l2": 20}
POWERS = np.linspace(0.25, 2, 8)
# A group with fewer errors than this says too little of its own.
MIN_GROUP_ROWS = 50
# The level at which each group's coverage is checked.
CHECKED_LEVEL = 0.95
MAX_STORED_ERRORS = 20_000


@dataclass(frozen=True)
class ScaleModel:
    """How large a listing's error tends to be, relative to the usual one."""

    # LightGBM's text for the even folds and for the odd ones, each fitted on the other's errors.
    halves: list[str]
    power: float
    # For each level of a categorical feature, and last for an unknown one.
    level_factors: Floats

    def predict(self, predictions: Predictions, levels: Integers) -> Floats:
        columns, folds = _columns(predictions), predictions.folds
        even, odd = in_parallel(lambda predict: predict(columns), self._predictors)
        scales = np.select([folds == NO_FOLD, folds % 2 == 0], [(even + odd) / 2, even], odd) ** self.power
        return scales * self.level_factors[levels].prod(axis=1)

    @cached_property
    def _predictors(self) -> list[trees.Predictor]:
        return [trees.predictor(text) for text in self.halves]


def training_rows(folds: Integers, half: int, most: int) -> Integers:
    """The rows on which this half's model is fitted."""
    others = np.flatnonzero(folds % 2 != half)
    return others[:: 1 + len(others) // most]


def fit_scales(
    out_of_fold: Predictions, levels: Integers, level_count: int, errors: Floats, most_rows: int
) -> tuple[ScaleModel, Floats]:
    """The model, with level factors of 1, and its out-of-fold scales."""
    sizes = np.minimum(np.abs(errors) / (np.mean(np.abs(errors)) + 1e-9), 5)

    def fit(half: int) -> str:
        rows = training_rows(out_of_fold.folds, half, most_rows)
        parameters = PARAMETERS | {"min_data_in_leaf": int(np.clip(len(rows) // 15, 40, 150))}
        rounds = int(np.clip(np.sqrt(len(rows)) / 1.5, 10, 150))
        return trees.boost(_columns(out_of_fold, rows), np.maximum(sizes[rows], 0.1), parameters, 0, rounds)[0]

    lightgbm()
    model = ScaleModel(in_parallel(fit, range(2)), 1.0, np.ones(level_count + 1))
    # The trees' scales are too alike or too far apart. The power with the best Laplace likelihood corrects that.
    logs = np.log(model.predict(out_of_fold, levels))
    losses = [np.log(np.mean(sizes * np.exp(-power * logs)) + 1e-9) + power * logs.mean() for power in POWERS]
    power = float(POWERS[np.argmin(losses)])
    return replace(model, power=power), np.exp(power * logs)


def fit_level_factors(scaled_errors: Floats, levels: Integers, level_count: int) -> Floats:
    """Multicalibration: feature by feature, a level whose listings clearly miss too often is widened until they do not.

    The trees learn the mean size of an error, and a group with heavy tails needs more.
    """
    factors, scaled_errors, allowed = np.ones(level_count + 1), scaled_errors.copy(), 1 - CHECKED_LEVEL
    for level in levels.T:
        low, high = np.quantile(scaled_errors, [allowed / 2, 1 - allowed / 2])
        # Above 1 for an error outside the interval.
        excess = np.maximum(scaled_errors / min(low, -1e-12), scaled_errors / max(high, 1e-12))
        counts, misses = (np.bincount(level + 1, weights, level_count + 1)[1:] for weights in (None, excess > 1))
        is_too_narrow = misses > counts * allowed + 2 * np.sqrt(counts * allowed * CHECKED_LEVEL)
        for at in np.flatnonzero(is_too_narrow & (counts >= MIN_GROUP_ROWS)):
            is_member = level == at
            factors[at] = np.quantile(excess[is_member], CHECKED_LEVEL)
            scaled_errors[is_member] /= factors[at]
    return factors


def _columns(predictions: Predictions, rows: Integers | slice = slice(None)) -> Floats:
    return np.column_stack([predictions.tree_columns[rows], predictions.centred[rows]])


def sorted_errors(scaled_errors: Floats) -> Floats:
    """From which any level's quantiles follow."""
    errors = np.sort(scaled_errors)
    return errors[np.linspace(0, len(errors) - 1, min(len(errors), MAX_STORED_ERRORS), dtype=int)]


def conformal_ends(errors: Floats, level: float) -> Floats:
    """The scaled errors at the ends of the central interval, which always holds the prediction."""
    outside = max(int((len(errors) + 1) * (1 - level) / 2), 1)
    return np.array([min(errors[outside - 1], 0), max(errors[-outside], 0)])


@dataclass(frozen=True)
class Calibration:
    """Sorted scaled errors. New shops have their own (Mondrian conformal prediction)."""

    known_shops: Floats
    new_shops: Floats

    def margins(self, scales: Floats, is_new_shop: Booleans, level: float) -> tuple[Floats, Floats]:
        """How far below and above the prediction the interval ends."""
        ends = np.array([conformal_ends(errors, level) for errors in (self.known_shops, self.new_shops)])
        low, high = ends[is_new_shop.astype(int)].T * scales
        return low, high


def calibrate(scaled_errors: Floats, is_new_shop: Booleans) -> Calibration:
    known, new = (
        scaled_errors[rows] if rows.sum() >= MIN_GROUP_ROWS else scaled_errors for rows in (~is_new_shop, is_new_shop)
    )
    return Calibration(sorted_errors(known), sorted_errors(new))
