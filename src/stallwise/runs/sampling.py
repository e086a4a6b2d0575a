"""The sample that a fit learns from when all its rows would not fit in memory."""

import math
from dataclasses import dataclass

from stallwise.numerics.arrays import Booleans, Integers

# A prime, so that a hash's bucket says nothing of its fold, which follows from its highest or its lowest bits.
BUCKETS = 65_521


@dataclass(frozen=True)
class HashSample:
    """Rows with one stable hash are in it or out of it together, and a smaller sample lies within a larger one."""

    share: float

    @property
    def is_whole(self) -> bool:
        return self.share >= 1

    def holds(self, stable_hash: str) -> str:
        """SQL for whether a row is in it, given its column from the macro stable_hash."""
        return "true" if self.is_whole else f"{bucket_of(stable_hash)} < {self._bucket_count}"

    def has(self, stable_hashes: Integers) -> Booleans:
        return stable_hashes % BUCKETS < self._bucket_count

    @property
    def _bucket_count(self) -> int:
        return math.ceil(self.share * BUCKETS)


def bucket_of(stable_hash: str) -> str:
    """SQL by which rows enter a growing sample, lowest first."""
    return f"{stable_hash} % {BUCKETS}"
