"""The stored recommender: item-to-item weights, and what the ranker knows of each listing."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.histories import EventScales
from stallwise.numerics.arrays import Floats, Integers
from stallwise.runs.analysis import Model


@dataclass(frozen=True)
class ListingStatistics:
    # With the purchases of guests.
    like_counts: Floats
    user_counts: Floats
    # Its mean rating above the usual one, as a share of the scale.
    rating_lift: Floats
    # The mean logarithm of the length of its users' histories.
    user_activity: Floats
    # The log ratio of its events in the latest tenth of all to a tenth of its own.
    trend: Floats
    # Whether it lies outside the autoencoder, which gives its weights another scale.
    is_tail: Floats

    def take(self, listings: Integers) -> Self:
        """A position of -1 gives zeros."""
        values = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(np.where(listings >= 0, each[listings], 0) for each in values))


@dataclass(frozen=True)
class RecommenderModel(Model):
    version = 2

    method: str
    # One column, listing_id, in the order of the statistics and the links.
    listings: pa.Table
    statistics: ListingStatistics
    # How much having the listing of a row speaks for liking that of a column.
    links: sp.csr_matrix
    # Of the features in ranking.py.
    ranking_weights: Floats
    event_scales: EventScales
    # The day number from which the age of a listing is counted, or NaN.
    today: float
