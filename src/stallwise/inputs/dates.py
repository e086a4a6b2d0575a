"""Dates as people write them, to ISO text: with a numeric offset if the value tells its zone, and otherwise with none.

A column has many times but few days. So SQL takes the time of day out, and Python reads what is left once for each day.
"""

from itertools import count

import pyarrow as pa

from stallwise.inputs.columns import Column, bound, folded, is_decisive
from stallwise.inputs.date_spellings import CLOCK_MARK, Spelling, read_spelling
from stallwise.inputs.zones import AmbiguousZone
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

_ISO = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?(Z|[-+]\d\d(:?\d\d)?)?)?)?"
_CLOCK = r"(^|[^\d+])(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)"
_COMPACT = r"^((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)T?([0-2]\d)([0-5]\d)([0-5]\d)?(\D|$)"
_SPREADSHEET_DAY_OF_1970 = 25569
# The digits of an epoch number since 1973, and the microseconds in its unit.
_EPOCHS = {"9,10": "1000000", "12,13": "1000", "15,16": "1", "18,19": "0.001"}
_DAYS = pa.schema({"written": pa.string(), "start": pa.timestamp("us"), "half": pa.string(), "zone": pa.string()})
_table_numbers = count()


def normalised_date(column: Column, settings: Settings) -> str:
    text = column.sql
    is_iso, iso = f"regexp_full_match({text}, '{_ISO}|')", f"replace({text}, 'Z', '+00:00')"
    # The commonest forms are told far faster without a regular expression.
    is_common = f"{text} >= '1' and ({text} like '____-__-__ __:__:__' or {text} like '____-__-__')"
    if not column.has(f"not ({is_common})"):
        return text
    if not column.has(f"not {is_iso} or starts_with({text}, '0000')"):
        return iso
    spaced = rf"regexp_replace({folded(text)}, '{_COMPACT}', '\1 \2:\3:\4\5')"
    spaced = rf"regexp_replace({spaced}, '(:\d\d):(\D|$)', '\1\2')"
    is_number = rf"regexp_full_match({spaced}, '(\d{{5}}|\d{{9,}})([.,]\d+)?')"
    day = rf"case when not {is_iso} and not {is_number} then regexp_replace({spaced}, '{_CLOCK}', '\1{CLOCK_MARK}') end"
    days = _days(column, dict(column.session.sql(column.counts(day)).fetchall()), settings)
    clock = rf"replace(regexp_extract({spaced}, '{_CLOCK}', 2), ',', '.')"
    from_day = f"(select {{'start': start, 'half': half, 'zone': zone}} from {days} where written = {day})"
    read = f"""
        case
            when {is_number} then {bound("number", f"replace({spaced}, ',', '.')", _from_number("number"))}
            else {bound("parts", f"{{'day': {from_day}, 'clock': {clock}}}", _from_parts("parts.day", "parts.clock"))}
        end
    """
    # What starts like an ISO date would be cast in part.
    misfit = rf"case when regexp_matches({text}, '^\s*\d{{4}}[-/]') then '(' || {text} || ')' else {text} end"
    # MySQL's word for no date.
    is_missing = f"starts_with({text}, '0000-00-00')"
    return f"case when {is_missing} then null when {is_iso} then {iso} else coalesce({read}, {misfit}) end"


def _days(column: Column, counts: dict[str, int], settings: Settings) -> str:
    """The name of a table with what each spelling of a day means."""
    try:
        spellings = {text: found for text in counts if (found := read_spelling(text, settings["time_zone"]))}
    except AmbiguousZone as error:
        raise UserError(
            f"{column.file}: {column.name} has times in {error}, which is the name of several zones. "
            "Set time_zone to the one that is meant, such as America/Chicago or Asia/Kolkata."
        ) from error
    order = _order(column, spellings, counts, settings["date_order"])
    rows = [
        {"written": text, "start": start, "half": spelling.half, "zone": spelling.zone}
        for text, spelling in spellings.items()
        if (start := spelling.readings.get(order))
    ]
    table = f"days_{next(_table_numbers)}"
    column.session.register(table, pa.Table.from_pylist(rows, _DAYS))
    return table


def _order(column: Column, spellings: dict[str, Spelling], counts: dict[str, int], setting: str | None) -> str:
    only = {
        order: sum(counts[text] for text, spelling in spellings.items() if spelling.readings.keys() == {order})
        for order in ("dmy", "mdy")
    }
    open_texts = [text for text, spelling in spellings.items() if len(set(spelling.readings.values())) > 1]
    shown = max(only, key=only.__getitem__)
    if setting:
        return setting if open_texts or only[setting] else shown
    if not open_texts or is_decisive(abs(only["dmy"] - only["mdy"]), sum(counts[text] for text in open_texts)):
        return shown
    # Those who write dates with full stops put the day first.
    if not only["mdy"] and all(spellings[text].is_dotted for text in open_texts):
        return "dmy"
    example = min(open_texts).partition(CLOCK_MARK)[0].strip()
    raise UserError(
        f"{column.file}: {column.name} has dates such as {example}, where the day or the month may come first. "
        "Set date_order to dmy or mdy."
    )


def _from_number(number: str) -> str:
    exact = f"try_cast({number} as decimal(26, 6))"
    epochs = "".join(
        rf"when regexp_full_match({number}, '\d{{{digits}}}(\.\d+)?') "
        f"then try(make_timestamp(({exact} * {unit})::bigint))::varchar || '+00:00' "
        for digits, unit in _EPOCHS.items()
    )
    spreadsheet_day = f"epoch_ms((({number}::double - {_SPREADSHEET_DAY_OF_1970}) * 86400)::bigint * 1000)::varchar"
    return rf"case {epochs} when regexp_full_match({number}, '[2-6]\d{{4}}(\.\d+)?') then {spreadsheet_day} end"


def _from_parts(day: str, clock: str) -> str:
    time = f"to_microseconds(epoch_us(date '1970-01-01' + try_cast(coalesce(nullif({clock}, ''), '0:00') as time)))"
    hour = f"try_cast(split_part({clock}, ':', 1) as integer)"
    shift = f"""
        case
            when {day}.half = 'pm' and {hour} < 12 then 12
            when {day}.half = 'am' and {hour} = 12 then -12
            when {day}.half = 'am' and {hour} > 12 then null
            else 0
        end
    """
    local = f"({day}.start + {time} + to_hours({shift}))"
    return f"""
        case
            when {day}.zone is null then {local}::varchar
            when {day}.zone[1] in ('+', '-') then {local}::varchar || {day}.zone
            else timezone('UTC', timezone({day}.zone, {local}))::varchar || '+00:00'
        end
    """
