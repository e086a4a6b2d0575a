"""Drafts in any form that a caller may give, as columns of values under their own headers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import pandas as pd

from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.layout import HeaderMatcher
from stallwise.inputs.marks import LIST_MARK, NUMBER_MARK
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
    rows = [row.to_dict() if isinstance(row, pd.Series) else row for row in ([drafts] if is_one else drafts)]
    for row in rows:
        if not isinstance(row, Mapping):
            raise UserError(
                f"A draft is a mapping of columns to values, such as {{'title': 'Oak desk'}}, not a {type(row).__name__}."
            )
    headers = dict.fromkeys(header for row in rows for header in row)
    return DraftColumns(len(rows), [(str(header), [row.get(header) for row in rows]) for header in headers])


def read_drafts(path: Path, matcher: HeaderMatcher, encoding: str | None) -> DraftColumns:
    """From a file in any format that a build reads."""
    file = InputFile("listings", path.name, str(path))
    with duckdb.connect() as session, naming(file):
        session.execute("set TimeZone = 'UTC'")
        rows = read_file(session, file, matcher, encoding)
        if not rows.headers:
            return DraftColumns(0, [])
        table = session.sql(f"{rows.filled()} order by line").to_arrow_table()
    for row in table.select(["line", "parse_error"]).drop_null().to_pylist():
        raise UserError(f"{path.name}, line {row['line']}: {row['parse_error']}.")
    columns = [(header, table[f"c{at}"].to_pylist()) for at, header in enumerate(rows.headers)]
    if rows.has_marks:
        columns = [(header, [text and _unmarked(text) for text in texts]) for header, texts in columns]
    return DraftColumns(len(table), columns, path.name, rows.has_decimal_points)


def _unmarked(text: str) -> Any:
    """The list or the number that the file's format held."""
    if LIST_MARK in text:
        return text.replace(NUMBER_MARK, "").split(LIST_MARK)
    return float(text.removesuffix(NUMBER_MARK)) if text.endswith(NUMBER_MARK) else text
