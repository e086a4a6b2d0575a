"""A suggestion's drivers as sums of money and as sentences, such as "Brand Nike: +$12"."""

import numpy as np
import pyarrow as pa
from babel.numbers import get_currency_symbol
from scipy.special import exprel

from stallwise.analyses.listing_model.drivers import DRIVERS
from stallwise.analyses.listing_model.features import TEXTS
from stallwise.analyses.listing_model.levels import SHOP
from stallwise.numerics.arrays import Floats

EXPLAINED = pa.list_(pa.struct([*DRIVERS.value_type, ("amount", pa.float64()), ("explanation", pa.string())]))


def explained(drivers: pa.Array, prices: Floats, base_prices: Floats, currency: str | None) -> tuple[pa.Array, Floats]:
    """The drivers with their amounts and sentences, and what they leave of each price less its base price.

    The effects multiply. The logarithmic mean of the two prices turns them into amounts that add up, in any order.
    """
    row, flat = drivers.value_parent_indices().to_numpy(), drivers.flatten()
    logarithmic_means = base_prices * exprel(np.log(prices / base_prices))
    amounts = flat.field("effect").to_numpy() * logarithmic_means[row]
    money = Money(currency)
    parts = zip(flat.field("driver").to_pylist(), flat.field("value").to_pylist(), amounts.tolist(), strict=True)
    sentences = [f"{_subject(driver, value)}: {money.signed(amount)}" for driver, value, amount in parts]
    fields = [*flat.flatten(), pa.array(amounts), pa.array(sentences, pa.string())]
    offsets = np.searchsorted(row, np.arange(len(drivers) + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, fields=list(EXPLAINED.value_type)))
    return lists, prices - base_prices - np.bincount(row, amounts, len(drivers))


class Money:
    """Writes amounts in a currency, or bare where the listings name none."""

    def __init__(self, currency: str | None) -> None:
        symbol = get_currency_symbol(currency, "en") if currency else ""
        self._prefix = f"{symbol} " if symbol[-1:].isalpha() else symbol

    def plain(self, amount: float) -> str:
        """Whole from ten up. The unit may be large, as a bitcoin is, so a tiny amount keeps two digits."""
        if amount >= 9.995:
            return f"{self._prefix}{amount:,.0f}"
        digits = f"{amount:.2f}" if amount >= 0.1 else np.format_float_positional(amount, 2, False, False, "-")
        return self._prefix + digits

    def signed(self, amount: float) -> str:
        return ("-" if amount < 0 else "+") + self.plain(abs(amount))


def _subject(driver: str, value: str | None) -> str:
    name = driver.replace("_", " ").capitalize()
    if driver in TEXTS:
        return f'"{value}" in the {driver}'
    if driver == SHOP:
        return "This shop's usual prices" if value else "No known shop"
    if value is None:
        return f"{name} not known"
    return f"{name} ({value})" if value in ("yes", "no") else f"{name} {value}"
