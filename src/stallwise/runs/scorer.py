"""The interface of a scorer, which turns a stored model and its inputs into one table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Generic

import pyarrow as pa

from stallwise.runs.analysis import Model, ModelType
from stallwise.runs.context import Step
from stallwise.runtime.database import Relation, stream


class Scorer(Step, ABC, Generic[ModelType]):
    model_type: ClassVar[type[Model]]
    schema: ClassVar[pa.Schema]

    @abstractmethod
    def results(self, model: ModelType) -> Iterable[pa.Table]:
        """Read the inputs before returning, or through `batches`: the session is busy while results are written."""

    def rescored(self, model: ModelType, previous: Relation) -> Iterable[pa.Table]:
        """As `results`, where the last build left a table. Override it to carry something over, such as ids."""
        return self.results(model)

    def batches(self, rows: Relation, ample_rows: int) -> Iterable[pa.Table]:
        return stream(self.context.session, rows, self.context.memory.batch_rows(ample_rows))


class StoredTable(Scorer[ModelType]):
    """Publishes a table that the fit has made already."""

    # The model's field that holds it.
    field_name: ClassVar[str]

    def results(self, model: ModelType) -> list[pa.Table]:
        return [getattr(model, self.field_name)]


def columns(**types: str) -> pa.Schema:
    """`columns(string="a b", float64="c")` is a schema of a and b as text and c as a number."""
    return pa.schema({name: pa.type_for_alias(kind) for kind, names in types.items() for name in names.split()})
