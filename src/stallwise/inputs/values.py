"""Numbers, dates and ids normalised to the one form that staging casts. A convention holds for a whole column."""

from collections.abc import Callable

from stallwise.inputs.columns import Column, ColumnSources
from stallwise.inputs.currencies import currency_beside
from stallwise.inputs.dates import normalised_date
from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import Kind
from stallwise.inputs.marks import unmarked, with_lists_joined
from stallwise.inputs.numbers import normalised_number
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

_FRACTIONS = ("DOUBLE", "FLOAT", "DECIMAL")
# As spreadsheets and people write them in other languages.
_YES_AND_NO = (
    ("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "ja", "oui", "sí", "si", "sim"),
    ("falsch", "faux", "falso", "onwaar", "nein", "nee", "non", "não"),
)
_ON_SALE = (
    (
        "active",
        "available",
        "instock",
        "limitedavailability",
        "published",
        "live",
        "enabled",
        "listed",
        "forsale",
        "preorder",
        "backorder",
    ),
    (
        *("inactive", "unavailable", "outofstock", "unpublished", "disabled", "unlisted", "sold", "soldout", "draft"),
        *("archived", "ended", "expired", "deleted", "removed", "discontinued", "incomplete", "private", "hidden"),
    ),
)


class ValueParser:
    """Writes the SQL that normalises the text columns of one file, from what their values show."""

    def __init__(self, session: Session, rows: FileRows, file: str, settings: Settings) -> None:
        self._session, self._rows, self._file, self._settings = session, rows, file, settings
        source = session.sql(rows.query)
        self._types = dict(zip(source.columns, map(str, source.types), strict=True))
        self._sources = ColumnSources(session, rows.text(), [f"c{position}" for position in range(len(rows.headers))])

    def normalised(self, column: str, name: str, kind: Kind) -> str:
        if kind == "timestamp":
            return normalised_date(self._column(column, name, self._unmarked(column, name)), self._settings)
        if kind in ("number", "share", "other") and self._types[column] == "VARCHAR":
            values = self._column(column, name, with_lists_joined(column, name) if self._rows.has_marks else column)
            return normalised_number(values, kind, self._settings, self._rows.has_decimal_points)
        if kind == "boolean":
            return _yes_or_no(self._unmarked(column, name), name)
        return self._unmarked(column, name)

    def currency(self, column: str) -> str:
        """That which stands beside each amount of the column."""
        if self._types[column] != "VARCHAR":
            return "null::varchar"
        return currency_beside(self._column(column, ""), (self._settings["currency"] or "").upper() or None)

    def id(self, column: str, name: str, has_plain_ids_elsewhere: Callable[[str], bool]) -> str:
        """As written, so that results join back to the user's tables.

        pandas turns 17 into 17.0 when an id is missing. That is undone only where the ids would not join otherwise.
        """
        if self._types[column].startswith(_FRACTIONS):
            number = f"{column}::decimal(38, 10)" if self._types[column].startswith("DECIMAL") else f"{column}::double"
            return f"coalesce(try(case when {number} % 1 = 0 then {number}::hugeint::varchar end), {column})"
        ids = self._column(column, name, self._unmarked(column, name))
        if self._types[column] != "VARCHAR" or not ids.has(f"contains({ids.sql}, '.')"):
            return ids.sql
        is_rounded = r"regexp_full_match(value, '\d[.,]\d{1,5}E\+\d\d')"
        [rounded] = ids.one_row(f"select min(value) from ({ids.counts(ids.sql)}) where n > 1 and {is_rounded}")
        if rounded:
            raise UserError(
                f"{self._file}: {name} has values such as {rounded}, which a spreadsheet has rounded, so different ids "
                "may have become one. Export the file again, and do not save it from a spreadsheet."
            )
        if ids.has(rf"not regexp_full_match({ids.sql}, '\d+(\.0)?|')"):
            return ids.sql
        if self.has_plain_ids(column) or has_plain_ids_elsewhere(name):
            return f"replace({ids.sql}, '.0', '')"
        return ids.sql

    def has_plain_ids(self, column: str) -> bool:
        is_typed = self._types[column].startswith(_FRACTIONS)
        return is_typed or self._column(column, "").has(rf"regexp_full_match({column}, '\d+')")

    def _column(self, column: str, name: str, sql: str | None = None) -> Column:
        """`sql` reads that column alone."""
        return Column(self._session, self._sources.of(column), sql or column, name, self._file)

    def _unmarked(self, column: str, name: str) -> str:
        return unmarked(column, name) if self._rows.has_marks else column


def yes_and_no(name: str) -> list[tuple[str, ...]]:
    """A column's words for each, beyond the true, yes, 1 and their opposites that staging knows."""
    return [words + (_ON_SALE[at] if name == "is_active" else ()) for at, words in enumerate(_YES_AND_NO)]


def _yes_or_no(text: str, name: str) -> str:
    yes, no = yes_and_no(name)
    word = rf"regexp_replace(lower({text}), '[\s_-]', '', 'g')"
    return f"""
        case
            when {text} in ('0', '1', 'true', 'false', 'True', 'False') then {text}
            when {word} in {yes} then 'true'
            when {word} in {no} then 'false'
            else {text}
        end
    """
