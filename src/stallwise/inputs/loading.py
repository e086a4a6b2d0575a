"""A text file's records into a table, so that each is a row, a refused row or a blank line."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from stallwise.inputs import records
from stallwise.inputs.formats import exact_path
from stallwise.inputs.quoting import QUOTINGS, Splitter, copy_in_standard_form, holds_rows, open_quote_error
from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError

_REFUSED = pa.schema({"line": pa.int64(), "parse_error": pa.string(), "raw": pa.string()})


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    headers: list[str] = field(default_factory=list)
    # The number of the header's record, and of the line that it ends on. Both are 0 without a header.
    header_line: int = 0
    header_end: int = 0
    # If false, a quote is text like any other.
    may_be_quoted: bool = True


def load_records(session: Session, path: Path, table: str, dialect: Dialect, file: str) -> str:
    """Returns a query of line, ordinal (in the table), parse_error, raw and c0, c1...

    Lines are numbered as a spreadsheet numbers its rows: a row with line breaks in its text counts once.
    """
    width, is_quoted, skipped = len(dialect.headers), dialect.may_be_quoted, dialect.header_line
    census = records.take_census(path, dialect.separator, is_quoted)
    refused: list[tuple[int, str, str]] = []
    with tempfile.TemporaryDirectory() as folder:
        if not census:
            source, path = path, Path(folder, "standard")
            copy = copy_in_standard_form(source, path, _splitters(dialect), dialect.header_end, skipped, file)
            census, refused, is_quoted, skipped = copy.census, copy.refused, copy.is_quoted, 0
        # From here on, lines are counted from the header. With one column, DuckDB reads a blank line as a row.
        blank_lines = [line - skipped for line in census.blank_lines if line > skipped and width > 1]
        counted = census.record_count - skipped - len(blank_lines)
        # Reading in parallel, DuckDB guesses where a row starts, and a wrong guess loses, refuses or makes up rows.
        for is_parallel in (True, False):
            row_count, reject_count = _read_csv(session, path, table, dialect, is_quoted, skipped, is_parallel)
            if row_count == counted and not reject_count:
                break
    if session.sql(f"from {table}_rejects where error_type = 'INVALID ENCODING' limit 1").fetchall():
        raise UnicodeError
    if counted != (read := row_count + reject_count):
        raise UserError(f"{file} has {counted:,} rows, but {read:,} were read. Save it again, or as Parquet.")
    rejects = f"""(
        select
            line::bigint - {skipped} as line, trim(any_value(csv_line), chr(10)) as raw, min(error_type::text) as kind
        from {table}_rejects group by 1
    )"""
    for line, raw in session.sql(f"select line, raw from {rejects} where chr(10) in raw order by line").fetchall():
        if holds_rows(raw.encode(), dialect.separator.encode(), width):
            raise open_quote_error(file, dialect.header_line + line)

    refused_rows = pa.Table.from_pylist([dict(zip(_REFUSED.names, row, strict=True)) for row in refused], _REFUSED)
    session.register(f"{table}_refused", refused_rows)
    session.register(f"{table}_blanks", pa.table({"line": pa.array(blank_lines, pa.int64())}))
    session.execute(f"""
        create temp table {table}_gaps as
        select line - gap_count as rows_before, max(gap_count) as gap_count
        from (
            select line, row_number() over (order by line) as gap_count
            from (select line from {rejects} union all from {table}_blanks)
        )
        group by 1
    """)
    has_gaps = reject_count or (blank_lines and blank_lines[0] <= row_count)
    rows = f"""
        select
            {dialect.header_line} + ordinal + {"coalesce(gap_count, 0)" if has_gaps else 0} as line,
            ordinal,
            null::varchar as parse_error,
            null::varchar as raw,
            columns('^c[0-9]+$')
        from {numbered(table)} {f"asof left join {table}_gaps on ordinal > rows_before" if has_gaps else ""}
    """
    if not reject_count and not refused:
        return rows
    return f"""
        {rows}
        union all by name
        select
            {dialect.header_line} + line as line,
            case kind
                when 'MISSING COLUMNS' then 'the row has fewer columns than the header'
                when 'TOO MANY COLUMNS' then 'the row has more columns than the header'
                else lower(kind)
            end as parse_error,
            raw
        from {rejects}
        where trim(raw, {literal(dialect.separator + ' "')}) != ''
        union all by name
        select * replace ({dialect.header_line} + line as line) from {table}_refused
    """


def numbered(table: str) -> str:
    """Rows keep the file's order, and row_number() would put the work on one core."""
    return f"(select rowid - (select min(rowid) from {table}) + 1 as ordinal, rowid as place, * from {table})"


def _splitters(dialect: Dialect) -> list[Splitter]:
    # Only tabs are so rare in text that a writer can do without quotes.
    possible = [name for name in QUOTINGS if name != "none" or dialect.separator == "\t"]
    names = possible if dialect.may_be_quoted else ["none"]
    return [Splitter(dialect.separator.encode(), len(dialect.headers), QUOTINGS[name]) for name in names]


def _read_csv(
    session: Session, path: Path, table: str, dialect: Dialect, is_quoted: bool, skipped: int, is_parallel: bool
) -> tuple[int, int]:
    """Returns how many rows were read, and how many refused."""
    types = ", ".join(f"'c{position}': 'varchar'" for position in range(len(dialect.headers)))
    # The standard form of a row may have twice its quotes, and two more for each field.
    line_size = 2 * records.MAX_ROW_BYTES + 2 * len(dialect.headers) + 2
    quote = literal('"' * is_quoted)
    session.execute(f"""
        drop table if exists temp.{table}_rejects;
        drop table if exists temp.{table}_scans;
        create or replace temp table {table} as
        from read_csv(
            {exact_path(path)}, auto_detect = false, header = false, skip = {skipped},
            delim = {literal(dialect.separator)}, quote = {quote}, escape = {quote}, comment = '',
            columns = {{{types}}}, max_line_size = {line_size}, buffer_size = {line_size},
            store_rejects = true, rejects_table = '{table}_rejects', rejects_scan = '{table}_scans',
            rejects_line_size_limit = {line_size}, parallel = {is_parallel}
        )
    """)
    return session.sql(f"select count(*), (select count(distinct line) from {table}_rejects) from {table}").fetchall()[
        0
    ]
