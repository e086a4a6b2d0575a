"""Conformal intervals: held-out errors, each divided by the size that trees expect of it, give the quantiles."""

import numpy as np

from stallwise.arrays import Floats, Integers
from stallwise.learning import trees
from stallwise.modelling.interface import Model
from stallwise.modelling.samples import note_sample
from stallwise.parallel import in_parallel

PARAMETERS = {"objective": "gamma", "num_leaves": 8, "learning_rate": 0.1, "feature_fraction": 0.6, "lambda_l2": 20}
POWERS = np.linspace(0.25, 2, 8)
MAX_TRAINING_ROWS = 100_000
# A kind of shop with fewer errors than this borrows those of both kinds.
MIN_GROUP_ROWS = 50
MAX_STORED_ERRORS = 20_000


def fit_spreads(columns: Floats, answers: Floats, errors: Floats, folds: Integers) -> Model:
    """One model for the even folds and one for the odd, each fitted on the other's errors."""
    usual = np.mean(np.abs(errors)) + 1e-9

    def fit(half: int) -> str:
        others = np.flatnonzero(folds % 2 != half)
        rows = others[:: 1 + len(others) // MAX_TRAINING_ROWS]
        if half:
            note_sample("each half's interval widths are learned", len(rows), len(others), "listings")
        parameters = PARAMETERS | {"min_data_in_leaf": int(np.clip(len(rows) // 15, 40, 150))}
        given, sizes = np.column_stack([columns[rows], answers[rows]]), np.clip(np.abs(errors[rows]) / usual, 0.1, 5)
        return trees.boost(given, sizes, parameters, 0, int(np.clip(np.sqrt(len(rows)) / 1.5, 10, 150)))[0]

    trees.lightgbm()
    model: Model = {f"spread_{half}": text for half, text in enumerate(in_parallel(fit, range(2)))}
    # The trees' sizes are too alike or too far apart, and the power that fits the other half's errors corrects that.
    logs = np.log(spreads(model | {"spread_power": 1.0}, columns, answers, folds))
    sizes = np.minimum(np.abs(errors) / usual, 5)
    losses = [np.log(np.mean(sizes * np.exp(-power * logs)) + 1e-9) + power * logs.mean() for power in POWERS]
    return model | {"spread_power": POWERS[np.argmin(losses)]}


def spreads(model: Model, columns: Floats, answers: Floats, folds: Integers) -> Floats:
    given = np.column_stack([columns, answers])
    even, odd = in_parallel(lambda half: trees.boosted(model[f"spread_{half}"], given), range(2))
    relative = np.select([folds < 0, folds % 2 == 0], [(even + odd) / 2, even], odd)
    return relative ** model["spread_power"]


def calibrate(scaled_errors: Floats, is_new_shop: np.ndarray) -> Model:
    """The sorted errors of each kind of shop, from which any level's quantiles follow."""
    model = {}
    for kind, chosen in {"known": ~is_new_shop, "new": is_new_shop}.items():
        errors = np.sort(scaled_errors[chosen] if chosen.sum() >= MIN_GROUP_ROWS else scaled_errors)
        model[f"{kind}_shop_errors"] = errors[
            np.linspace(0, len(errors) - 1, min(len(errors), MAX_STORED_ERRORS), dtype=int)
        ]
    return model


def margins(model: Model, spread: Floats, is_new_shop: np.ndarray, level: float) -> tuple[Floats, Floats]:
    """How far below and above the answer the central interval ends. It always holds the answer."""
    ends = []
    for kind in ("known", "new"):
        errors = model[f"{kind}_shop_errors"]
        outside = max(int((len(errors) + 1) * (1 - level) / 2), 1)
        ends.append([min(errors[outside - 1], 0), max(errors[-outside], 0)])
    low, high = np.array(ends)[is_new_shop.astype(int)].T * spread
    return low, high
