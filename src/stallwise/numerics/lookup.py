"""Finding a few values in a long column, again and again, as scoring one listing at a time does."""

import weakref
from collections.abc import Callable
from functools import cached_property, wraps
from typing import TypeVar

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Integers, positions

Source = TypeVar("Source")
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


def once_per_object(derive: Callable[[Source], Derived]) -> Callable[[Source], Derived]:
    """Keeps each result for as long as its argument lives. For those that are immutable but not hashable, as tables."""
    results: dict[int, Derived] = {}

    @wraps(derive, updated=())
    def cached(source: Source) -> Derived:
        if id(source) not in results:
            results[id(source)] = derive(source)
            weakref.finalize(source, results.pop, id(source), None)
        return results[id(source)]

    return cached


@once_per_object
def index_of(table: pa.Table) -> Index:
    """Of the table's first column."""
    return Index(table.column(0))
