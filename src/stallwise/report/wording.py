"""Numbers, days and names as the report's sentences write them."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from babel.numbers import get_currency_precision, get_currency_symbol

FIT_NAMES = {
    ("prices", "suggestions"): "Price suggestions",
    ("prices", "regressions"): "Price formulas",
    ("prices", None): "Category prices",
    ("deals", None): "Deal chances",
    ("shops", None): "Shop segments",
    ("similar_listings", "topics"): "Description topics",
    ("toxicity", None): "Moderation",
}


@dataclass(frozen=True)
class Money:
    """The page's script writes amounts from the same two fields."""

    prefix: str
    decimals: int

    @classmethod
    def of(cls, currency: str | None) -> Self:
        if not currency:
            return cls("", 2)
        symbol = get_currency_symbol(currency, "en")
        return cls(f"{symbol}\N{NO-BREAK SPACE}" if symbol[-1].isalpha() else symbol, get_currency_precision(currency))

    def __call__(self, amount: float) -> str:
        size = abs(amount)
        digits = f"{size:.2g}" if 0 < size < 0.1 else f"{size:,.{0 if size >= 1000 else self.decimals}f}"
        return "\N{MINUS SIGN}" * (amount < 0) + self.prefix + digits


def percent(share: float) -> str:
    """With a decimal near either end, so that a few never read as none, nor nearly all as all."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.095 or 0.99 <= share < 1 else f"{share:.0%}"


def signed(number: float, form: str) -> str:
    return format(number, f"+{form}").replace("-", "\N{MINUS SIGN}")


def noun(count: float, one: str, many: str = "") -> str:
    return one if count == 1 else many or f"{one}s"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {noun(count, one, many)}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def words(name: str) -> str:
    return name.replace("_", " ")


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def fit_name(analysis: str, part: str | None) -> str:
    return FIT_NAMES.get((analysis, part)) or capitalized(words(f"{analysis} {part or ''}".strip()))


def why_no_result(run: Mapping[str, Any]) -> str:
    """A run's reason, without the scores, the error or the advice, which are for the data team."""
    if run["status"] == "failed":
        return "the fit failed"
    if run["reason"].endswith("_method is none"):
        return "it is switched off"
    if "no signal" in run["reason"]:
        return "the model did no better than a simple guess"
    return re.split(r"[.:] ", run["reason"])[0]


def short(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
