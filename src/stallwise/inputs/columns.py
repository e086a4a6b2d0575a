"""One text column of a file, and how its values decide between two conventions."""

from dataclasses import dataclass
from typing import Any

from stallwise.runtime.database import Session

# Full-width forms, the digits of Arabic, Persian, Hindi and Thai, and other spaces and minus signs.
_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F)))
_FOLDED = {
    _WIDE: "".join(chr(ord(letter) - 0xFEE0) for letter in _WIDE),
    **{"".join(chr(zero + digit) for digit in range(10)): "0123456789" for zero in (0x660, 0x6F0, 0x966, 0xE50)},
    "\t\u00a0\u2009\u202f\u3000\u2212\u2013\u2019\u066b\u066c\uffe5": "     --'.,¥",
}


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
