"""From drafts to the rows that the models read, by the value parser of the inputs and the SQL of the build."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa

from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import LAYOUTS, Kind
from stallwise.inputs.values import ValueParser
from stallwise.market.build import Build
from stallwise.market.drafts import DraftColumns, as_text
from stallwise.market.files import DRAFT_RULES
from stallwise.market.headers import Headers
from stallwise.market.queries import PublishedQueries
from stallwise.runtime.errors import UserError

LISTINGS = LAYOUTS["listings"]
# No answer depends on these, so they are accepted and not read.
UNUSED = ("sold_at", "is_active", "deal_outcome")
# By kind, the texts that the value parser would leave as they are, which spares its queries.
_PLAIN = {
    "number": r"|\d+DECIMALS|true|false",
    "boolean": "|0|1|true|false",
    "timestamp": r"|[12]\d{3}-\d\d-\d\d( [\d:]{8})?",
}

Texts = list[str | None]
# A normalised text, and the currency that stood beside it.
Parsed = tuple[str | None, str | None]
# The digits of a run, from its first that is not zero.
_SIGNIFICANT = re.compile("[1-9][0-9]*")


@dataclass(frozen=True)
class CleanDrafts:
    # One row for each draft, as the macro draft_query gives it.
    rows: pa.Table
    # For each draft, why it cannot be answered, or None.
    problems: list[str | None]

    def __len__(self) -> int:
        return len(self.problems)

    def __getitem__(self, rows: slice) -> "CleanDrafts":
        return CleanDrafts(self.rows[rows], self.problems[rows])

    def features(self, target: str) -> pa.Table:
        """In the columns of the macro listing_features."""
        return pa.Table.from_struct_array(self.rows[f"{target}_features"])


class Cleaner:
    def __init__(self, build: Build) -> None:
        self._queries = PublishedQueries(build.table(DRAFT_RULES))
        self.rules = rules = self._queries.rules
        self._kinds: dict[str, Kind] = {
            name: "text"
            for use in ("price_labels", "price_phrases", "deal_labels", "deal_phrases")
            for name in rules[use]
        }
        self._kinds |= dict.fromkeys(rules["price_numbers"] + rules["deal_numbers"], "number")
        self._kinds |= {name: kind for name, kind in LISTINGS.columns.items() if name not in UNUSED}
        decimals = "" if rules["decimal_separator"] == "," else r"(\.\d\d?)?"
        self._plain = {
            kind: re.compile(plain.replace("DECIMALS", decimals), re.ASCII) for kind, plain in _PLAIN.items()
        }
        self._remembered = lru_cache(1024)(self._parsed)
        self.headers = Headers(rules["attributes"], rules["listings_columns"] or {})

    def clean(self, drafts: DraftColumns) -> CleanDrafts:
        given = {name: values for name, values in self.headers.by_name(drafts).items() if name in self._kinds}
        texts = {name: [as_text(value, name) for value in values] for name, values in given.items()}
        for name in given:
            self._parse(name, given[name], texts, drafts)
        rows: list[dict[str, Any]] = [{"line": line, "other_columns": {}} for line in range(drafts.count)]
        for name, values in sorted(texts.items()):
            for row, text in zip(rows, values, strict=True):
                if text and not text.isspace():
                    (row if name in LISTINGS.columns else row["other_columns"])[name] = text
        bad_times = self._localise(rows)
        cleaned = self._queries.run("draft_query", rows)
        unreadable, currencies = (cleaned[name].to_pylist() for name in ("unreadable_columns", "unknown_currency"))
        for line in bad_times:
            unreadable[line].append("listed_at")
        return CleanDrafts(
            cleaned, [self._problem(given, *each) for each in zip(rows, unreadable, currencies, strict=True)]
        )

    def _localise(self, rows: list[dict[str, Any]]) -> list[int]:
        """Adds the local time of listing to the rows that have one. Returns those where it cannot be read."""
        dated = [row for row in rows if "listed_at" in row]
        times = self._queries.run("time_query", [row["listed_at"] for row in dated]).to_pylist() if dated else []
        for row, time in zip(dated, times, strict=True):
            row["listed_locally_at"] = time["local_time"]
        return [row["line"] for row, time in zip(dated, times, strict=True) if time["is_unreadable"]]

    def _parse(self, name: str, values: list[Any], texts: dict[str, Texts], drafts: DraftColumns) -> None:
        """Normalises what was written as text, such as $1,200. What came as a number or a time needs nothing."""
        kind, rows = self._kinds[name], [row for row, value in enumerate(values) if isinstance(value, str)]
        if kind not in self._plain or all(self._plain[kind].fullmatch(values[row]) for row in rows):
            return
        if len(rows) == 1 and kind != "timestamp":
            parsed = [self._one_parsed(name, values[rows[0]], drafts)]
        else:
            parsed = self._parsed(name, tuple(values[row] for row in rows), drafts.has_decimal_points, drafts.source)
        for row, (text, code) in zip(rows, parsed, strict=True):
            texts[name][row] = text
            if code:
                currencies = texts.setdefault("currency", [None] * drafts.count)
                currencies[row] = (currencies[row] or "").strip() or code

    def _one_parsed(self, name: str, value: str, drafts: DraftColumns) -> Parsed:
        """The parser's queries take longer than a whole quote, and what they do depends on a number's shape alone."""
        shape, digits = _SIGNIFICANT.sub(lambda found: "1" * len(found[0]), value), re.findall("[0-9]", value)
        with suppress(UserError):
            [(text, code)] = self._remembered(name, (shape,), drafts.has_decimal_points, drafts.source)
            if text and len(re.findall("[0-9]", text)) == len(digits):
                return re.sub("[0-9]", lambda _: digits.pop(0), text), code
        return self._parsed(name, (value,), drafts.has_decimal_points, drafts.source)[0]

    def _parsed(self, name: str, values: tuple[str, ...], has_decimal_points: bool, source: str) -> list[Parsed]:
        written = pa.array([value.encode(errors="replace") for value in values], pa.string())
        query = "select null::bigint as line, null::varchar as parse_error, null::varchar as raw, c0 from written"
        with self._queries.cursor() as session:
            session.register("written", pa.table({"c0": written}))
            parser = ValueParser(session, FileRows(query, [name], has_decimal_points), source, self.rules)
            currency = parser.currency("c0") if name == "price" else "null"
            normalised = parser.normalised("c0", name, self._kinds[name])
            return session.sql(f"select {normalised}, {currency} from written").fetchall()

    def _problem(
        self, given: dict[str, list[Any]], row: dict[str, Any], unreadable: list[str], currency: str | None
    ) -> str | None:
        if unreadable:
            return "; ".join(f"{name} cannot be read: {given[name][row['line']]!r:.50}" for name in unreadable)
        if currency:
            return f"the price is in {currency}, and the seed currency_rates has no rate to {self.rules['currency']}"
        is_empty = not row["other_columns"] and row.keys() <= {"line", "other_columns", "listing_id"}
        return "the draft is empty" if is_empty else None
