"""From drafts to the rows that the models read, by the value parser of the inputs and the SQL of the build."""

import datetime
import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import LAYOUTS, UNREAD, HeaderMatcher, Kind, header_key, snake_case
from stallwise.inputs.marks import list_separator
from stallwise.inputs.values import ValueParser
from stallwise.market.build import Build
from stallwise.market.drafts import DraftColumns
from stallwise.market.files import DRAFT_RULES
from stallwise.market.queries import PublishedQueries
from stallwise.runtime.errors import UserError

LISTINGS = replace(LAYOUTS["listings"], required=())
# No answer depends on these, so they are accepted and not read.
UNUSED = ("sold_at", "is_active", "deal_outcome")
# By kind, the texts that the value parser would leave as they are, which spares its queries.
_PLAIN = {
    "number": r"|\d+DECIMALS|true|false",
    "boolean": "|0|1|true|false",
    "timestamp": r"|[12]\d{3}-\d\d-\d\d( [\d:]{8})?",
}

Texts = list[str | None]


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
        self._kinds: dict[str, Kind] = dict.fromkeys(rules["price_labels"] + rules["deal_labels"], "text")
        self._kinds |= dict.fromkeys(rules["price_numbers"] + rules["deal_numbers"], "number")
        self._kinds |= {name: kind for name, kind in LISTINGS.columns.items() if name not in UNUSED}
        decimals = "" if rules["decimal_separator"] == "," else r"(\.\d\d?)?"
        self._plain = {
            kind: re.compile(plain.replace("DECIMALS", decimals), re.ASCII) for kind, plain in _PLAIN.items()
        }
        self._known = [*LISTINGS.columns, *rules["attributes"]]
        # A column goes by Stallwise's name, or by the one that it has in the user's files.
        renames = {snake_case(name): header for name, header in (rules["listings_columns"] or {}).items()}
        self._names = {header_key(name): name for name in self._known}
        self._names |= {header_key(header): name for name, header in renames.items() if header != UNREAD}
        for name in (name for name, header in renames.items() if header == UNREAD):
            self._kinds.pop(name, None)
        self.matcher = HeaderMatcher(replace(LISTINGS, columns=dict.fromkeys(self._names, "text")), {})

    def clean(self, drafts: DraftColumns) -> CleanDrafts:
        given = {name: values for name, values in self._by_name(drafts).items() if name in self._kinds}
        texts = {name: [_as_text(value, name) for value in values] for name, values in given.items()}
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

    def _by_name(self, drafts: DraftColumns) -> dict[str, list[Any]]:
        """Drafts of one list may spell a column in different ways."""
        columns: dict[str, list[Any]] = {}
        for header, values in drafts.columns:
            if (name := self._names.get(header_key(header))) is None:
                if not any(_as_text(value, header) for value in values) or not header_key(header):
                    continue
                close = "".join(
                    f" Did you mean {each}?" for each in difflib.get_close_matches(header.lower(), self._known, 1)
                )
                raise UserError(f"The listings have no column {header}.{close} They have: {', '.join(self._known)}.")
            if name in columns:
                pairs = list(zip(columns[name], values, strict=True))
                if any(one is not None and other is not None for one, other in pairs):
                    raise UserError(f"There is more than one column for {name} in {drafts.source}. Keep one.")
                values = [other if one is None else one for one, other in pairs]
            columns[name] = values
        return columns

    def _parse(self, name: str, values: list[Any], texts: dict[str, Texts], drafts: DraftColumns) -> None:
        """Normalises what was written as text, such as $1,200. What came as a number or a time needs nothing."""
        kind, rows = self._kinds[name], [row for row, value in enumerate(values) if isinstance(value, str)]
        if kind not in self._plain or all(self._plain[kind].fullmatch(values[row]) for row in rows):
            return
        written = pa.array([values[row].encode(errors="replace") for row in rows], pa.string())
        query = "select null::bigint as line, null::varchar as parse_error, null::varchar as raw, c0 from written"
        with self._queries.cursor() as session:
            session.register("written", pa.table({"row": rows, "c0": written}))
            parser = ValueParser(session, FileRows(query, [name], drafts.has_decimal_points), drafts.source, self.rules)
            currency = parser.currency("c0") if name == "price" else "null"
            parsed = session.sql(
                f"select row, {parser.normalised('c0', name, kind)}, {currency} from written"
            ).fetchall()
        for row, text, code in parsed:
            texts[name][row] = text
            if code:
                currencies = texts.setdefault("currency", [None] * drafts.count)
                currencies[row] = (currencies[row] or "").strip() or code

    def _problem(
        self, given: dict[str, list[Any]], row: dict[str, Any], unreadable: list[str], currency: str | None
    ) -> str | None:
        if unreadable:
            return "; ".join(f"{name} cannot be read: {given[name][row['line']]!r:.50}" for name in unreadable)
        if currency:
            return f"the price is in {currency}, and the seed currency_rates has no rate to {self.rules['currency']}"
        return (
            None
            if row["other_columns"] or row.keys() - {"line", "other_columns", "listing_id"}
            else "the draft is empty"
        )


def _as_text(value: Any, name: str) -> str | None:
    """As a file would hold it. pandas makes 17.0 of 17 in a column with gaps."""
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return list_separator(name).join(filter(None, (_as_text(item, name) for item in value)))
    if isinstance(value, Mapping | set | bytes):
        raise UserError(f"{name} must be text, a number, a time or a list of those, not a {type(value).__name__}.")
    if pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)
