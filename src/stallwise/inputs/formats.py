"""One file of any format as a table of rows, which keep their line numbers."""

import glob
import io
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

from stallwise.errors import UserError
from stallwise.inputs.discovery import COMPRESSIONS
from stallwise.warehouse import Session, literal

MAX_ROW_BYTES = 16 * 2**20


@dataclass(frozen=True)
class FileRows:
    """A query that gives line, parse_error, raw (for a row that did not parse), and c0, c1... for the headers."""

    query: str
    headers: list[str]
    # Whether the format itself says that 1.234 has a decimal point.
    has_decimal_points: bool = True


def exact_path(path: Path) -> str:
    """DuckDB takes every path for a glob."""
    return literal(glob.escape(str(path)))


def unpack_text(path: Path, encoding: str, target: Path) -> None:
    """Copy a text file as plain UTF-8 with one kind of line end, which DuckDB's strict reader needs."""
    with (
        io.TextIOWrapper(_open_bytes(path), encoding) as text,
        target.open("w", encoding="utf-8", newline="\n") as copy,
    ):
        copy.write(text.read(1).removeprefix("\ufeff"))
        shutil.copyfileobj(text, copy, 2**20)


def _open_bytes(path: Path) -> IO[bytes]:
    compression = COMPRESSIONS.get(path.suffix.lower())
    if compression != "zip":
        return pa.input_stream(str(path), compression=compression)
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if len(members) != 1:
            raise UserError(f"{path} holds {len(members)} files. Unpack it, or zip each file on its own.")
        return archive.open(members[0])


def read_parquet(session: Session, path: Path) -> FileRows:
    source = f"read_parquet({exact_path(path)}, hive_partitioning = false)"
    headers = session.sql(f"from {source}").columns
    names = ", ".join(f"c{position}" for position in range(len(headers)))
    return FileRows(
        f"select row_number() over () as line, null::varchar as parse_error, null::varchar as raw, * "
        f"from {source} as file_rows ({names})",
        headers,
    )


def read_jsonl(session: Session, path: Path, table: str, file: str) -> FileRows:
    # DuckDB's JSON reader drops the text of a broken line, so each line is read whole. JSON forbids a bare chr(1).
    session.execute(f"""
        create temp table {table} as
        select
            row_number() over () as line,
            text,
            case when json_valid(text) then json_type(text) = 'OBJECT' else false end as is_object
        from read_csv(
            {exact_path(path)}, auto_detect = false, header = false, delim = '\x01', quote = '', escape = '',
            comment = '', columns = {{'text': 'varchar'}}, max_line_size = {MAX_ROW_BYTES}
        )
    """)
    keys = session.sql(f"select distinct unnest(json_keys(text)) from {table} where is_object order by 1").fetchall()
    headers = [key for (key,) in keys]
    if not headers and session.sql(f"from {table} where trim(text) != '' limit 1").fetchall():
        raise UserError(f"{file}: no line is a JSON object with a column. JSON Lines has one object on each line.")
    pointers = ", ".join(literal("/" + header.replace("~", "~0").replace("/", "~1")) for header in headers)
    columns = "".join(f", fields[{position + 1}] as c{position}" for position in range(len(headers)))
    return FileRows(
        f"""
        select
            line,
            case when not is_object then 'the line is not a JSON object' end as parse_error,
            case when not is_object then text end as raw
            {columns}
        from (
            select *, case when is_object then json_extract_string(text, [{pointers}]::varchar[]) end as fields
            from {table}
            where trim(text) != ''
        )
        """,
        headers,
    )
