"""CSV and TSV. DuckDB's sniffer misreads too many real files in silence, so it is given the dialect."""

import csv
import mmap
from itertools import islice
from pathlib import Path

from stallwise.errors import UserError
from stallwise.inputs.formats import MAX_ROW_BYTES, FileRows, exact_path
from stallwise.inputs.layout import HeaderMatcher
from stallwise.warehouse import Session, literal

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
TOTALS = r"(?i)\s*(grand total|totals?|totale|sum|summe|gesamt|итого)\PL*"


def read_delimited(session: Session, path: Path, table: str, matcher: HeaderMatcher, file: str) -> FileRows:
    """Lines are numbered as a spreadsheet numbers its rows: a row with line breaks in its text counts once."""
    csv.field_size_limit(MAX_ROW_BYTES)
    separator, header_line, headers = _find_header(path, matcher)
    if not headers:
        return FileRows("", [])
    matcher.match(headers, file)
    types = ", ".join(f"'c{position}': 'varchar'" for position in range(len(headers)))
    session.execute(f"""
        create temp table {table} as
        select row_number() over () as ordinal, *
        from read_csv(
            {exact_path(path)}, auto_detect = false, header = false, skip = {header_line}, delim = {literal(separator)},
            quote = '"', escape = '"', comment = '', columns = {{{types}}}, max_line_size = {MAX_ROW_BYTES},
            store_rejects = true, rejects_table = '{table}_rejects', rejects_scan = '{table}_scans',
            rejects_line_size_limit = {MAX_ROW_BYTES}
        )
    """)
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
    blank_lines = [line for line in _blank_lines(path, separator) if line > header_line] if len(headers) > 1 else []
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
    return FileRows(
        f"""
        select
            {header_line} + ordinal + coalesce(gap_count, 0) as line,
            case when ordinal = {totals_row} then 'the row holds totals' end as parse_error,
            columns('^c[0-9]+$')
        from {table} asof left join {table}_gaps on ordinal > rows_before
        union all by name
        select
            line::bigint as line,
            case error_type
                when 'MISSING COLUMNS' then 'the row has fewer columns than the header'
                when 'TOO MANY COLUMNS' then 'the row has more columns than the header'
                when 'UNQUOTED VALUE' then 'the row has a misplaced quote'
                else lower(error_type)
            end as parse_error,
            raw
        from {rejects}
        where trim(raw, {literal(separator + " ")}) != ''
        """,
        headers,
        has_decimal_points=separator == ",",
    )


def _find_header(path: Path, matcher: HeaderMatcher) -> tuple[str, int, list[str]]:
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

    return max(candidates, key=merit, default=(",", 0, []))


def _totals_row(session: Session, table: str, width: int) -> int:
    """The ordinal of a last row that has a word for "total" and otherwise only numbers, or 0."""
    cells = f"concat_ws(' ', {', '.join(f'c{position}' for position in range(width))})"
    last = f"select ordinal, {cells} as cells from {table} where trim(cells) != '' order by ordinal desc limit 1"
    found = session.sql(f"select ordinal from ({last}) where regexp_full_match(cells, {literal(TOTALS)})").fetchall()
    return found[0][0] if found else 0


def _blank_lines(path: Path, separator: str) -> list[int]:
    """DuckDB passes over these without a trace, which would shift the numbers of the lines after them."""
    with path.open(encoding="utf-8") as text:
        with mmap.mmap(text.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(b"\n\n") < 0:
                return []
        return [number for number, row in enumerate(csv.reader(text, delimiter=separator), start=1) if not row]
