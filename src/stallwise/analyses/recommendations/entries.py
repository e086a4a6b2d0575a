"""Many lists at once, as flat arrays with one element for each entry."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.numerics.top_k import LIST_LENGTH


class Source(IntEnum):
    MODEL = 0
    SIMILAR_LISTING = 1
    POPULARITY = 2


@dataclass(frozen=True)
class Entries:
    """Within one owner's list, an earlier entry is a better one."""

    # The row of the user, or of the listing, whose list it is.
    owner: Integers
    listing: Integers
    score: Floats
    source: Integers

    @classmethod
    def of(cls, source: Source, owner: Integers, listing: Integers, score: Floats) -> Self:
        return cls(owner, listing, score, np.full(len(owner), source, np.int8))

    @classmethod
    def from_top_k(cls, source: Source, listings: Integers, scores: Floats, is_filled: Booleans) -> Self:
        """From matrices with a row for each owner."""
        return cls.of(source, np.nonzero(is_filled)[0], listings[is_filled], scores[is_filled])

    def __getitem__(self, chosen: Integers | Booleans) -> Self:
        return type(self)(self.owner[chosen], self.listing[chosen], self.score[chosen], self.source[chosen])

    def followed_by(self, *others: Self) -> Self:
        """Each owner's entries of all the parts in turn, in order of owner."""
        parts = [(part.owner, part.listing, part.score, part.source) for part in (self, *others)]
        joined = type(self)(*map(np.concatenate, zip(*parts, strict=True)))
        return joined[np.argsort(joined.owner, kind="stable")]

    def ranks(self) -> Integers:
        """From 1, for entries in order of owner."""
        return np.arange(len(self.owner)) - np.searchsorted(self.owner, self.owner) + 1

    def top_distinct(self, products: Integers) -> Self:
        """Each owner's first ten of different products, for entries in order of owner."""
        firsts = np.unique(product_keys(self.owner, self.listing, products), return_index=True)[1]
        distinct = self[np.sort(firsts)]
        return distinct[distinct.ranks() <= LIST_LENGTH]


def product_keys(owner: Integers, listing: Integers, products: Integers) -> Integers:
    """One integer for each pair of owner and product. `products` has the product number of each listing."""
    return owner.astype(np.int64) * len(products) + products[listing]
