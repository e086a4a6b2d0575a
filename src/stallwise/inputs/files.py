"""One file or warehouse table, whatever its format, as rows."""

import csv
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import duckdb

from stallwise.inputs.archives import on_disk
from stallwise.inputs.delimited import read_delimited
from stallwise.inputs.discovery import name_and_format
from stallwise.inputs.formats import FileRows, exact_path, read_typed
from stallwise.inputs.json_rows import read_json
from stallwise.inputs.layout import HeaderMatcher
from stallwise.inputs.loading import Dialect
from stallwise.inputs.text_files import encoding_of, plain_text
from stallwise.inputs.workbook import sheet_as_csv
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError

_table_numbers = count()


@dataclass(frozen=True)
class InputFile:
    """A row of input_files. `source` is the preset's name for the file; a table has a `relation` and no path."""

    input: str
    file: str
    path: str | None = None
    relation: str | None = None
    source: str | None = None
    # Of its content.
    fingerprint: str | None = None


@contextmanager
def naming(file: InputFile) -> Iterator[None]:
    """Whatever goes wrong within is put down to this file."""
    try:
        yield
    except UnicodeError as error:
        raise UserError(
            f"{file.file} is not text of one encoding throughout. Save it as UTF-8, or name its encoding with the "
            "setting encoding, such as cp1252 or utf-16."
        ) from error
    except (OSError, EOFError, LookupError, csv.Error, zlib.error, zipfile.BadZipFile, duckdb.Error) as error:
        raise UserError(f"{file.file} cannot be read: {error}") from error


def read_file(
    session: Session, file: InputFile, matcher: HeaderMatcher, encoding: str | None, dialect: Dialect | None = None
) -> FileRows:
    if file.path is None:
        return read_typed(session, str(file.relation))
    table, file_format = f"file_{next(_table_numbers)}", name_and_format(Path(file.path))[1]
    with tempfile.TemporaryDirectory() as folder:
        path, scratch = on_disk(Path(file.path), Path(folder)), Path(folder, ".text")
        if file_format == "parquet":
            source = f"read_parquet({exact_path(path)}, hive_partitioning = false)"
            if path.is_relative_to(folder):
                session.execute(f"create temp table {table} as from {source}")
                source = table
            return read_typed(session, source)
        if file_format == "workbook":
            sheet_as_csv(path, matcher, scratch)
            return replace(read_delimited(session, scratch, table, matcher, file.file), has_marks=True)
        encoding = encoding or encoding_of(path)
        text = plain_text(path, encoding, scratch)
        if file_format in ("json", "jsonl"):
            return replace(read_json(session, text, table, file.file, file_format == "json"), encoding=encoding)
        return replace(read_delimited(session, text, table, matcher, file.file, dialect), encoding=encoding)
