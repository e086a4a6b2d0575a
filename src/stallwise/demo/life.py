"""What becomes of the demo's listings: they are viewed, sell, run out and are listed again."""

from dataclasses import dataclass

import numpy as np

from stallwise.demo.sampling import DAY, END
from stallwise.numerics.arrays import Booleans, Floats, Integers

DEAL_DAYS = 30
RELISTED_SHARE, ONE_OFF_SHARE, WITHDRAWN_SHARE = 0.05, 0.15, 0.03


@dataclass(frozen=True)
class Life:
    # The first sale, in seconds from the start. After END for a listing that has not sold.
    sold_at: Integers
    is_one_off: Booleans
    is_active: Booleans
    # As the export shows them, on its last day.
    views: Integers
    stock: Integers


def relistings(random: np.random.Generator, listed_at: Integers) -> Integers:
    """For each listing, the earlier one that it lists again, or else itself."""
    original = np.arange(len(listed_at))
    pairs = random.permutation(original)[: 2 * int(RELISTED_SHARE * len(original))].reshape(-1, 2)
    earlier, later = np.take_along_axis(pairs, np.argsort(listed_at[pairs], axis=1), axis=1).T
    original[later] = earlier
    return original


def live(random: np.random.Generator, listed_at: Integers, deal_probability: Floats, original: Integers) -> Life:
    count = len(listed_at)
    quick, slow = random.integers(DEAL_DAYS * DAY, size=count), random.exponential(200 * DAY, count).astype(int)
    sold_at = listed_at + np.where(random.random(count) < deal_probability, quick, (DEAL_DAYS + 1) * DAY + slow)
    is_sold, is_one_off = sold_at <= END, random.random(count) < ONE_OFF_SHARE
    is_replaced = np.bincount(original, minlength=count) > 1
    # A shop lists three of a thing, and keeps one or two in stock once it sells.
    stock = np.where(is_one_off, ~is_sold, np.where(is_sold, random.integers(1, 3, count), 3))
    is_active = (stock > 0) & ~is_replaced & (random.random(count) > WITHDRAWN_SHARE)
    views = random.poisson(random.lognormal(0, 0.5, count) * (END - listed_at) / DAY)
    return Life(sold_at, is_one_off, is_active, views, stock)
