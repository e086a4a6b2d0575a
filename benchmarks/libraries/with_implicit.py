"""Recommendations by implicit: alternating least squares, and nearest neighbors under BM25."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from implicit.utils import ParameterWarning
from threadpoolctl import threadpool_limits

from libraries.tables import LIST_LENGTH, Tables, incidence_matrix, list_table


def als(events: pd.DataFrame, factors: int, regularization: float, alpha: float) -> Tables:
    # The library has threads of its own, and asks that BLAS start none.
    with threadpool_limits(1, "blas"):
        return _recommended(events, AlternatingLeastSquares(factors, regularization, alpha, random_state=0), np.float32)


def neighbors(events: pd.DataFrame, count: int) -> Tables:
    # The library warns of a conversion that its own weighting calls for.
    warnings.simplefilter("ignore", ParameterWarning)
    return _recommended(events, BM25Recommender(count), np.float64)


def _recommended(events: pd.DataFrame, model: Any, kind: type) -> Tables:
    had, users, listings = incidence_matrix(events["user_id"], events["listing_id"])
    had = had.astype(kind)
    model.fit(had, show_progress=False)
    lists, scores = model.recommend(np.arange(len(users)), had, LIST_LENGTH)
    # Where it finds too few, it fills the list with what the user has, at a score of zero or less.
    lists[scores <= 0] = -1
    return {"recommendations": list_table(users, listings, lists, ("user_id", "listing_id"))}
