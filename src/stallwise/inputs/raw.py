"""All the files of one input as one relation of text, in the input's own columns."""

import csv
import tempfile
import zipfile
import zlib
from pathlib import Path

import duckdb

from stallwise.errors import UserError
from stallwise.inputs.delimited import read_delimited
from stallwise.inputs.discovery import name_and_format
from stallwise.inputs.formats import FileRows, read_jsonl, read_parquet, unpack_text
from stallwise.inputs.layout import LAYOUTS, HeaderMatcher, Kind
from stallwise.inputs.spelling import Speller
from stallwise.progress import step
from stallwise.warehouse import Relation, Session, Settings, literal, plain_errors, quoted, read_settings


def read_input(session: Session, input_files: Relation, name: str) -> Relation:
    """The input's rows. An input with no files gives no rows, in the same columns."""
    settings, layout = read_settings(session), LAYOUTS[name]
    files = input_files.filter(f"input = {literal(name)}").select("file, path").fetchall()
    columns = "".join(f", {quoted(column)} varchar" for column in layout.columns)
    columns += ", other_columns map(varchar, varchar)" if layout.keeps_other_columns else ""
    session.execute(
        f"create temp table raw_rows (file varchar, line bigint, parse_error varchar, raw varchar{columns})"
    )
    with plain_errors(), step(f"Reading {name}"):
        matcher = HeaderMatcher(layout, settings[f"{name}_columns"] or {})
        for number, (file, path) in enumerate(files):
            try:
                rows = _read_file(session, Path(path), f"file_{number}", matcher, file, settings["encoding"])
                if rows.headers:
                    session.execute(
                        f"insert into raw_rows by name {_in_layout(session, rows, matcher, file, settings)}"
                    )
                session.execute(f"drop table if exists file_{number}")
            except UnicodeError as error:
                raise UserError(
                    f"{file} is not {settings['encoding']} text. Save it as UTF-8, or name its encoding with the "
                    "setting encoding, such as cp1252 or utf-16."
                ) from error
            except (OSError, LookupError, csv.Error, zlib.error, zipfile.BadZipFile, duckdb.Error) as error:
                raise UserError(f"{file} cannot be read: {error}") from error
    return session.table("raw_rows")


def _read_file(session: Session, path: Path, table: str, matcher: HeaderMatcher, file: str, encoding: str) -> FileRows:
    file_format = name_and_format(path)[1]
    if file_format == "parquet":
        return read_parquet(session, path)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text")
        unpack_text(path, encoding, text)
        if file_format == "jsonl":
            return read_jsonl(session, text, table, file)
        return read_delimited(session, text, table, matcher, file)


def _in_layout(session: Session, rows: FileRows, matcher: HeaderMatcher, file: str, settings: Settings) -> str:
    known, others = matcher.match(rows.headers, file)
    source = session.sql(rows.query)
    types = dict(zip(source.columns, map(str, source.types), strict=True))
    text_rows = f"select line, parse_error, raw, columns('^c[0-9]+$')::varchar from ({rows.query})"
    speller = Speller(session, text_rows, file, settings, rows.has_decimal_points)

    def as_text(position: int, name: str, kind: Kind) -> str:
        column = f"c{position}"
        is_typed_number = kind in ("number", "other") and types[column] != "VARCHAR"
        return column if is_typed_number else speller.respelled(column, name, kind)

    columns = [f"{as_text(at, name, matcher.layout.columns[name])} as {quoted(name)}" for name, at in known.items()]
    if matcher.layout.keeps_other_columns:
        values = ", ".join(as_text(position, name, "other") for name, position in others.items())
        columns.append(f"map([{', '.join(map(literal, others))}]::varchar[], [{values}]::varchar[]) as other_columns")
    has_content = " or ".join(f"trim(c{position}) != ''" for position in range(len(rows.headers)))
    return f"""
        select {literal(file)} as file, line, parse_error, raw, {", ".join(columns)}
        from ({text_rows})
        where parse_error is not null or {has_content}
    """
