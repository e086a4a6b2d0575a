"""One file of any format as a table of rows, which keep their line numbers."""

import glob
from dataclasses import dataclass
from pathlib import Path

from stallwise.inputs import records
from stallwise.inputs.nested import flattened
from stallwise.runtime.database import Session, literal

_CELLS = "columns('^c[0-9]+$')"


@dataclass(frozen=True)
class FileRows:
    """A query that gives line, parse_error, raw (for a row that did not parse), and c0, c1... for the headers."""

    query: str
    headers: list[str]
    # Whether the format itself says that 1.234 has a decimal point.
    has_decimal_points: bool = True
    # Whether the text may hold those of marks.py.
    has_marks: bool = False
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
    names = ", ".join(f"t{position}" for position in range(len(relation.columns)))
    rows = f"{source} as file_rows ({names})"
    columns: dict[str, str] = {}
    texts, has_marks = [], False
    for position, (header, kind) in enumerate(zip(relation.columns, relation.types, strict=True)):
        if kind.id in ("list", "array", "struct", "map") or str(kind) == "JSON":
            columns |= flattened(session, rows, {header: f"json(to_json(t{position}))"})
            has_marks = True
        else:
            columns[header] = f"t{position}"
            texts += [f"t{position}"] * (kind.id == "varchar")
    size = " + ".join(["0", *(f"coalesce(strlen({column}), 0)" for column in texts)])
    is_too_long = f"{size} > {records.MAX_ROW_BYTES}"
    start = f"left(concat_ws(',', {', '.join(['null', *texts])}), {records.SHOWN_BYTES})"
    return FileRows(
        f"""
        select
            row_number() over () as line,
            case when {is_too_long} then '{records.TOO_LONG}' end as parse_error,
            case when {is_too_long} then {start} end as raw,
            {", ".join(f"{column} as c{position}" for position, column in enumerate(columns.values()))}
        from {rows}
        """,
        list(columns),
        has_marks=has_marks,
        is_loaded=False,
    )
