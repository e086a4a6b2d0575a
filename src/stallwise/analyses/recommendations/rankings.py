"""Rankings that stay from night to night while a user's history is the same.

A ranking would change with any listing that comes or goes, so it is made among the listings of the day of the fit. It
then follows from the model and the history alone. What has gone since is taken out of it for each night's list.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa

from stallwise.analyses.recommendations.entries import Entries
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.numerics.arrays import Booleans, Integers, positions

# The fit's day serves while at most this share of the listings on offer has come or gone, and those that have come
# hold at most this share of the interest, as a best seller that is back in stock may.
MOST_MOVED_SHARE, MOST_MISSED_INTEREST = 0.05, 0.02
RANKING = pa.large_list(
    pa.struct({"listing": pa.int32(), "score": pa.float64(), "source": pa.int8(), "cause": pa.int32()})
)


@dataclass(frozen=True)
class Rankings:
    entries: Entries
    # For each entry, the row behind it within its own user's history, or -1.
    causes: Integers

    def as_column(self, user_count: int) -> pa.Array:
        parts = [self.entries.listing, self.entries.score, self.entries.source, self.causes]
        rows = pa.StructArray.from_arrays(parts, RANKING.value_type.names).cast(RANKING.value_type)
        return pa.LargeListArray.from_arrays(np.searchsorted(self.entries.owner, np.arange(user_count + 1)), rows)

    @classmethod
    def from_column(cls, column: pa.ChunkedArray) -> Self:
        lists = column.combine_chunks()
        *parts, causes = (part.to_numpy() for part in lists.flatten().flatten())
        owners = np.repeat(np.arange(len(lists)), lists.value_lengths().fill_null(0).to_numpy())
        return cls(Entries(owners, *parts), causes)


def fit_day_serves(model: RecommenderModel, listings: pa.Table) -> bool:
    """`listings` are today's."""
    if (then := model.fit_day_listings) is None:
        return False
    stored = positions(listings["listing_id"], then["listing_id"])[listings["is_offered"].to_numpy()]
    was_offered = np.append(then["is_offered"].to_numpy(), False)
    has_stayed, interest = was_offered[stored], np.append(model.sources.statistics["interest"], 0)[stored]
    moved_count = len(stored) + was_offered.sum() - 2 * has_stayed.sum()
    return bool(
        moved_count <= MOST_MOVED_SHARE * len(stored)
        and interest[~has_stayed].sum() <= MOST_MISSED_INTEREST * interest.sum()
    )


def history_keys(histories: Histories) -> Integers:
    """A 64-bit hash of each user's rows."""
    mixed: Integers = (np.arange(len(histories.day)) - histories.starts[histories.user]).astype(np.uint64)
    for field in fields(Histories)[1:]:
        values = np.nan_to_num(getattr(histories, field.name).astype(np.float64), nan=-1)
        mixed = _scrambled(_scrambled(mixed) ^ values.view(np.uint64))
    return np.diff(np.append(np.uint64(0), np.cumsum(mixed))[histories.starts]).view(np.int64)


def has_only_known_listings(histories: Histories) -> Booleans:
    """For histories in the model's numbers, where a listing that came after the fit has -1."""
    return np.bincount(histories.user[histories.listing < 0], minlength=histories.user_count) == 0


def _scrambled(bits: Integers) -> Integers:
    """The finaliser of SplitMix64."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
