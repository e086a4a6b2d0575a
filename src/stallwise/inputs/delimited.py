"""CSV and TSV. DuckDB's sniffer misreads too many real files in silence, so it is given the dialect."""

import csv
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import HeaderMatcher
from stallwise.inputs.loading import Dialect, load_records, numbered
from stallwise.runtime.database import Session, literal

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
HEADER_BYTES = 2**20
TOTALS = r"(?i)\s*(grand total|totals?|totale|sum|summe|gesamt|итого)\PL*"


def read_delimited(
    session: Session, path: Path, table: str, matcher: HeaderMatcher, file: str, dialect: Dialect | None = None
) -> FileRows:
    """`dialect` is for a file without a header, which need not have the last of its columns."""
    lines = first_lines(path)
    if dialect:
        width = max((line.count(dialect.separator) + 1 for line in lines), default=0)
        dialect = replace(dialect, headers=dialect.headers[:width])
    dialect = dialect or _find_header(lines, matcher)
    if not dialect.headers:
        return FileRows("", [])
    matcher.match(dialect.headers, file)
    query = load_records(session, path, table, dialect, file)
    totals_row = _totals_row(session, table, len(dialect.headers))
    is_totals = f"ordinal = {totals_row}" if totals_row else "false"
    parse_error = f"case when {is_totals} then 'the row holds totals' else parse_error end"
    return FileRows(
        f"select * exclude (ordinal) replace ({parse_error} as parse_error) from ({query})",
        dialect.headers,
        has_decimal_points=dialect.separator == ",",
    )


def first_lines(path: Path) -> list[str]:
    csv.field_size_limit(HEADER_SEARCH_LINES * HEADER_BYTES)
    with path.open(encoding="utf-8") as text:
        lines = islice(iter(lambda: text.readline(HEADER_BYTES), ""), HEADER_SEARCH_LINES)
        return list(takewhile(lambda line: len(line) < HEADER_BYTES, lines))


def _find_header(lines: list[str], matcher: HeaderMatcher) -> Dialect:
    """The separator and the line that show the most known columns, which passes over a title above the header."""
    candidates = []
    for separator in SEPARATORS:
        rows = csv.reader(lines, delimiter=separator)
        candidates += [
            Dialect(separator, [header.strip() for header in headers], number, rows.line_num)
            for number, headers in enumerate(rows, start=1)
            if any(header.strip(SEPARATORS + " ") for header in headers)
        ]

    def merit(candidate: Dialect) -> tuple[int, int, int]:
        return matcher.known_count(candidate.headers), -candidate.header_line, len(candidate.headers)

    return max(candidates, key=merit, default=Dialect())


def _totals_row(session: Session, table: str, width: int) -> int:
    """The ordinal of a last row that has a word for "total" and otherwise only numbers, or 0."""
    columns = ", ".join(f"c{position}" for position in range(width))
    cells = f"concat_ws(' ', {columns})"
    ends = f"select max(rowid) - {HEADER_SEARCH_LINES} from {table} where coalesce({columns}) is not null"
    last_rows = f"from {numbered(table)} where place >= {session.sql(ends).fetchall()[0][0] or 0}"
    last = f"select ordinal, {cells} as cells {last_rows} and trim(cells) != '' order by ordinal desc limit 1"
    found = session.sql(f"select ordinal from ({last}) where regexp_full_match(cells, {literal(TOTALS)})").fetchall()
    return found[0][0] if found else 0
