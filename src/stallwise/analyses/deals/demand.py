"""The demand curve: the chance of a deal as a function of the price relative to the listing's market price.

    chance = expit(a + b * appeal) * expit(c + d * appeal + e * markup + f * is_unpriced + g(relative price))

Appeal is the log odds of a deal by the listing model, which does not see the price. The first factor is the chance that
a buyer comes, and the second that the price suits them, so that a price may scale the chance, or its odds. The shop's
usual markup is there since the appeal already holds its effect (Mundlak's correction). g is a broken line that never
rises, with a penalty on its bends as in P-splines. All prices here are ln(price / market price).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from stallwise.numerics.arrays import Booleans, Floats, Integers, slices

# a to f of a curve that gives the listing model's chance as it is.
UNCHANGED = np.array([40.0, 0.0, 0.0, 1.0, 0.0, 0.0])
GRID_POINTS, BLOCK_ROWS = 41, 10_000


@dataclass(frozen=True)
class Offers:
    """What the curve reads of each listing."""

    appeal: Floats
    # The suggested price, relative to the market price.
    markup: Floats
    # NaN for a listing without a price, which is taken at its suggested one.
    relative_price: Floats

    def __getitem__(self, rows: Integers | Booleans | slice) -> Self:
        return type(self)(self.appeal[rows], self.markup[rows], self.relative_price[rows])

    def at(self, relative_price: Floats) -> Self:
        return replace(self, relative_price=relative_price)

    @property
    def is_unpriced(self) -> Booleans:
        return np.isnan(self.relative_price)

    @property
    def asked(self) -> Floats:
        return np.where(self.is_unpriced, self.markup, self.relative_price)


@dataclass(frozen=True)
class DemandCurve:
    # a to f.
    weights: Floats
    # The first and the last are the ends of the supported prices. None where too few listings have a price.
    knots: Floats
    # g at each knot. All 0 where the data shows no effect of price.
    heights: Floats
    # A best price must lie between these two, which leave some of the supported listings beyond them.
    interior: Floats

    @property
    def has_effect(self) -> bool:
        return bool(self.heights.any())

    def is_supported(self, relative_prices: Floats) -> Booleans:
        if not len(self.knots):
            return np.zeros(len(relative_prices), bool)
        return (self.knots[0] <= relative_prices) & (relative_prices <= self.knots[-1])

    def chances(self, offers: Offers) -> Floats:
        a, b, *_, unpriced = self.weights
        log_odds = self._log_odds(offers) + unpriced * offers.is_unpriced + self._effect(offers.asked)
        return expit(a + b * offers.appeal) * expit(log_odds)

    def best_prices(self, offers: Offers) -> Floats:
        """The supported price with the most expected revenue, by a grid search and then a finer one around its best."""
        log_odds, best = self._log_odds(offers), np.empty(len(offers.appeal))
        # Revenue may peak sharply at a knot.
        coarse = np.union1d(np.linspace(self.knots[0], self.knots[-1], GRID_POINTS), self.knots)
        fine = np.linspace(-1, 1, GRID_POINTS) * np.diff(coarse).max()
        for rows in slices(len(best), BLOCK_ROWS):
            near = self._best_of(coarse[None], log_odds[rows])
            best[rows] = self._best_of(np.clip(near[:, None] + fine, *self.knots[[0, -1]]), log_odds[rows])
        return best

    def _best_of(self, prices: Floats, log_odds: Floats) -> Floats:
        revenues = np.exp(prices) * expit(log_odds[:, None] + self._effect(prices))
        return np.broadcast_to(prices, revenues.shape)[np.arange(len(revenues)), revenues.argmax(axis=1)]

    def _log_odds(self, offers: Offers) -> Floats:
        _, _, c, d, e, _ = self.weights
        return c + d * offers.appeal + e * offers.markup

    def _effect(self, relative_prices: Floats) -> Floats:
        """Above the supported prices the odds fall at least as fast as the price rises, or revenue had no bound."""
        if not self.has_effect:
            return np.zeros_like(relative_prices)
        last_slope = (self.heights[-1] - self.heights[-2]) / (self.knots[-1] - self.knots[-2])
        beyond = np.maximum(relative_prices - self.knots[-1], 0)
        return np.interp(relative_prices, self.knots, self.heights) + min(last_slope, -1) * beyond
