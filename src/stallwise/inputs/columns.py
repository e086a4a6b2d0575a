"""One text column of a file, and how its values decide between two conventions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stallwise.runtime.database import Session

# Full-width forms, the digits of Arabic, Persian, Hindi and Thai, and other spaces and minus signs.
_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F)))
_FOLDED = {
    _WIDE: "".join(chr(ord(letter) - 0xFEE0) for letter in _WIDE),
    **{"".join(chr(zero + digit) for digit in range(10)): "0123456789" for zero in (0x660, 0x6F0, 0x966, 0xE50)},
    "\t\u00a0\u2009\u202f\u3000\u2212\u2013\u2019\u066b\u066c\uffe5": "     --'.,¥",
}


# A file is wide if it has more columns than this, and no more than this many rows for each.
WIDE_COLUMNS, WIDE_ROWS_PER_COLUMN = 40, 200
COPIED_COLUMNS = 10


class ColumnSources:
    """Where to query each column of a file's parsed rows.

    Planning a query takes time for every column of the file, read or not. So the columns of a wide file are queried in
    copies of a few, each made on first use.
    """

    def __init__(self, session: Session, text_rows: str, names: list[str]) -> None:
        self._session, self._rows = session, f"(from ({text_rows}) where parse_error is null)"
        self._names, self._copied = names, set[int]()

    def of(self, name: str) -> str:
        if not self._is_wide:
            return self._rows
        start = self._names.index(name) // COPIED_COLUMNS * COPIED_COLUMNS
        if start not in self._copied:
            names = ", ".join(self._names[start : start + COPIED_COLUMNS])
            self._session.execute(f"create or replace temp table columns_{start} as select {names} from {self._rows}")
            self._copied.add(start)
        return f"columns_{start}"

    @cached_property
    def _is_wide(self) -> bool:
        last_row = f"select 1 from {self._rows} limit 1 offset {WIDE_ROWS_PER_COLUMN * len(self._names)}"
        return len(self._names) > WIDE_COLUMNS and not self._session.sql(last_row).fetchall()


@dataclass(frozen=True)
class Column:
    session: Session
    rows: str
    sql: str
    name: str
    file: str

    def has(self, condition: str) -> bool:
        return bool(self.session.sql(f"select 1 from {self.rows} where {condition} limit 1").fetchall())

    def counts(self, expression: str) -> str:
        """A query of the expression's distinct values that are not empty, as `value`, and their rows, as `n`."""
        return f"select {expression} as value, count(*) as n from {self.rows} where trim({expression}) != '' group by 1"

    def one_row(self, query: str) -> tuple[Any, ...]:
        return self.session.sql(query).fetchall()[0]


def folded(text: str) -> str:
    """SQL for the text with ASCII digits and punctuation, trimmed."""
    wide, narrow = ("".join(letters).replace("'", "''") for letters in (_FOLDED, _FOLDED.values()))
    return (
        f"trim(case when regexp_matches({text}, '[^ -~]') then translate({text}, '{wide}', '{narrow}') else {text} end)"
    )


def bound(name: str, value: str, expression: str) -> str:
    """SQL that computes `value` once for an expression that names it. DuckDB repeats it in each branch of a case."""
    return f"list_transform([{value}], lambda {name}: {expression})[1]"


def is_decisive(lead: int, ambiguous_count: int) -> bool:
    """Whether a convention's lead among the values that show one may decide those that do not. A stray one may not."""
    return lead > 0 and (lead >= ambiguous_count or (lead > 1 and 10 * lead > ambiguous_count))
