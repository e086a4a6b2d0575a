"""The signs, codes and words that stand beside an amount."""

# ruff: noqa: RUF001

import re
from functools import cache

from babel.numbers import list_currencies

from stallwise.inputs.columns import Column, folded
from stallwise.runtime.database import literal

# Signs and words that mean one currency, and those that several share.
CODES = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₺": "TRY", "₩": "KRW", "₪": "ILS", "₴": "UAH", "₫": "VND"},
    **{"฿": "THB", "₱": "PHP", "₦": "NGN", "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD"},
    **{"NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "SG$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "CN¥": "CNY"},
    **{"JP¥": "JPY", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "руб": "RUB", "грн": "UAH", "TL": "TRY"},
    **{"円": "JPY", "元": "CNY", "원": "KRW", "Rp": "IDR", "RM": "MYR", "RMB": "CNY", "Euro": "EUR", "euros": "EUR"},
}
SHARED = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "rs": ("INR", "PKR", "LKR", "NPR"),
    "fr": ("CHF",),
    "r": ("ZAR",),
}


@cache
def currency_pattern(with_words: bool) -> str:
    """Words such as Ft may be units or sizes, unless the column is known to hold numbers."""
    sign = r"(?:[A-Z]{1,3} ?)?\p{Sc}"
    codes = "|".join(sorted(list_currencies()))
    if not with_words:
        return rf"(?:{sign}|{codes})"
    words = "|".join(map(re.escape, sorted([*CODES, *SHARED], key=len, reverse=True)))
    return rf"(?:{sign}|(?i:(?:{words})\.|{codes}|{words}))"


def _code_of(mark: str) -> str:
    """The ISO 4217 code where the mark tells it, and otherwise the mark."""
    bare = mark.replace(" ", "").rstrip(".")
    if bare[:3].upper() in list_currencies():
        return bare[:3].upper()
    return {written.lower(): code for written, code in CODES.items()}.get(bare.lower(), bare.lower())


def currency_beside(amounts: Column, own_currency: str | None) -> str:
    """SQL for the currency that each amount names, or null. A shared sign alone says nothing that matters."""
    text = amounts.sql
    if not amounts.has(f"not regexp_full_match({text}, '[-+0-9.,]*')"):
        return "null::varchar"
    currency = currency_pattern(with_words=True)
    beside = literal(rf"^[-+(']? *({currency}) *[-+]?[.,]?\d|\d[.,-]* *({currency})[-) ]*$")
    mark = f"concat(regexp_extract({folded(text)}, {beside}, 1), regexp_extract({folded(text)}, {beside}, 2))"
    codes = {written: _code_of(written) for written, _ in amounts.session.sql(amounts.counts(mark)).fetchall()}
    for written, code in codes.items():
        if own_currency in SHARED.get(code, ()):
            codes[written] = str(own_currency)
        elif code in SHARED and SHARED[code][0] in codes.values():
            codes[written] = SHARED[code][0]
    if not codes or (not own_currency and len(set(codes.values())) == 1 and set(codes.values()) <= SHARED.keys()):
        return "null::varchar"
    return f"case {mark} {' '.join(f'when {literal(text)} then {literal(code)}' for text, code in codes.items())} end"
