"""CSV and TSV. DuckDB's sniffer misreads too many real files in silence, so it is given the dialect."""

import csv
import mmap
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from stallwise.inputs.formats import MAX_ROW_BYTES, FileRows, exact_path
from stallwise.inputs.layout import HeaderMatcher
from stallwise.inputs.text_files import PlainText
from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
TOTALS = r"(?i)\s*(grand total|totals?|totale|sum|summe|gesamt|итого)\PL*"


@dataclass(frozen=True)
class Dialect:
    separator: str
    header_line: int
    headers: list[str]
    quote: str = '"'
    has_backslashes: bool = False


def read_delimited(
    session: Session, text: PlainText, table: str, matcher: HeaderMatcher, file: str, dialect: Dialect | None = None
) -> FileRows:
    """Lines are numbered as a spreadsheet numbers its rows: a row with line breaks in its text counts once."""
    csv.field_size_limit(MAX_ROW_BYTES)
    dialect = dialect or _find_header(text.path, matcher)
    if not dialect.headers:
        return FileRows("", [])
    matcher.match(dialect.headers, file)
    fault_count = _load(session, text.path, table, dialect)
    if fault_count and dialect.quote and _holds(text.path, b'\\"'):
        escaped = replace(dialect, has_backslashes=True)
        if _load(session, text.path, f"{table}_escaped", escaped) < fault_count:
            table, dialect = f"{table}_escaped", escaped
    separator, header_line, headers = dialect.separator, dialect.header_line, dialect.headers
    rejects = f"""(
        select line, min(error_type::varchar) as error_type, trim(any_value(csv_line), chr(10)) as raw
        from {table}_rejects group by line
    )"""
    # An open quote swallows the rows after it, so counting it as one bad row would hide the loss.
    swallowing = f"select line from {rejects} where error_type not like '%COLUMNS' and contains(raw, chr(10))"
    for (line,) in session.sql(f"{swallowing} order by line limit 1").fetchall():
        raise UserError(
            f'{file}, line {line}: a quote (") is not closed, or one within quoted text is not doubled, '
            "so the rows from there on cannot be told apart."
        )

    # With one column, DuckDB reads a blank line as a row.
    blank_lines = _blank_lines(text.path, dialect) if text.may_have_blank_lines and len(headers) > 1 else []
    session.execute(
        f"""
        create temp table {table}_gaps as
        select line - {header_line} - gap_count as rows_before, max(gap_count) as gap_count
        from (
            select line, row_number() over (order by line) as gap_count
            from (select line::bigint as line from {rejects} union select unnest(?::bigint[]))
        )
        group by 1
        """,
        [blank_lines],
    )
    totals_row = _totals_row(session, table, len(headers))
    gaps = f"asof left join {table}_gaps on ordinal > rows_before" if fault_count or blank_lines else ""
    return FileRows(
        f"""
        select
            {header_line} + ordinal + {"coalesce(gap_count, 0)" if gaps else 0} as line,
            case when ordinal = {totals_row} then 'the row holds totals' end as parse_error,
            columns('^c[0-9]+$')
        from {_numbered(table)} {gaps}
        union all by name
        select
            line::bigint as line,
            case error_type
                when 'MISSING COLUMNS' then 'the row has fewer columns than the header'
                when 'TOO MANY COLUMNS' then 'the row has more columns than the header'
                when 'UNQUOTED VALUE' then 'the row has a misplaced quote'
                when 'LINE SIZE OVER MAXIMUM' then 'the row is longer than 16 MB'
                else lower(error_type)
            end as parse_error,
            raw
        from {rejects}
        where trim(raw, {literal(separator + " ")}) != ''
        """,
        headers,
        has_decimal_points=separator == ",",
    )


def _load(session: Session, path: Path, table: str, dialect: Dialect) -> int:
    """Returns how many lines of the file did not parse."""
    types = ", ".join(f"'c{position}': 'varchar'" for position in range(len(dialect.headers)))
    session.execute(f"""
        create temp table {table} as
        from read_csv(
            {exact_path(path)}, auto_detect = false, header = false, skip = {dialect.header_line},
            delim = {literal(dialect.separator)}, quote = {literal(dialect.quote)},
            escape = {literal(chr(92) if dialect.has_backslashes else dialect.quote)}, comment = '',
            columns = {{{types}}}, max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES},
            store_rejects = true, rejects_table = '{table}_rejects', rejects_scan = '{table}_scans',
            rejects_line_size_limit = {MAX_ROW_BYTES}
        )
    """)
    if session.sql(f"from {table}_rejects where error_type = 'INVALID ENCODING' limit 1").fetchall():
        raise UnicodeError
    lines = f"select len(split(trim(any_value(csv_line), chr(10)), chr(10))) as n from {table}_rejects group by line"
    return session.sql(f"select coalesce(sum(n), 0) from ({lines})").fetchall()[0][0]


def _numbered(table: str) -> str:
    """Rows keep the file's order, and row_number() would put the work on one core."""
    return f"(select rowid - (select min(rowid) from {table}) + 1 as ordinal, rowid as place, * from {table})"


def _holds(path: Path, piece: bytes) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(piece) >= 0


def _find_header(path: Path, matcher: HeaderMatcher) -> Dialect:
    """The separator and the line that show the most known columns, which passes over a title above the header."""
    with path.open(encoding="utf-8") as text:
        lines = list(islice(iter(lambda: text.readline(MAX_ROW_BYTES), ""), HEADER_SEARCH_LINES))
    candidates = [
        (separator, number, [header.strip() for header in headers])
        for separator in SEPARATORS
        for number, headers in enumerate(csv.reader(lines, delimiter=separator), start=1)
        if any(header.strip(SEPARATORS + " ") for header in headers)
    ]

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, number, headers = candidate
        return matcher.known_count(headers), -number, len(headers)

    return Dialect(*max(candidates, key=merit, default=(",", 0, [])))


def _totals_row(session: Session, table: str, width: int) -> int:
    """The ordinal of a last row that has a word for "total" and otherwise only numbers, or 0."""
    columns = ", ".join(f"c{position}" for position in range(width))
    cells = f"concat_ws(' ', {columns})"
    ends = f"select max(rowid) - {HEADER_SEARCH_LINES} from {table} where coalesce({columns}) is not null"
    last_rows = f"from {_numbered(table)} where place >= {session.sql(ends).fetchall()[0][0] or 0}"
    last = f"select ordinal, {cells} as cells {last_rows} and trim(cells) != '' order by ordinal desc limit 1"
    found = session.sql(f"select ordinal from ({last}) where regexp_full_match(cells, {literal(TOTALS)})").fetchall()
    return found[0][0] if found else 0


def _blank_lines(path: Path, dialect: Dialect) -> list[int]:
    """DuckDB passes over these without a trace, which would shift the numbers of the lines after them."""
    if not _holds(path, b"\n\n"):
        return []
    with path.open(encoding="utf-8") as text:
        escape = "\\" if dialect.has_backslashes else None
        rows = csv.reader(text, delimiter=dialect.separator[0], quotechar=dialect.quote or None, escapechar=escape)
        return [number for number, row in enumerate(rows, start=1) if not row and number > dialect.header_line]
