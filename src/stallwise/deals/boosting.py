"""A ridge regression on text and labels, which LightGBM corrects from the columns. Both are fitted once for each fold.

A listing whose outcome is known is scored by the fold that left it out. Any other gets the mean of the folds.
"""

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import Ridge

from stallwise.arrays import Floats, Integers
from stallwise.deals.features import Features, features_of, learn_features
from stallwise.deals.openmp import load_openmp
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Model
from stallwise.modelling.table_rows import TableRows

MIN_OUTCOMES = 50
RIDGE_PENALTIES = (1.0, 3.0, 10.0, 30.0, 100.0)
MAX_ROUNDS, PATIENCE = 2000, 40
PARAMETERS = {
    # Unlike `binary`, this takes outcomes that are fractions.
    "objective": "cross_entropy",
    "metric": "l2",
    "learning_rate": 0.05,
    "feature_fraction": 0.6,
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


def fit(listings: TableRows) -> Model:
    outcomes = listings["outcome"]
    folds, fold = np.unique(listings["fold"], return_inverse=True)
    if len(listings) < MIN_OUTCOMES:
        raise TooLittleData(f"{len(listings)} listings have a known outcome, and {MIN_OUTCOMES} are needed")
    if np.ptp(outcomes) == 0:
        raise TooLittleData("every known outcome is the same")
    if len(folds) < 2:
        raise TooLittleData("the listings are too alike to hold some out")

    load_openmp()
    import lightgbm as lgb

    encoding, features = learn_features(listings.table)
    ridges = _fit_ridges(features, outcomes, fold)
    scores = _ridge_scores(features, ridges, outcomes.mean())[np.arange(len(fold)), fold]
    label_columns = list(range(features.labels.shape[1]))
    rows = lgb.Dataset(_columns(features, scores), outcomes, init_score=scores, categorical_feature=label_columns)
    parts = [(np.flatnonzero(fold != out), np.flatnonzero(fold == out)) for out in range(len(folds))]
    stopping = lgb.early_stopping(PATIENCE, verbose=False)
    result = lgb.cv(PARAMETERS, rows, MAX_ROUNDS, folds=parts, callbacks=[stopping], return_cvbooster=True)
    boosters = result["cvbooster"]
    assert isinstance(boosters, lgb.CVBooster)
    trees = {f"trees_{at}": booster.model_to_string() for at, booster in enumerate(boosters.boosters)}
    return encoding | trees | {"ridges": ridges, "folds": folds, "rate": outcomes.mean()}


def predict(model: Model, listings: TableRows) -> Floats:
    load_openmp()
    import lightgbm as lgb

    features = features_of(model, listings.table)
    scores = _ridge_scores(features, model["ridges"], model["rate"])
    # A null fold, which is NaN here, marks a listing that no fold learned from.
    left_out = listings["fold"][:, None] == model["folds"]
    scored_by = left_out | ~left_out.any(axis=1, keepdims=True)
    total = np.zeros(len(listings))
    for at, rows in enumerate(scored_by.T):
        if rows.any():
            booster = lgb.Booster(model_str=model[f"trees_{at}"])
            corrections = booster.predict(_columns(features, scores[:, at])[rows], raw_score=True)
            total[rows] += expit(scores[rows, at] + corrections)
    return total / scored_by.sum(axis=1)


def _fit_ridges(features: Features, outcomes: Floats, fold: Integers) -> Floats:
    """One row of weights for each fold, with the penalty that does best on the first."""
    if not features.sparse.shape[1]:
        return np.zeros((fold.max() + 1, 0), np.float32)

    def weights(out: int, penalty: float) -> Floats:
        # The mean of all outcomes stands in for an intercept: the folds' own means would reveal the fold left out.
        ridge = Ridge(penalty, fit_intercept=False, solver="sparse_cg", tol=1e-3)
        return ridge.fit(features.sparse[fold != out], outcomes[fold != out] - outcomes.mean()).coef_

    def error(penalty: float) -> float:
        return float(np.var(outcomes[fold == 0] - features.sparse[fold == 0] @ weights(0, penalty)))

    penalty = min(RIDGE_PENALTIES, key=error)
    return np.array([weights(out, penalty) for out in range(fold.max() + 1)], np.float32)


def _ridge_scores(features: Features, ridges: Floats, rate: float) -> Floats:
    """Each fold's log odds. A linear model can leave the range of a probability, so it is held back from the ends."""
    return logit(np.clip(rate + features.sparse @ ridges.T, rate / 10, 1 - (1 - rate) / 10))


def _columns(features: Features, ridge_score: Floats) -> Floats:
    return np.column_stack([features.labels, features.numbers, ridge_score])
