"""Finding a few values in a long column, again and again, as scoring one listing at a time does."""

import weakref
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Integers, positions

Derived = TypeVar("Derived")

# Arrow hashes the whole column in each search, which is the faster way unless it is this many times the longer.
LONGER = 10


class Index:
    """Of a column of distinct texts or integers."""

    def __init__(self, values: pa.ChunkedArray) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def positions(self, wanted: pa.Array | pa.ChunkedArray) -> Integers:
        """Where each stands, or -1."""
        if LONGER * len(wanted) >= len(self):
            return positions(wanted, self._values)
        if not pa.types.is_integer(wanted.type):
            return np.array([self._by_text.get(text, -1) for text in wanted.to_pylist()], np.int32)
        (ordered, order), numbers = self._sorted, wanted.to_numpy()
        at = np.minimum(np.searchsorted(ordered, numbers), len(self) - 1)
        return np.where(ordered[at] == numbers, order[at], -1)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return dict(zip(self._values.to_numpy(zero_copy_only=False), range(len(self)), strict=True))

    @cached_property
    def _sorted(self) -> tuple[Integers, Integers]:
        numbers = self._values.to_numpy()
        order = np.argsort(numbers).astype(np.int32)
        return numbers[order], order


def once_per_table(derive: Callable[[pa.Table], Derived]) -> Callable[[pa.Table], Derived]:
    """Keeps each result for as long as its table lives. Tables are immutable, but not hashable."""
    results: dict[int, Any] = {}

    @wraps(derive)
    def cached(table: pa.Table) -> Derived:
        if id(table) not in results:
            results[id(table)] = derive(table)
            weakref.finalize(table, results.pop, id(table), None)
        return results[id(table)]

    return cached


@once_per_table
def index_of(table: pa.Table) -> Index:
    """Of the table's first column."""
    return Index(table.column(0))
