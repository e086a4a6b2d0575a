"""Which input a file holds, and which of its columns are the input's, as far as its headers and values show."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from stallwise.inputs.discovery import name_and_format
from stallwise.inputs.layout import LAYOUTS, Kind, header_key, snake_case
from stallwise.inputs.previews import Preview
from stallwise.inputs.values import yes_and_no

Columns = dict[str, list[str]]
_OWN_IDS = {"listings": "listing_id", "comments": "comment_id"}
_AMOUNT = r"^\D{0,3}[$€£¥₹] ?\d[\d.,]*$|^\d[\d., ]*([$€£¥₹]|USD|EUR|GBP)$"
_DATE = r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d\d|^\w{3,9}[-. ]+\d\d?[-, ]+\d\d|^\d\d?[-. ]+\w{3,9}[-., ]+\d\d"


@dataclass(frozen=True)
class Guess:
    # The header, in snake_case, of each of the input's columns.
    columns: dict[str, str]
    settings: dict[str, Any]
    headers: frozenset[str]

    def renames(self) -> dict[str, str]:
        return {name: header for name, header in self.columns.items() if header_key(name) != header_key(header)}


def guess_inputs(files: Mapping[Path, Preview]) -> dict[str, dict[Path, Guess]]:
    """The files that could be each input, the best first. A file of reviews may be both ratings and comments."""
    found: dict[str, dict[Path, Guess]] = {}
    for path, start in files.items():
        columns, named = _columns_of(start), name_and_format(path)[0]
        guesses = {input: guess for input in _header_names() if (guess := _guess(input, columns))}
        if named in LAYOUTS:
            kept = [named]
        elif "ratings" in guesses:
            kept = ["ratings", "comments"]
        else:
            kept = [input for input in ("events", "purchases", "listings", "comments", "shops") if input in guesses][:1]
        for input in guesses.keys() & set(kept):
            found.setdefault(input, {})[path] = guesses[input]

    def merit(input: str, path: Path) -> tuple[bool, int]:
        return name_and_format(path)[0] == input, len(found[input][path].columns)

    return {
        input: {
            path: found[input][path] for path in sorted(found[input], key=lambda at: merit(input, at), reverse=True)
        }
        for input in LAYOUTS
        if input in found
    }


@cache
def _header_names() -> dict[str, dict[str, list[str]]]:
    written = yaml.safe_load(Path(__file__).with_name("header_names.yml").read_bytes())
    return {
        input: {name: list(map(header_key, names)) for name, names in own.items()} for input, own in written.items()
    }


def _columns_of(start: Preview) -> Columns:
    """The values that are not empty, under each header."""
    known = {key for names in _header_names().values() for keys in names.values() for key in keys}
    headers, *rows = start.table(known | {"id"})
    rows = [row for row in rows if len(row) == len(headers)]
    return {
        snake_case(header): [row[at].strip() for row in rows if row[at].strip()]
        for at, header in enumerate(headers)
        if snake_case(header)
    }


def _guess(input: str, columns: Columns) -> Guess | None:
    kinds, by_key = LAYOUTS[input].columns, {header_key(header): header for header in columns}
    chosen: dict[str, str] = {}

    def choose(name: str, headers: list[str], fits: Callable[[list[str]], bool]) -> None:
        free = (header for header in headers if header not in chosen.values() and fits(columns[header]))
        if name not in chosen and (header := next(free, None)):
            chosen[name] = header

    for name, keys in _header_names()[input].items():
        if name == _OWN_IDS.get(input):
            choose(name, [by_key[key] for key in (keys[0], "id", *keys[1:]) if key in by_key], _are_mostly_distinct)
        choose(name, [by_key[key] for key in keys if key in by_key], partial(_fit, kind=kinds[name], name=name))
    # What no header gives away, the values may.
    if input == "listings":
        choose("listing_id", list(columns)[:1], lambda values: _are_mostly_distinct(values) and _most(values, r"^\S+$"))
        choose("price", list(columns), lambda values: _most(values, _AMOUNT))
        choose(
            "title", list(columns), lambda values: _are_mostly_distinct(values) and _most(values, r"^\D.{0,99} \S+$")
        )
    elif dates := [name for name, kind in kinds.items() if kind == "timestamp"]:
        choose(dates[0], list(columns), lambda values: _most(values, _DATE))
    if not _is_plausible(input, chosen, columns):
        return None
    highest = max(map(float, filter(_is_plain, columns[chosen["rating"]])), default=0) if input == "ratings" else 0
    return Guess(chosen, {"rating_max": 10} if 5 < highest <= 10 else {}, frozenset(columns))


def _is_plausible(input: str, chosen: Mapping[str, str], columns: Columns) -> bool:
    if not all(any(name in chosen for name in names) for names in LAYOUTS[input].required):
        return False
    if input == "listings":
        return bool({"title", "price", "description"} & chosen.keys())
    if input == "purchases":
        return bool({"user_id", "order_id"} & chosen.keys()) and "comment_id" not in map(snake_case, columns)
    if input == "events":
        return "event_type" in chosen and not {"orderid", "ordernumber"} & set(map(header_key, columns))
    if input == "ratings":
        # A listing's average names no one and nothing that rated it.
        ids = columns[chosen.get("listing_id") or chosen["shop_id"]]
        return bool({"user_id", "rating_id"} & chosen.keys()) or not _are_mostly_distinct(ids)
    return True


def _fit(values: list[str], kind: Kind, name: str) -> bool:
    if kind == "boolean":
        words = {"true", "t", "yes", "y", "1", "false", "f", "no", "n", "0"}.union(*yes_and_no(name))
        return bool(values) and all(re.sub(r"[\s_-]", "", value.lower()) in words for value in values)
    patterns = {"number": r"^\D{0,5}\d[\d.,' ]*\D{0,5}$", "timestamp": rf"{_DATE}|^(\d{{5}}|\d{{8,}})(\.\d+)?$"}
    return bool(values) and (kind not in patterns or _most(values, patterns[kind]))


def _most(values: list[str], pattern: str) -> bool:
    return 2 * sum(bool(re.search(pattern, value)) for value in values) > len(values)


def _are_mostly_distinct(values: list[str]) -> bool:
    return len(set(values)) > 0.9 * len(values)


def _is_plain(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(\.[0-9]+)?", value))
