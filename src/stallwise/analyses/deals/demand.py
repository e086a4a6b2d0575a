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
from scipy.special import expit, log_expit

from stallwise.numerics.arrays import Booleans, Floats, Integers, slices

# a to f of a curve that gives the listing model's chance as it is.
UNCHANGED = np.array([40.0, 0.0, 0.0, 1.0, 0.0, 0.0])
GRID_POINTS, BLOCK_ROWS = 41, 10_000
# A best price must earn this share more than either end of the supported prices, with a probability of 75%.
LEAST_LEAD, LEAD_STANDARD_ERRORS = 0.01, 0.674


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


def suit_columns(offers: Offers, knots: Floats) -> Floats:
    """What c to f and the slopes multiply in the second factor."""
    ones = np.ones(len(offers.appeal))
    return np.column_stack([ones, offers.appeal, offers.markup, offers.is_unpriced, _falls(offers.asked, knots)])


def _falls(prices: Floats, knots: Floats) -> Floats:
    """Prices by segments: g for a slope of -1 in that segment alone, taking g as 0 at the market price."""
    return np.clip(0, knots[:-1], knots[1:]) - np.clip(prices[:, None], knots[:-1], knots[1:])


@dataclass(frozen=True)
class DemandCurve:
    # a to f.
    weights: Floats
    # The first and the last are the ends of the supported prices. None where too few listings have a price.
    knots: Floats
    # How steeply g falls from each knot to the next. None where the data shows no effect of price.
    slopes: Floats
    # Of c to f and the slopes, where there are any.
    covariance: Floats

    @property
    def has_effect(self) -> bool:
        return len(self.slopes) > 0

    def is_supported(self, relative_prices: Floats) -> Booleans:
        if not len(self.knots):
            return np.zeros(len(relative_prices), bool)
        return (self.knots[0] <= relative_prices) & (relative_prices <= self.knots[-1])

    def chances(self, offers: Offers) -> Floats:
        a, b, *_, unpriced = self.weights
        log_odds = self._log_odds(offers) + unpriced * offers.is_unpriced + self._effect(offers.asked)
        return expit(a + b * offers.appeal) * expit(log_odds)

    def best_prices(self, offers: Offers) -> Floats:
        """The supported price with the most expected revenue, by a grid search and then a finer one around its best.

        It is -inf or inf where the lowest or the highest supported price is not clearly worse.
        """
        # Revenue may peak sharply at a knot.
        coarse = np.union1d(np.linspace(self.knots[0], self.knots[-1], GRID_POINTS), self.knots)
        fine, ends = np.linspace(-1, 1, GRID_POINTS) * np.diff(coarse).max(), self.knots[[0, -1]]
        found = np.empty(len(offers.appeal))
        for rows in slices(len(found), BLOCK_ROWS):
            block = offers[rows]
            best = self._best_of(np.clip(self._best_of(coarse[None], block)[:, None] + fine, *ends), block)
            at_best = self._log_revenues(block.at(best))
            lowest, highest = (self._log_revenues(block.at(np.full(len(best), end))) for end in ends)
            low, high = self._lead(at_best, lowest), self._lead(at_best, highest)
            found[rows] = np.where(np.minimum(low, high) > LEAST_LEAD, best, np.where(low < high, -np.inf, np.inf))
        return found

    def _best_of(self, prices: Floats, offers: Offers) -> Floats:
        revenues = np.exp(prices) * expit(self._log_odds(offers)[:, None] + self._effect(prices))
        return np.broadcast_to(prices, revenues.shape)[np.arange(len(revenues)), revenues.argmax(axis=1)]

    def _log_revenues(self, offers: Offers) -> tuple[Floats, Floats]:
        """Up to a constant for each listing, and their gradients in the parameters of `covariance`."""
        log_odds = self._log_odds(offers) + self._effect(offers.asked)
        return offers.asked + log_expit(log_odds), suit_columns(offers, self.knots) * expit(-log_odds)[:, None]

    def _lead(self, best: tuple[Floats, Floats], other: tuple[Floats, Floats]) -> Floats:
        """A lower bound on the difference of the log revenues, by the delta method."""
        gradients = best[1] - other[1]
        variances = np.maximum(np.sum(gradients @ self.covariance * gradients, axis=1), 0)
        return best[0] - other[0] - LEAD_STANDARD_ERRORS * np.sqrt(variances)

    def _log_odds(self, offers: Offers) -> Floats:
        _, _, c, d, e, _ = self.weights
        return c + d * offers.appeal + e * offers.markup

    def _effect(self, relative_prices: Floats) -> Floats:
        """Above the supported prices the odds fall at least as fast as the price rises, or revenue would be endless."""
        if not self.has_effect:
            return np.zeros_like(relative_prices)
        heights = np.append(0, -np.cumsum(self.slopes * np.diff(self.knots)))
        within = np.interp(relative_prices, self.knots, heights) - np.interp(0, self.knots, heights)
        return within - max(self.slopes[-1], 1) * np.maximum(relative_prices - self.knots[-1], 0)
