"""Drafts from a file in any format that a build reads."""

from pathlib import Path
from typing import Any

import duckdb

from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.layout import HeaderMatcher
from stallwise.inputs.marks import LIST_MARK, NUMBER_MARK
from stallwise.market.drafts import DraftColumns
from stallwise.runtime.errors import UserError


def read_drafts(path: Path, matcher: HeaderMatcher, encoding: str | None) -> DraftColumns:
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
