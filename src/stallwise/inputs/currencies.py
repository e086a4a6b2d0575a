"""The signs, codes and words that stand beside an amount."""

# ruff: noqa: RUF001

import re
from functools import cache

from babel.numbers import list_currencies

# Signs and words that mean one currency. $, ¥, kr and Rs mean several.
CODES = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₺": "TRY", "₩": "KRW", "₪": "ILS", "₴": "UAH", "₫": "VND"},
    **{"฿": "THB", "₱": "PHP", "₦": "NGN", "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD"},
    **{"NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "SG$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "CN¥": "CNY"},
    **{"JP¥": "JPY", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "руб": "RUB", "грн": "UAH", "TL": "TRY"},
    **{"円": "JPY", "元": "CNY", "원": "KRW", "Rp": "IDR", "RM": "MYR", "RMB": "CNY", "Euro": "EUR", "euros": "EUR"},
}
_SHARED_WORDS = ("kr", "Rs", "Fr", "R")


@cache
def currency_pattern(with_words: bool) -> str:
    """Words such as Ft may be units or sizes, unless the column is known to hold numbers."""
    sign = r"(?:[A-Z]{1,3} ?)?\p{Sc}"
    codes = "|".join(sorted(list_currencies()))
    if not with_words:
        return rf"(?:{sign}|{codes})"
    words = "|".join(map(re.escape, sorted([*CODES, *_SHARED_WORDS], key=len, reverse=True)))
    return rf"(?:{sign}|(?i:(?:{words})\.|{codes}|{words}))"


def code_of(mark: str) -> str:
    """The ISO 4217 code where the mark tells it, and otherwise the mark."""
    bare = mark.replace(" ", "").rstrip(".")
    if bare[:3].upper() in list_currencies():
        return bare[:3].upper()
    return {written.lower(): code for written, code in CODES.items()}.get(bare.lower(), bare)
