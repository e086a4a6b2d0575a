"""A look at the start of a file, to tell what it holds."""

import csv
import io
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from stallwise.inputs.archives import on_disk
from stallwise.inputs.delimited import HEADER_BYTES, HEADER_SEARCH_LINES, SEPARATORS
from stallwise.inputs.discovery import files_in, name_and_format
from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.layout import HeaderMatcher, Layout, header_key
from stallwise.inputs.marks import LIST_MARK, NUMBER_MARK
from stallwise.inputs.text_files import encoding_of, open_text_file
from stallwise.inputs.workbook import first_rows_of_sheets
from stallwise.runtime.errors import UserError

SAMPLE_ROWS = 500
Rows = list[list[str]]


@dataclass(frozen=True)
class Preview:
    # The first rows of each sheet, or by each separator. Any of the first ones may be the header.
    readings: list[Rows]

    def table(self, known: Collection[str]) -> Rows:
        """From the row with the most of these header keys, or else the first of the widest."""

        def merit(start: tuple[Rows, int]) -> tuple[int, int, int]:
            rows, at = start
            return len({header_key(cell[:200]) for cell in rows[at]} & set(known)), -at, len(rows[at])

        starts = [(rows, at) for rows in self.readings for at in range(min(len(rows), HEADER_SEARCH_LINES))]
        if not starts:
            return [[]]
        rows, at = max(starts, key=merit)
        return rows[at:]

    def keys(self, known: Collection[str]) -> set[str]:
        """Those of the header."""
        return set(map(header_key, self.table(known)[0]))


def data_files(data_dir: Path | None) -> list[Path]:
    """Less hidden ones and a spreadsheet's lock files. A zip that did not open is kept, so that it is reported."""
    files = (path for path in files_in(data_dir) if not path.name.startswith((".", "~$")))
    return [path for path in files if name_and_format(path)[1] or path.suffix.lower() == ".zip"]


def preview(path: Path, encoding: str | None) -> Preview:
    file, file_format = InputFile("", path.name, str(path)), name_and_format(path)[1]
    with naming(file), tempfile.TemporaryDirectory() as folder:
        if file_format in ("parquet", "json"):
            return Preview([_typed_rows(file, encoding)])
        path = on_disk(path, Path(folder))
        if file_format == "workbook":
            return Preview([_unmarked(rows) for rows in first_rows_of_sheets(path)])
        text = _start_of(path, encoding)
        if file_format == "jsonl":
            start = Path(folder, ".start.jsonl")
            start.write_text(text, encoding="utf-8")
            return Preview([_typed_rows(InputFile("", path.name, str(start)), "utf-8")])
    csv.field_size_limit(max(csv.field_size_limit(), HEADER_BYTES))
    readers = (csv.reader(io.StringIO(text), delimiter=separator) for separator in SEPARATORS)
    return Preview([[row for row in islice(rows, SAMPLE_ROWS) if any(row)] for rows in readers])


def _start_of(path: Path, encoding: str | None) -> str:
    """Whole lines. Headers are nearly always ASCII, so they show even in an encoding that cannot be told."""
    try:
        encoding = encoding or encoding_of(path)
    except UserError:
        encoding = "utf-8"
    with io.TextIOWrapper(open_text_file(path), encoding, errors="replace") as content:
        text = content.read(HEADER_BYTES).removeprefix("\ufeff")
        return text.rpartition("\n")[0] if content.read(1) else text


def _typed_rows(file: InputFile, encoding: str | None) -> Rows:
    with duckdb.connect() as session:
        rows = read_file(session, file, HeaderMatcher(Layout("", {}, []), {}), encoding)
        if not rows.headers:
            return []
        query = f"select columns('^c[0-9]+$') from ({rows.text()}) where parse_error is null limit {SAMPLE_ROWS}"
        return _unmarked([rows.headers, *([cell or "" for cell in row] for row in session.sql(query).fetchall())])


def _unmarked(rows: Rows) -> Rows:
    return [[cell.replace(NUMBER_MARK, "").replace(LIST_MARK, ", ") for cell in row] for row in rows]
