"""The levels of the categorical features, and finding those of a listing."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import Integers, positions
from stallwise.numerics.lookup import Index, once_per_object

SHOP = "shop"


def entries(listings: pa.Table, column: str) -> pa.Table:
    """One row for each entry of a column of lists: row, key and value."""
    lists = listings[column].combine_chunks()
    flat = lists.flatten()
    return pa.table({"row": lists.value_parent_indices(), "key": flat.field("key"), "value": flat.field("value")})


def learn_levels(listings: pa.Table) -> pa.Table:
    """One row for each level of each feature: key, value and count_all. A key's commonest comes first."""
    levels = entries(listings, "categoricals").group_by(["key", "value"]).aggregate([([], "count_all")])
    return levels.sort_by([("key", "ascending"), ("count_all", "descending"), ("value", "ascending")])


class LevelIndex:
    def __init__(self, levels: pa.Table) -> None:
        keys, self._joined = levels["key"], _joined(levels)
        self.names: list[str] = keys.unique().to_pylist()
        # The row of each feature's first level.
        self.starts = positions(keys.unique(), keys)
        # Each level's listings, and last 0 for an unknown one.
        self.sizes = np.append(levels["count_all"].to_numpy(), 0)
        self._features, self._exact = positions(keys, keys.unique()), Index(self._joined)
        self._is_shop = pc.equal(keys, SHOP).to_numpy()

    def of(self, listings: pa.Table) -> Integers:
        """Listings by features: the row of each one's level, or -1. `nike` is `Nike` unless it is a level itself."""
        given = entries(listings, "categoricals")
        joined = _joined(given)
        level = self._exact.positions(joined).copy()
        if len(unknown := np.flatnonzero(level < 0)):
            spellings, commonest = self._loose
            level[unknown] = commonest[spellings.positions(loosely(joined.take(unknown)))]
        row, level = given["row"].to_numpy()[level >= 0], level[level >= 0]
        levels = np.full((len(listings), len(self.names)), -1, np.int32)
        levels[row, self._features[level]] = level
        return levels

    def count(self, name: str) -> int:
        """The listings that have any level of this feature."""
        return int(self.sizes[:-1][self._features == self.names.index(name)].sum()) if name in self.names else 0

    @cached_property
    def _loose(self) -> tuple[Index, Integers]:
        """The loose spellings, and the commonest level of each, with -1 last. A shop's id has one spelling."""
        rows = np.flatnonzero(~self._is_shop)
        spellings = loosely(self._joined.take(rows))
        return Index(spellings.unique()), np.append(rows[positions(spellings.unique(), spellings)], -1)


level_index = once_per_object(LevelIndex)


def _joined(levels: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(levels["key"], levels["value"], "\x1f")


def loosely(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without letter case, spacing, or the .0 that pandas gives a code in a column with gaps."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"[ _-]+|\.0$", "")
