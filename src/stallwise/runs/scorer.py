"""The interface of a scorer, which turns a stored model and its inputs into one table."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Generic

import pyarrow as pa

from stallwise.numerics.arrays import positions
from stallwise.runs.analysis import Model, ModelType
from stallwise.runs.context import Step
from stallwise.runtime.database import Relation, stream
from stallwise.runtime.engine import BatchTask


class Scorer(Step, ABC, Generic[ModelType]):
    model_type: ClassVar[type[Model]]
    schema: ClassVar[pa.Schema]

    @abstractmethod
    def results(self, model: ModelType) -> Iterable[pa.Table]:
        """Read the inputs before returning, or through `batches`: the session is busy while results are written."""

    def rescored(self, model: ModelType, previous: Relation) -> Iterable[pa.Table]:
        """As `results`, where the last build left a table. Override it to carry something over, such as ids."""
        return self.results(model)

    def updated(self, model: ModelType, previous: Relation) -> Iterable[pa.Table]:
        """As `rescored`, where only the inputs have changed. Override it to spare work, with the same results."""
        return self.rescored(model, previous)

    def batches(self, rows: Relation, ample_rows: int) -> Iterable[pa.Table]:
        return stream(self.context.session, rows, self.context.memory.batch_rows(ample_rows))


@dataclass(frozen=True)
class RowScorer(Scorer[ModelType]):
    """Scores each of `rows` apart from the others, so that a later build need score only the new and changed ones."""

    rows: Relation

    # The column of both the rows and the results by which they belong together.
    id_column: ClassVar[str]
    batch_rows: ClassVar[int]

    @abstractmethod
    def task(self, model: ModelType) -> BatchTask: ...

    def scores_rows_apart(self, model: ModelType) -> bool:
        return True

    def results(self, model: ModelType) -> Iterable[pa.Table]:
        """With the column `row_hash`, of all that a result's row held."""
        task, waiting = self.task(model), deque[pa.Table]()

        def noted(batch: pa.Table) -> pa.Table:
            waiting.append(batch.select([self.id_column, "row_hash"]))
            return batch

        found = self.context.engine.map(task, map(noted, self.batches(self.hashed_rows, self.batch_rows)))
        return (self.with_hashes(results, waiting.popleft()) for results in found)

    @property
    def hashed_rows(self) -> Relation:
        return self.rows.select("*, hash(row(*columns(*))) as row_hash")

    def with_hashes(self, results: pa.Table, rows: pa.Table) -> pa.Table:
        at = positions(results[self.id_column], rows[self.id_column])
        return results.append_column("row_hash", rows["row_hash"].take(at))


class StoredTable(Scorer[ModelType]):
    """Publishes a table that the fit has made already."""

    # The model's field that holds it.
    field_name: ClassVar[str]

    def results(self, model: ModelType) -> list[pa.Table]:
        return [getattr(model, self.field_name)]


def columns(**types: str) -> pa.Schema:
    """`columns(string="a b", float64="c")` is a schema of a and b as text and c as a number."""
    return pa.schema({name: pa.type_for_alias(kind) for kind, names in types.items() for name in names.split()})
