"""Drafts in any form that a caller may give, as columns of values under their own headers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from stallwise.runtime.errors import UserError

Draft: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class DraftColumns:
    count: int
    columns: list[tuple[str, list[Any]]]
    # For errors.
    source: str = "the drafts"
    # As for a file's rows.
    has_decimal_points: bool = True


Drafts: TypeAlias = Draft | Iterable[Draft] | pd.DataFrame | DraftColumns


def as_columns(drafts: Drafts) -> DraftColumns:
    if isinstance(drafts, DraftColumns):
        return drafts
    if isinstance(drafts, pd.DataFrame):
        return DraftColumns(len(drafts), [(str(header), column.tolist()) for header, column in drafts.items()])
    is_one = isinstance(drafts, Mapping | pd.Series | str | bytes) or not isinstance(drafts, Iterable)
    given: list[Any] = [drafts] if is_one else list(drafts)
    rows = [row.to_dict() if isinstance(row, pd.Series) else row for row in given]
    for kind in (type(row).__name__ for row in rows if not isinstance(row, Mapping)):
        raise UserError(f"A draft is a mapping of columns to values, such as {{'title': 'Oak desk'}}, not a {kind}.")
    headers = dict.fromkeys(header for row in rows for header in row)
    return DraftColumns(len(rows), [(str(header), [row.get(header) for row in rows]) for header in headers])
