"""One file of any format as a table of rows, which keep their line numbers."""

import glob
from dataclasses import dataclass
from pathlib import Path

from stallwise.inputs import records
from stallwise.runtime.database import Session, literal

# Follows a fraction that the format holds as a number, to which no decimal separator applies. Unicode reserves it.
NUMBER_MARK = "\ufdd0"
_CELLS = "columns('^c[0-9]+$')"


@dataclass(frozen=True)
class FileRows:
    """A query that gives line, parse_error, raw (for a row that did not parse), and c0, c1... for the headers."""

    query: str
    headers: list[str]
    # Whether the format itself says that 1.234 has a decimal point.
    has_decimal_points: bool = True
    marks_numbers: bool = False
    encoding: str | None = None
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
    relation = session.sql(f"from {source}")
    names = ", ".join(f"c{position}" for position in range(len(relation.columns)))
    texts = [f"c{position}" for position, kind in enumerate(relation.types) if str(kind) == "VARCHAR"]
    size = " + ".join(["0", *(f"coalesce(strlen({column}), 0)" for column in texts)])
    is_too_long = f"{size} > {records.MAX_ROW_BYTES}"
    start = f"left(concat_ws(',', {', '.join(['null', *texts])}), {records.SHOWN_BYTES})"
    return FileRows(
        f"""
        select
            row_number() over () as line,
            case when {is_too_long} then '{records.TOO_LONG}' end as parse_error,
            case when {is_too_long} then {start} end as raw,
            *
        from {source} as file_rows ({names})
        """,
        relation.columns,
        is_loaded=False,
    )
