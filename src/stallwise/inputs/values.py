"""Numbers, dates and ids normalised to the one form that staging casts. A convention holds for a whole column."""

from typing import Any

from stallwise.inputs.layout import Kind
from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
# Two-digit years come first, because %Y takes 24 for the year 24.
_YEARS = ("%y", "%Y")
_NAMED_MONTHS = ("%d %b ", "%d %B ", "%d-%b-", "%b %d, ", "%B %d, ", "%b %d ", "%B %d ")
_SPREADSHEET_DAY_OF_1970 = 25569
_ORDERS = {"dmy": ("%d/%m/", "%d-%m-", "%d.%m."), "mdy": ("%m/%d/", "%m-%d-")}


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands}]\d\d\d)+"
    return literal(rf"[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?")


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def _bare(column: str) -> str:
    """Without a currency sign, or the spaces and apostrophes that group digits."""
    return rf"regexp_replace({column}, '[A-Z]{{0,2}}\p{{Sc}}|[\s\p{{Zs}}''\x{{2019}}]', '', 'g')"


def _parsed_date(column: str, starts: tuple[str, ...]) -> str:
    formats = ", ".join(literal(start + year + time) for start in starts for year in _YEARS for time in _TIMES)
    return f"try_strptime(trim({column}), [{formats}])"


class ValueParser:
    """Writes the SQL that normalises the text columns of one file, from what their values show."""

    def __init__(self, session: Session, rows: str, file: str, settings: Settings, has_decimal_points: bool) -> None:
        self._session, self._rows, self._file, self._settings = session, rows, file, settings
        self._has_decimal_points = has_decimal_points

    def normalised(self, column: str, name: str, kind: Kind) -> str:
        if kind == "id":
            return self._id(column)
        if kind == "timestamp":
            return self._date(column, name)
        if kind in ("number", "share", "other"):
            return self._number(column, name, is_number=kind != "other")
        return column

    def _has(self, condition: str) -> bool:
        return bool(self._session.sql(f"select 1 from ({self._rows}) where {condition} limit 1").fetchall())

    def _over_values(self, column: str, aggregates: str) -> tuple[Any, ...]:
        values = f"select {column} as value, count(*) as n from ({self._rows}) where trim({column}) != '' group by 1"
        return self._session.sql(f"select {aggregates} from ({values})").fetchall()[0]

    def _id(self, column: str) -> str:
        """pandas turns whole-number ids into 17.0 when one is missing, and they would no longer join."""
        if self._has(rf"not regexp_full_match({column}, '\d+\.0|')"):
            return column
        return f"{column}[:-3]"

    def _number(self, column: str, name: str, is_number: bool) -> str:
        has_points = self._has_decimal_points and self._settings["decimal_separator"] != ","
        plain = "[-+]?[0-9]*" + r"(\.[0-9]+)?" * has_points
        if not self._has(f"not regexp_full_match({column}, '{plain}')"):
            return column
        point, comma = (f"regexp_full_match({_bare('value')}, {_NUMBERS[mark]})" for mark in ".,")
        count, number_count, only_point, only_comma, open_example, signs = self._over_values(
            column,
            rf"""
            sum(n),
            coalesce(sum(n) filter ({point} or {comma}), 0),
            coalesce(sum(n) filter ({point} and not {comma}), 0),
            coalesce(sum(n) filter ({comma} and not {point}), 0),
            min(value) filter ({point} and {comma} and regexp_matches(value, '[.,]')),
            list(distinct regexp_extract(value, '\p{{Sc}}')) filter (regexp_matches(value, '\p{{Sc}}'))
            """,
        )
        if not number_count or (not is_number and number_count < 0.9 * count):
            return column
        if name == "price" and len(signs or []) > 1:
            raise UserError(f"{self._file} has prices in {' and '.join(sorted(signs))}. Convert them to one currency.")

        mark = self._settings["decimal_separator"]
        if only_point != only_comma:
            mark = "." if only_point > only_comma else ","
        elif not mark and open_example and not self._has_decimal_points:
            raise UserError(
                f"{self._file}: {name} has values such as {open_example}, where the mark may be a decimal one or may "
                "group thousands. Set decimal_separator to '.' or ','."
            )
        digits = f"replace({_bare(column)}, ',', '')"
        if mark == ",":
            digits = f"replace(replace({_bare(column)}, '.', ''), ',', '.')"
        # A number in the other convention must not be cast as if it were in this one.
        misfit = f"case when try_cast({column} as double) is null then {column} else '(' || {column} || ')' end"
        return f"case when regexp_full_match({_bare(column)}, {_NUMBERS[mark or '.']}) then {digits} else {misfit} end"

    def _date(self, column: str, name: str) -> str:
        is_iso = rf"regexp_matches({column}, '^\s*(\d\d\d\d[-/]|$)')"
        if not self._has(f"not {is_iso}"):
            return column
        day_first, month_first = (_parsed_date("value", starts) for starts in _ORDERS.values())
        # Parsing is slow, and a column has far fewer days than times.
        days = rf"regexp_extract({column}, '^\s*\d\d?[-/.]\s*\d\d?[-/.]\s*\d+')"
        day_count, month_count, open_example = self._over_values(
            days, f"count({day_first}), count({month_first}), min(value) filter ({day_first} != {month_first})"
        )
        order = self._settings["date_order"]
        if day_count != month_count:
            order = "dmy" if day_count > month_count else "mdy"
        elif not order and open_example:
            raise UserError(
                f"{self._file}: {name} has dates such as {open_example}, where the day or the month may come first. "
                "Set date_order to dmy or mdy."
            )
        return rf"""
            case
                when {is_iso} then {column}
                when regexp_full_match({column}, '\d{{9,10}}(\.\d+)?')
                    then epoch_ms(({column}::double * 1000)::bigint)::varchar
                when regexp_full_match({column}, '\d{{12,13}}') then epoch_ms({column}::bigint)::varchar
                when regexp_full_match({column}, '[2-6]\d{{4}}(\.\d+)?')
                    then epoch_ms((({column}::double - {_SPREADSHEET_DAY_OF_1970}) * 86400)::bigint * 1000)::varchar
                when regexp_full_match({column}, '\d{{8}}')
                    then coalesce(try_strptime({column}, '%Y%m%d')::varchar, {column})
                else coalesce({_parsed_date(column, _ORDERS[order or "dmy"] + _NAMED_MONTHS)}::varchar, {column})
            end
        """
