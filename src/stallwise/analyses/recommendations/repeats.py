"""Buying again: how often it happens, and how long it takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stallwise.analyses.recommendations.histories import Histories
from stallwise.numerics.arrays import Booleans, Floats, Integers

# People buy again if this many purchases are repeats, and this share of all that are not a buyer's first.
MIN_REPEATS, MIN_REPEAT_SHARE = 20, 0.03
# A listing's repeat rate and gap are shrunk with priors of this many chances and repeats.
PRIOR_CHANCES, PRIOR_GAPS = 40, 2


@dataclass(frozen=True)
class BoughtPairs:
    """Each pair of a user and a listing that they bought and kept, in that order."""

    user: Integers
    listing: Integers
    count: Integers
    # Of the histories.
    first_row: Integers
    last_row: Integers

    @classmethod
    def of(cls, histories: Histories) -> Self:
        rows = np.flatnonzero(histories.is_kept_purchase)
        keys = histories.user[rows].astype(np.int64) << 32 | histories.listing[rows]
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        count = np.diff(starts, append=len(rows))
        first, last = rows[order[starts]], rows[order[starts + count - 1]]
        return cls(histories.user[first], histories.listing[first], count, first, last)

    def log_gap_sums(self, histories: Histories) -> Floats:
        """The logarithm of each pair's mean gap in days, times the number of its gaps."""
        days = histories.day[self.last_row] - histories.day[self.first_row]
        return np.log(np.maximum(days / np.maximum(self.count - 1, 1), 1)) * (self.count - 1.0)

    def chances(self, histories: Histories) -> Integers:
        """The visits at which the listing could have been bought again. Without dates there was one."""
        return histories.visits_ago[self.first_row] if histories.day.any() else np.maximum(self.count - 1, 1)


def people_buy_again(histories: Histories) -> bool:
    pairs = BoughtPairs.of(histories)
    repeats, later_purchases = np.sum(pairs.count - 1), pairs.count.sum() - len(np.unique(pairs.user))
    return bool(repeats >= max(MIN_REPEATS, MIN_REPEAT_SHARE * later_purchases))


def repeat_statistics(histories: Histories, listing_count: int) -> dict[str, Floats]:
    pairs = BoughtPairs.of(histories)

    def shrunk_ratio(tops: Floats | Integers, bottoms: Integers | Booleans, prior: float) -> Floats:
        top, bottom = (np.bincount(pairs.listing, values, listing_count) for values in (tops, bottoms))
        return (top + prior * top.sum() / max(bottom.sum(), 1)) / (bottom + prior)

    return {
        "repeat_rate": shrunk_ratio(pairs.count - 1, pairs.chances(histories), PRIOR_CHANCES),
        "log_gap": shrunk_ratio(pairs.log_gap_sums(histories), pairs.count - 1, PRIOR_GAPS),
    }
