"""A latitude and a longitude as a place: the cells that hold it, in overlapping grids of many sizes (tile coding)."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, Integers
from stallwise.numerics.lookup import index_of
from stallwise.text.tokens import count_matrix

PLACE = "place"
# In degrees: from a building, at 55 metres, to a province.
CELL_SIZES = 0.0005 * 2.0 ** np.arange(13)
CELL_WEIGHT = 0.3
_AXIS_BITS = 24


@dataclass(frozen=True)
class Places:
    # Those of the two numbers.
    names: list[str]
    # One column, with the key of each cell that holds two listings or more.
    cells: pa.Table

    def rows(self, numbers: Mapping[str, Floats], count: int) -> sp.csr_matrix:
        keys = _cell_keys(*(numbers.get(name, np.full(count, np.nan)) for name in self.names))
        columns = index_of(self.cells).positions(pa.array(keys.ravel()))
        return np.float32(CELL_WEIGHT) * count_matrix(columns, np.arange(count + 1) * len(CELL_SIZES), len(self.cells))


def learn_places(numbers: Mapping[str, Floats]) -> Places | None:
    names = _coordinate_names(numbers)
    if not names:
        return None
    keys, counts = np.unique(_cell_keys(*(numbers[name] for name in names)), return_counts=True)
    return Places(names, pa.table({"key": keys[(counts >= 2) & (keys >= 0)]}))


def _coordinate_names(names: Iterable[str]) -> list[str]:
    """The first pair that differ only in the coordinate, as pickup_lat and pickup_lng do."""
    for name in sorted(names):
        if found := re.fullmatch("(.*[:_])(?:latitude|lat)(_.*|)", name):
            for spelling in ("longitude", "lng", "lon", "long"):
                if (other := found[1] + spelling + found[2]) in names:
                    return [name, other]
    return []


def _cell_keys(latitudes: Floats, longitudes: Floats) -> Integers:
    """Listings by grids, with -1 where there is no place. Exports write 0, 0 for that."""
    is_known = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 180) & ((latitudes != 0) | (longitudes != 0))
    grids, keys = np.arange(len(CELL_SIZES)), np.arange(len(CELL_SIZES))
    # Shifts by irrational shares of a cell keep the grids' borders apart.
    for degrees, shift in ((latitudes, 0.618), (longitudes, 0.414)):
        cells = (np.where(is_known, degrees, 0)[:, None] + 180) / CELL_SIZES + grids * shift
        keys = keys << _AXIS_BITS | cells.astype(np.int64)
    return np.where(is_known[:, None], keys, -1)
