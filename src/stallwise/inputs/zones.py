"""The time zone that a written time names."""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

# The names of RFC 5322 but CST, which is as much China's, and common ones that the tz database lacks. In hours.
_KNOWN = {
    **{
        "Z": 0,
        "UT": 0,
        "UTC": 0,
        "GMT": 0,
        "EST": -5,
        "EDT": -4,
        "CDT": -5,
        "MST": -7,
        "MDT": -6,
        "PST": -8,
        "PDT": -7,
    },
    **{"MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "BRT": -3, "BRST": -2, "SGT": 8, "TRT": 3, "ICT": 7, "MYT": 8},
}
_OFFSET = re.compile(
    r"(?:GMT|UTC)? ?([-+])([01]?\d)(?::?([0-5]\d))?(?: ?\([^()]*\)| ?\[[^\[\]]*\]| [A-Z]{3,4})?(?![\d/.-])"
)
_REGION = re.compile(r"[\[(]?([A-Z][A-Za-z]+(?:/[A-Za-z_-]+)+)[\])]?")
_ABBREVIATION = re.compile(r"\(?(?<![A-Za-z])([A-Z]{3,4}|UT|Z)(?![A-Za-z])\)?")


class AmbiguousZone(Exception):
    """The message is the abbreviation."""


def split_zone(text: str, date: str, time_zone: str, is_after_time: bool = True) -> tuple[str, str | None]:
    """The text without its zone, and the zone as an offset or as a name of the tz database."""
    # In a date, a dash is no sign.
    if (found := _OFFSET.search(text)) and (is_after_time or text[found.start()] in " +GU"):
        zone = f"{found[1]}{int(found[2]):02}:{found[3] or '00'}"
    elif (found := _REGION.search(text)) and found[1] in _regions():
        zone = found[1]
    else:
        year = re.search(r"(19|20)\d\d", date + text)
        for found in _ABBREVIATION.finditer(text):
            if (offset := _offset_of(found[1], int(year[0]) if year else 2024, time_zone)) is not None:
                minutes = int(offset.total_seconds()) // 60
                zone = f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
                break
        else:
            return text, None
    return text[: found.start()] + " " + text[found.end() :], zone


@cache
def _offset_of(abbreviation: str, year: int, time_zone: str) -> timedelta | None:
    """The marketplace's own zone comes first."""
    if time_zone in _regions() and (own := _abbreviations(time_zone, year).get(abbreviation)) is not None:
        return own
    if abbreviation in _KNOWN:
        return timedelta(hours=_KNOWN[abbreviation])
    offsets = _all_abbreviations(year)[abbreviation]
    if abbreviation == "CST" and time_zone.startswith(("America/", "US/", "Canada/")):
        return timedelta(hours=-6)
    if len(offsets) > 1:
        raise AmbiguousZone(abbreviation)
    return next(iter(offsets), None)


def _abbreviations(region: str, year: int) -> dict[str | None, timedelta | None]:
    moments = (datetime(year, month, 15, tzinfo=ZoneInfo(region)) for month in (1, 7, 12))
    return {moment.tzname(): moment.utcoffset() for moment in moments}


@cache
def _all_abbreviations(year: int) -> dict[str | None, set[timedelta | None]]:
    offsets = defaultdict(set)
    for region in _regions():
        for abbreviation, offset in _abbreviations(region, year).items():
            offsets[abbreviation].add(offset)
    return offsets


@cache
def _regions() -> set[str]:
    return available_timezones()
