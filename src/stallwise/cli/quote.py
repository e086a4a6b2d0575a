"""`stallwise quote`: one draft for a person to read, or a file of them as CSV or JSON."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from stallwise.analyses.prices.suggestions.explanations import Money
from stallwise.cli.terminal import printable
from stallwise.market.drafts import Draft, DraftColumns, as_columns
from stallwise.market.market import Market
from stallwise.runtime.errors import UserError

SHOWN_COMPARABLES = 5


def quote(arguments: list[str], folder: Path, output_format: str | None, output: Path | None) -> None:
    file = Path(arguments[0]) if len(arguments) == 1 and _is_file(arguments[0]) else None
    if file and output and output.exists() and output.samefile(file):
        raise UserError("--output names the file of drafts, which it would overwrite")
    draft = {} if file else _draft(arguments)
    named = output and {".csv": "csv", ".json": "json"}.get(output.suffix.lower())
    output_format = output_format or named or ("csv" if file else "text")
    if file and output_format == "text":
        raise UserError("a file's quotes are written as csv or json")

    market = Market(folder)
    drafts = market.read_drafts(file) if file else as_columns(draft)
    quotes = market.quote(drafts)
    if output_format == "text":
        text = "".join(f"{printable(line)}\n" for line in _lines(market, draft, quotes.iloc[0]))
    elif output_format == "json":
        text = _beside(drafts, quotes).to_json(orient="records", force_ascii=False, indent=1) + "\n"
    else:
        text = _beside(drafts, quotes).rename(columns=_as_text).map(_as_text).to_csv(index=False, lineterminator="\n")
    if output:
        output.write_text(text, encoding="utf-8", errors="replace")
    else:
        sys.stdout.write(text)


def _is_file(argument: str) -> bool:
    try:
        return Path(argument).is_file()
    except OSError:
        # A draft's text may be too long for a path.
        return False


def _draft(arguments: list[str]) -> Draft:
    if len(arguments) == 1 and arguments[0].lstrip().startswith("{"):
        try:
            return json.loads(arguments[0])
        except ValueError as error:
            raise UserError(f"the draft is not JSON: {error}") from None
    for argument in arguments:
        if "=" not in argument:
            raise UserError(f"{argument} is no file and no COLUMN=VALUE. Put a value that has spaces in quotes")
    return {name: value for name, _, value in (argument.partition("=") for argument in arguments)}


def _beside(drafts: DraftColumns, quotes: pd.DataFrame) -> pd.DataFrame:
    given = {header: pd.Series(values, dtype=object) for header, values in drafts.columns if header not in quotes}
    return pd.concat([pd.DataFrame(given), quotes], axis=1)


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(value, str) and re.match(r"\s*[-+=@]", value) and not re.fullmatch(r"[-+][\d.,]+", value)
    return f"'{value}" if is_formula else value


def _lines(market: Market, draft: Draft, quote: pd.Series) -> list[str]:
    money, lines = Money(market.currency).plain, []
    if pd.notna(quote.suggested_price):
        lines += [
            f"Suggested price: {money(quote.suggested_price)} ({money(quote.price_low)} to {money(quote.price_high)})"
        ]
        lines += [f"  {explanation}" for explanation in market.explain(draft).explanation]
        lines += [] if quote.has_comparables else ["The data has few listings like this one, so that price is a guess."]
    if pd.notna(quote.deal_probability):
        lines += [f"Chance of a deal: {quote.deal_probability:.0%}"]
    if pd.notna(quote.best_price):
        lines += [f"Best price: {money(quote.best_price)}, with a chance of {quote.best_price_probability:.0%}"]
    if pd.notna(quote.reason):
        lines += [quote.reason[0].upper() + quote.reason[1:] + "."]
    comparables = market.comparables(draft, SHOWN_COMPARABLES)
    lines += ["Comparables:"] * bool(len(comparables))
    for listing in comparables.itertuples():
        price = money(listing.price) if pd.notna(listing.price) else "no price"
        outcome = {0: ", no deal", 1: ", deal"}.get(listing.known_outcome, f", outcome {listing.known_outcome:.2f}")
        title = listing.title if pd.notna(listing.title) else listing.listing_id
        lines += [f"  {title}: {price}{outcome if pd.notna(listing.known_outcome) else ''}"]
    return lines
