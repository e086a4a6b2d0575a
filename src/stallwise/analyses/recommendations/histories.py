"""What each user has and likes, as sparse matrices of users by listings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, Integers, as_column
from stallwise.runs.table_rows import TableRows
from stallwise.runtime.database import Relation
from stallwise.runtime.memory import MemoryBudget

# The latest event counts this many times as much as one long ago.
RECENT_WEIGHT = 2.0
PERCENTILES = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class EventScales:
    """What events are measured against. A stored model keeps its own, so that an idle user's list does not move."""

    # NaN without ratings.
    mean_rating: float
    # The percentiles of the events' times. Empty without dates.
    time_percentiles: Floats


@dataclass(frozen=True)
class Histories(TableRows):
    """Rows of int_interactions. `listings` is int_recommendable_listings, in the order of its numbers."""

    listings: pa.Table
    user_count: int
    stored_scales: EventScales | None = None

    @cached_property
    def scales(self) -> EventScales:
        if self.stored_scales:
            return self.stored_scales
        ratings, times = self["rating_share"].astype(np.float32), self["first_at"].astype(float)
        return EventScales(
            float(np.nanmean(ratings)) if np.isfinite(ratings).any() else np.nan,
            np.nanquantile(times, PERCENTILES) if np.isfinite(times).any() else np.zeros(0),
        )

    @cached_property
    def interactions(self) -> sp.csr_matrix:
        return self.matrix(np.ones(len(self)))

    @cached_property
    def liked(self) -> sp.csr_matrix:
        return self.matrix(self["is_liked"])

    @cached_property
    def rating_lifts(self) -> Floats:
        """How far each rating lies above the usual one, as a share of the scale. 0 for a purchase alone."""
        return np.nan_to_num(self["rating_share"].astype(np.float32) - np.float32(self.scales.mean_rating))

    @cached_property
    def recency(self) -> Floats:
        """From 0 for the earliest event, or one without a date, to 1 for the latest."""
        if not len(self.scales.time_percentiles):
            return np.zeros(len(self))
        return np.nan_to_num(np.interp(self["first_at"].astype(float), self.scales.time_percentiles, PERCENTILES))

    @cached_property
    def confidences(self) -> sp.csr_matrix:
        """How much each of a user's listings speaks for others like it. One rated low or returned all but does not."""
        weights = (1 + self.rating_lifts) * (1 + (RECENT_WEIGHT - 1) * self.recency**2)
        return self.matrix(np.where(self["is_liked"], weights, 0.1 * np.maximum(weights, 0.1)))

    def of_users(self, numbers: Integers) -> pa.Table:
        """All that these users' lists depend on. A user has just the listings for which there is a confidence."""
        matrices = {"confidences": as_column(self.confidences[numbers]), "liked": as_column(self.liked[numbers])}
        return pa.table({"user_number": numbers} | matrices)

    def matrix(self, values: Any) -> sp.csr_matrix:
        starts = np.searchsorted(self["user_number"], np.arange(self.user_count + 1))
        parts = values.astype(np.float32), self["listing_number"].copy(), starts
        matrix = sp.csr_matrix(parts, (self.user_count, len(self.listings)))
        matrix.eliminate_zeros()
        return matrix


def read_histories(interactions: Relation, listings: Relation, users: Relation, memory: MemoryBudget) -> Histories:
    memory.require("Recommending", interactions, "160", 4 * min(len(listings), 13_000) ** 2 + 2000 * len(listings))
    [(user_count,)] = users.aggregate("count(*)").fetchall()
    rows = interactions.order("user_number, listing_number").to_arrow_table().combine_chunks()
    return Histories(rows, listings.order("listing_number").to_arrow_table(), user_count)
