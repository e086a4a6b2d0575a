"""Which listings are in a category, however a caller spells it."""

import re

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.levels import loosely
from stallwise.numerics.arrays import Booleans


class Categories:
    def __init__(self, of_listings: pa.ChunkedArray) -> None:
        encoded = of_listings.fill_null("").combine_chunks().dictionary_encode()
        self._paths, self._numbers = paths_of(encoded.dictionary), encoded.indices.to_numpy()

    def within(self, path: tuple[str, ...]) -> Booleans:
        """For each listing, whether it is in this category or in one below it."""
        return np.array([each[: len(path)] == path for each in self._paths], bool)[self._numbers]


def paths_of(categories: pa.Array | pa.ChunkedArray) -> list[tuple[str, ...]]:
    """Each one's levels, from the top."""
    return [tuple(filter(None, re.split("[/>]", name or ""))) for name in loosely(categories).to_pylist()]
