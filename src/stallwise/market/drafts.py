"""Drafts in any form that a caller may give, as columns of values under their own headers."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stallwise.inputs.marks import list_separator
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


def as_text(value: Any, name: str) -> str | None:
    """As a file would hold it. pandas makes 17.0 of 17 in a column with gaps."""
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return list_separator(name).join(filter(None, (as_text(item, name) for item in value)))
    if isinstance(value, Mapping | set | bytes):
        raise UserError(f"{name} must be text, a number, a time or a list of those, not a {type(value).__name__}.")
    if pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)
