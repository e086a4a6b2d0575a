"""Numbers, dates and ids normalised to the one form that staging casts. A convention holds for a whole column."""

from collections.abc import Callable

from stallwise.inputs.columns import Column
from stallwise.inputs.dates import normalised_date
from stallwise.inputs.formats import NUMBER_MARK, FileRows
from stallwise.inputs.layout import Kind
from stallwise.inputs.numbers import normalised_number
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

_FRACTIONS = ("DOUBLE", "FLOAT", "DECIMAL")


class ValueParser:
    """Writes the SQL that normalises the text columns of one file, from what their values show."""

    def __init__(self, session: Session, rows: FileRows, file: str, settings: Settings) -> None:
        self._session, self._rows, self._file, self._settings = session, rows, file, settings
        source = session.sql(rows.query)
        self._types = dict(zip(source.columns, map(str, source.types), strict=True))

    def normalised(self, column: str, name: str, kind: Kind) -> str:
        if kind == "timestamp":
            return normalised_date(self._column(self._unmarked(column), name), self._settings)
        if kind in ("number", "share", "other") and self._types[column] == "VARCHAR":
            return normalised_number(self._column(column, name), kind, self._settings, self._rows.has_decimal_points)
        return self._unmarked(column)

    def id(self, column: str, name: str, has_plain_ids_elsewhere: Callable[[str], bool]) -> str:
        """As written, so that results join back to the user's tables.

        pandas turns 17 into 17.0 when an id is missing. That is undone only where the ids would not join otherwise.
        """
        if self._types[column].startswith(_FRACTIONS):
            number = f"{column}::decimal(38, 10)" if self._types[column].startswith("DECIMAL") else f"{column}::double"
            return f"coalesce(try(case when {number} % 1 = 0 then {number}::hugeint::varchar end), {column})"
        ids = self._column(self._unmarked(column), name)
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

    def _column(self, sql: str, name: str) -> Column:
        return Column(self._session, f"(from ({self._rows.text()}) where parse_error is null)", sql, name, self._file)

    def _unmarked(self, column: str) -> str:
        return f"replace({column}, '{NUMBER_MARK}', '')" if self._rows.marks_numbers else column
