"""Rows that are simply a table with a `split` column."""

from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stallwise.runs.analysis import Split


@dataclass(frozen=True)
class TableRows:
    table: pa.Table

    def only(self, *splits: Split) -> Self:
        return replace(self, table=self.table.filter(pc.field("split").isin(splits)))

    def share_of(self, split: Split) -> float:
        return int(pc.is_in(self.table["split"], pa.array([split])).to_numpy().sum()) / max(len(self), 1)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.table[column].to_numpy()
