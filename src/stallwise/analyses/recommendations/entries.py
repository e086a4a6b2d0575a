"""Many lists at once, as flat arrays with one element for each entry."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from stallwise.numerics.arrays import Booleans, Floats, Integers, places_in_groups


class Source(IntEnum):
    """Each is shown under its name in lower case, but the first, which takes the method's."""

    MODEL = 0
    LIKED_NEXT = 1
    SIMILAR_LISTING = 2
    BUY_AGAIN = 3
    VIEWED = 4
    POPULARITY = 5
    TRENDING = 6
    NEWEST = 7


@dataclass(frozen=True)
class Entries:
    """Within one owner's list, an earlier entry is a better one."""

    # The row of the user, or of the listing, whose list it is.
    owner: Integers
    listing: Integers
    score: Floats
    source: Integers

    @classmethod
    def from_top_k(cls, source: Source, listings: Integers, scores: Floats) -> Self:
        """From matrices with a row for each owner."""
        owner, places = np.nonzero(np.isfinite(scores))
        return cls(owner, listings[owner, places], scores[owner, places], np.full(len(owner), source))

    def __getitem__(self, chosen: Integers | Booleans) -> Self:
        return type(self)(self.owner[chosen], self.listing[chosen], self.score[chosen], self.source[chosen])

    def followed_by(self, *others: Self) -> Self:
        """Each owner's entries of all the parts in turn, in order of owner."""
        parts = [(part.owner, part.listing, part.score, part.source) for part in (self, *others)]
        joined = type(self)(*map(np.concatenate, zip(*parts, strict=True)))
        return joined[np.argsort(joined.owner, kind="stable")]

    def ranks(self) -> Integers:
        """From 1, for entries in order of owner."""
        return places_in_groups(self.owner) + 1

    def keys(self) -> Integers:
        """One number for each owner, source and listing."""
        return (self.owner.astype(np.int64) * len(Source) + self.source) << 32 | self.listing

    def top_distinct(self, products: Integers, length: int) -> Self:
        """Each owner's first entries of different products, for entries in order of owner."""
        firsts = np.unique(self.owner.astype(np.int64) << 32 | products[self.listing], return_index=True)[1]
        distinct = self[np.sort(firsts)]
        return distinct[distinct.ranks() <= length]
