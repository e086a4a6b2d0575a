"""Normalised conformal intervals: the quantiles of out-of-fold errors, each divided by the scale expected of it."""

from dataclasses import dataclass, replace

import numpy as np

from stallwise.analyses.listing_model import trees
from stallwise.analyses.listing_model.stack import NO_FOLD, Predictions
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.runtime.parallel import in_parallel

PARAMETERS = {"objective": "gamma", "num_leaves": 8, "learning_rate": 0.1, "feature_fraction": 0.6, "lambda_l2": 20}
POWERS = np.linspace(0.25, 2, 8)
# A kind of shop with fewer errors than this borrows those of both kinds.
MIN_GROUP_ROWS = 50
MAX_STORED_ERRORS = 20_000


@dataclass(frozen=True)
class ScaleModel:
    """How large a listing's error tends to be, relative to the usual one."""

    # LightGBM's text for the even folds and for the odd ones, each fitted on the other's errors.
    halves: list[str]
    power: float

    def predict(self, predictions: Predictions) -> Floats:
        columns, folds = _columns(predictions), predictions.folds
        even, odd = in_parallel(lambda text: trees.predict(text, columns), self.halves)
        return np.select([folds == NO_FOLD, folds % 2 == 0], [(even + odd) / 2, even], odd) ** self.power


def scale_rows(folds: Integers, half: int, most: int) -> Integers:
    """The rows on which this half's model is fitted."""
    others = np.flatnonzero(folds % 2 != half)
    return others[:: 1 + len(others) // most]


def fit_scales(out_of_fold: Predictions, errors: Floats, most_rows: int) -> ScaleModel:
    sizes = np.minimum(np.abs(errors) / (np.mean(np.abs(errors)) + 1e-9), 5)

    def fit(half: int) -> str:
        rows = scale_rows(out_of_fold.folds, half, most_rows)
        parameters = PARAMETERS | {"min_data_in_leaf": int(np.clip(len(rows) // 15, 40, 150))}
        rounds = int(np.clip(np.sqrt(len(rows)) / 1.5, 10, 150))
        return trees.boost(_columns(out_of_fold, rows), np.maximum(sizes[rows], 0.1), parameters, 0, rounds)[0]

    trees.lightgbm()
    model = ScaleModel(in_parallel(fit, range(2)), power=1.0)
    # The trees' scales are too alike or too far apart. The power with the best Laplace likelihood corrects that.
    logs = np.log(model.predict(out_of_fold))
    losses = [np.log(np.mean(sizes * np.exp(-power * logs)) + 1e-9) + power * logs.mean() for power in POWERS]
    return replace(model, power=float(POWERS[np.argmin(losses)]))


def _columns(predictions: Predictions, rows: Integers | slice = slice(None)) -> Floats:
    return np.column_stack([predictions.tree_columns[rows], predictions.centred[rows]])


@dataclass(frozen=True)
class Calibration:
    """Sorted scaled errors, from which any level's quantiles follow. New shops have their own (Mondrian conformal)."""

    known_shops: Floats
    new_shops: Floats

    def margins(self, scales: Floats, is_new_shop: Booleans, level: float) -> tuple[Floats, Floats]:
        """How far below and above the prediction the central interval ends. It always holds the prediction."""
        ends = []
        for errors in (self.known_shops, self.new_shops):
            outside = max(int((len(errors) + 1) * (1 - level) / 2), 1)
            ends.append([min(errors[outside - 1], 0), max(errors[-outside], 0)])
        low, high = np.array(ends)[is_new_shop.astype(int)].T * scales
        return low, high


def calibrate(scaled_errors: Floats, is_new_shop: Booleans) -> Calibration:
    def sorted_errors(is_chosen: Booleans) -> Floats:
        errors = np.sort(scaled_errors[is_chosen] if is_chosen.sum() >= MIN_GROUP_ROWS else scaled_errors)
        return errors[np.linspace(0, len(errors) - 1, min(len(errors), MAX_STORED_ERRORS), dtype=int)]

    return Calibration(sorted_errors(~is_new_shop), sorted_errors(is_new_shop))
