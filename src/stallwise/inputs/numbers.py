"""Numbers as people write them, to the form that SQL casts."""

from stallwise.inputs.columns import Column, bound, folded, is_decisive
from stallwise.inputs.currencies import currency_pattern
from stallwise.inputs.layout import Kind
from stallwise.inputs.marks import NUMBER_MARK
from stallwise.runtime.database import literal
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

# An attribute is a column of numbers if this share of its values are.
NUMBER_SHARE = 0.9


def _pattern(decimal: str, thousands: str) -> str:
    """Digits are grouped in threes, or in twos before the last three, as in India."""
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands} ']\d\d\d)+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d\d\d"
    return literal(rf"[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?%?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
# What the format holds as a number, and scientific notation, have a decimal point in every convention.
_MACHINE = literal(rf".*{NUMBER_MARK}|[-+]?\d+\.\d+[eE][-+]?\d+")


def normalised_number(column: Column, kind: Kind, settings: Settings, has_decimal_points: bool) -> str:
    text, setting = column.sql, settings["decimal_separator"]
    unmarked = f"replace({text}, '{NUMBER_MARK}', '')"
    # Three decimals could be a group of thousands.
    decimals = r"\d+" if has_decimal_points or setting == "." else r"(\d\d?|\d{4,})"
    plain = r"[-+]?\d*" + (rf"(\.{decimals})?" if setting != "," else "")
    if not column.has(f"not regexp_full_match({text}, '{plain}')"):
        return text
    if kind == "other" and not _may_be_numbers(column):
        return unmarked

    point, comma = (f"(not is_machine and regexp_full_match(bare, {_PATTERNS[mark]}))" for mark in ".,")
    is_open = f"{point} and {comma} and regexp_matches(bare, '[.,]')"
    count, number_count, only_point, only_comma, open_count, open_example = column.one_row(f"""
        select
            sum(n),
            coalesce(sum(n) filter (is_machine or {point} or {comma}), 0),
            coalesce(sum(n) filter ({point} and not {comma}), 0),
            coalesce(sum(n) filter ({comma} and not {point}), 0),
            coalesce(sum(n) filter ({is_open}), 0),
            min(value) filter ({is_open})
        from (
            select *, regexp_full_match(value, {_MACHINE}) as is_machine, {_bare("value", kind)} as bare
            from ({column.counts(text)})
        )
    """)
    if kind == "other" and number_count < NUMBER_SHARE * (count or 0):
        return unmarked

    shown = "." if only_point >= only_comma else ","
    if setting:
        # A column with no value in the setting's convention is from another program, and has only one reading.
        mark = setting if open_count or (only_point if setting == "." else only_comma) else shown
    elif not open_count or is_decisive(abs(only_point - only_comma), open_count):
        mark = shown
    elif has_decimal_points:
        mark = "."
    else:
        raise UserError(
            f"{column.file}: {column.name} has values such as {open_example}, where the mark may be a decimal one or "
            "may group thousands. Set decimal_separator to '.' or ','."
        )
    return f"""
        case
            when regexp_full_match({text}, {_MACHINE}) then {unmarked}
            else {bound("bare", _bare(text, kind), _converted(text, mark, kind))}
        end
    """


def _may_be_numbers(column: Column) -> bool:
    """Spares a column of text the closer look."""
    is_short_with_digit = rf"strlen({column.sql}) < 100 and regexp_matches({column.sql}, '\p{{Nd}}')"
    query = f"select avg(({is_short_with_digit})::int) from {column.rows} where trim({column.sql}) != ''"
    return (column.one_row(query)[0] or 0) >= NUMBER_SHARE


def _bare(text: str, kind: Kind) -> str:
    """Without a currency or a spreadsheet's guard against formulas, and with an accountant's minus in front."""
    currency, bare = currency_pattern(kind != "other"), folded(text)
    for pattern, replacement in {
        """^'|^="(.*)"$""": r"\1",
        rf"^([-+(]?) *{currency} *": r"\1",
        rf" *{currency} *([-)]?)$": r"\1",
        r"(\d)[.,]--?$": r"\1",
        r"^\((.*)\)$|^(.*\d)-$|^- +": r"-\1\2",
        " +%$": "%",
    }.items():
        bare = f"regexp_replace({bare}, {literal(pattern)}, '{replacement}')"
    return f"case when regexp_full_match({text}, '[0-9.,]*') then {text} else {bare} end"


def _converted(text: str, mark: str, kind: Kind) -> str:
    digits = "translate(bare, '., ''', '.')" if mark == "." else "translate(bare, ',. ''', '.')"
    percentage = f"(rtrim({digits}, '%') || 'e-2')" if kind == "share" else text
    # A number in the other convention must not be cast as if it were in this one.
    misfit = f"case when regexp_matches({text}, '[0-9]') and try_cast({text} as double) is not null"
    return f"""
        case
            when not regexp_full_match(bare, {_PATTERNS[mark]}) then {misfit} then '(' || {text} || ')' else {text} end
            when suffix(bare, '%') then {percentage}
            else {digits}
        end
    """
