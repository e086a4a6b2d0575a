"""Work that is done a batch at a time, in this process or on Spark's workers."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import pyarrow as pa


class BatchTask(Protocol):
    """A dataclass whose fields are what all batches share. Spark's workers rebuild it from those fields."""

    def __call__(self, batch: pa.Table, /) -> pa.Table: ...


class Engine(Protocol):
    def map(self, task: BatchTask, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """One result for each batch, in their order."""


class LocalEngine:
    def map(self, task: BatchTask, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        return map(task, batches)
