"""What a written date means, once its time of day is taken out."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from babel import Locale

from stallwise.inputs.zones import split_zone

# Stands where the time of day stood.
CLOCK_MARK = "\ufdd1"
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "tr", "ru", "pl")
_HALVES = {"am": "am", "pm": "pm", "上午": "am", "下午": "pm", "午前": "am", "午後": "pm", "오전": "am", "오후": "pm"}
# Words between the parts of a date, and the endings of ordinals.
_FILLERS = {"t", "at", "of", "st", "nd", "rd", "th", "er", "de", "à", "um", "uhr", "г", *"年月日년월일"}  # noqa: RUF001
# A time that SQL has not taken out: 9 PM, or 21.30.
_OTHER_CLOCK = re.compile(r"(?<=\d)[ ,]+(?:at )?(?:(\d\d?)[.h](\d\d)(?:\.(\d\d))?|(\d\d?)(?= ?[ap]m\b))(?= ?[ap]m\b|$)")


@dataclass(frozen=True)
class Spelling:
    # The start of the day if it is read as dmy and as mdy, where that is a date.
    readings: dict[str, datetime]
    half: str | None
    # An offset such as -05:00, or the name of a zone.
    zone: str | None
    is_dotted: bool


def read_spelling(text: str, time_zone: str) -> Spelling | None:
    """None unless every word and number of the text is understood."""
    before, mark, after = text.partition(CLOCK_MARK)
    after, zone = split_zone(after, before, time_zone) if mark else (after, None)
    if not mark:
        before, zone = split_zone(before, before, time_zone, is_after_time=False)
    text = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", f"{before} {after}".lower()).strip()
    clock = None if mark else _OTHER_CLOCK.search(text)
    if clock:
        text = text[: clock.start()] + " " + text[clock.end() :]
    if re.search(r"[^\w ,./:'-]", text):
        return None
    tokens = [token for token in re.findall(r"[0-9]+|[^\W0-9]+", text) if token not in _FILLERS]
    halves = [_HALVES[token] for token in tokens if token in _HALVES]
    tokens = [token for token in tokens if token not in _HALVES]
    if len(tokens) == 4:
        tokens = tokens[1:] if tokens[0] in _weekdays() else tokens[:3] if tokens[3] in _weekdays() else tokens
    if len(tokens) == 1 and re.fullmatch(r"\d{8}", tokens[0]):
        tokens = [tokens[0][:4], tokens[0][4:6], tokens[0][6:]]
    if len(tokens) != 3 or len(halves) > bool(mark or clock):
        return None
    time = [int(part or 0) for part in (clock[1] or clock[4], clock[2], clock[3])] if clock else [0, 0, 0]
    if clock and halves and time[0] <= 12:
        time[0] = time[0] % 12 + 12 * (halves.pop() == "pm")
    readings = {}
    for order, (year, month, day) in _arrangements(tokens).items():
        with suppress(ValueError, KeyError, OverflowError):
            number = int(month) if month.isdigit() else _months()[month]
            readings[order] = datetime(_year(year), number, int(day), time[0], time[1], time[2])
    is_dotted = bool(re.search(r"\d\. ?\d\d?\. ?\d", text))
    return Spelling(readings, halves[0] if halves else None, zone, is_dotted) if readings else None


def _arrangements(tokens: list[str]) -> dict[str, tuple[str, str, str]]:
    """The year, month and day in each order. Only two small numbers in front leave it open."""
    first, second, third = tokens
    if not first.isdigit():
        return dict.fromkeys(("dmy", "mdy"), (third, first, second))
    if len(first) == 4:
        return dict.fromkeys(("dmy", "mdy"), (first, second, third))
    if not second.isdigit():
        return dict.fromkeys(("dmy", "mdy"), (third, second, first))
    return {"dmy": (third, second, first), "mdy": (third, first, second)}


def _year(text: str) -> int:
    """Two digits mean 1969 to 2068, as in POSIX."""
    if len(text) not in (2, 4):
        raise ValueError(text)
    return int(text) if len(text) == 4 else 1969 + (int(text) - 69) % 100


def _names(table: str) -> dict[str, int]:
    return {
        name.lower().rstrip("."): number
        for language in reversed(LANGUAGES)
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in getattr(Locale(language), table)[context][width].items()
    }


@cache
def _months() -> dict[str, int]:
    # Excel's German abbreviation.
    return _names("months") | {"mrz": 3, "mär": 3}


@cache
def _weekdays() -> set[str]:
    return {*_names("days"), "tues", "thur", "thurs"}
