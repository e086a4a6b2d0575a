"""One file of any format as a table of rows, which keep their line numbers."""

import glob
from dataclasses import dataclass
from pathlib import Path

from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError

MAX_ROW_BYTES = 16 * 2**20
_CELLS = "columns('^c[0-9]+$')"


@dataclass(frozen=True)
class FileRows:
    """A query that gives line, parse_error, raw (for a row that did not parse), and c0, c1... for the headers."""

    query: str
    headers: list[str]
    # Whether the format itself says that 1.234 has a decimal point.
    has_decimal_points: bool = True
    # Whether the query also gives left_out, the reason why a sound row is not used.
    can_leave_out: bool = False
    # Whether the file has been read to its end, so that the query cannot fail on it.
    is_loaded: bool = True
    # The lowest and the highest rating, where a preset reads them off the file.
    rating_scale: tuple[float, float] | None = None

    def text(self) -> str:
        return (
            f"select line, parse_error, raw, {'left_out,' * self.can_leave_out} {_CELLS}::varchar from ({self.query})"
        )

    def filled(self) -> str:
        """The rows that are not empty, as text."""
        cells = "".join(f", nullif(trim(c{position}), '')" for position in range(len(self.headers)))
        return f"from ({self.text()}) where coalesce(parse_error {cells}) is not null"


def exact_path(path: Path) -> str:
    """DuckDB takes every path for a glob."""
    return literal(glob.escape(str(path)))


def read_typed(session: Session, source: str) -> FileRows:
    """Parquet, or a table."""
    headers = session.sql(f"from {source}").columns
    names = ", ".join(f"c{position}" for position in range(len(headers)))
    return FileRows(
        f"select row_number() over () as line, null::varchar as parse_error, null::varchar as raw, * "
        f"from {source} as file_rows ({names})",
        headers,
        is_loaded=False,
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
