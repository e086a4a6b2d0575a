"""Fitting the demand curve by penalised least squares, with its slopes bounded at zero."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, ndtr, ndtri

from stallwise.analyses.deals.demand import UNCHANGED, DemandCurve, Offers
from stallwise.numerics.arrays import Floats

MIN_PRICED_ROWS, MAX_SEGMENTS = 50, 16
# The share and the least number of listings beyond each end: of the supported prices, and of those that may be best.
SUPPORT_TAIL, INTERIOR_TAIL = (0.005, 5), (0.015, 15)
# Weak normal priors on a to f.
PRIOR_MEANS, PRIOR_SDS = np.array([2.0, 0.0, 0.0, 1.0, 0.0, 0.0]), np.array([2.0, 1.0, 3.0, 1.0, 3.0, 2.0])
# Slopes are in log odds for one standard deviation of the relative price. The priors on how much they change over that
# distance run from a straight line to a cliff, and AIC chooses one.
SLOPE_SD, BEND_SDS = 10.0, (0.02, 0.3, 1.0, 4.0)
# By how much a falling line must lower the chi-squared: a one-sided test at 0.5%.
LEAST_EVIDENCE = ndtri(0.995) ** 2


@dataclass(frozen=True)
class _Fit:
    # a to f, and then how steeply each segment falls.
    parameters: Floats
    chi_squared: float
    degrees_of_freedom: float

    @property
    def aic(self) -> float:
        return self.chi_squared + 2 * self.degrees_of_freedom


def fit_demand(offers: Offers, outcomes: Floats) -> DemandCurve:
    """The offers' appeal must be out of fold."""
    prices = offers.relative_price[~offers.is_unpriced]
    knots, interior = _knots(prices), np.zeros(0)
    if len(knots):
        tail = _tail(len(prices), *INTERIOR_TAIL)
        interior = np.quantile(prices, [tail, 1 - tail])
        is_used = offers.is_unpriced | ((knots[0] <= offers.asked) & (offers.asked <= knots[-1]))
        offers, outcomes = offers[is_used], outcomes[is_used]
    errors = expit(offers.appeal) - outcomes
    noise = max(float(np.sqrt(np.mean(errors**2))), 1e-3)
    flat = _fit(offers, outcomes, noise, np.zeros((len(outcomes), 0)), np.zeros((0, 0)), PRIOR_MEANS)

    if len(knots):
        spread = np.clip(prices, knots[0], knots[-1]).std()
        falls, fits = _falls(offers.asked, knots) / spread, list[_Fit]()
        for bend_sd in BEND_SDS:
            start = fits[-1].parameters if fits else np.append(flat.parameters, np.full(len(knots) - 1, 0.1))
            fits.append(_fit(offers, outcomes, noise, falls, _slope_priors(knots / spread, bend_sd), start))
            if flat.chi_squared - fits[0].chi_squared < LEAST_EVIDENCE:
                break
        else:
            weights, slopes = np.split(min(fits, key=lambda fit: fit.aic).parameters, [len(UNCHANGED)])
            return DemandCurve(weights, knots, np.minimum.accumulate(_falls(knots, knots) @ slopes / spread), interior)
    is_better = flat.aic < np.sum((errors / noise) ** 2)
    return DemandCurve(flat.parameters if is_better else UNCHANGED, knots, np.zeros(len(knots)), interior)


def _tail(count: int, share: float, least_rows: int) -> float:
    return max(share, least_rows / count)


def _knots(prices: Floats) -> Floats:
    """At the quantiles that would be evenly spaced if the prices were normal. None unless the prices differ."""
    if len(prices) < MIN_PRICED_ROWS:
        return np.zeros(0)
    end, segments = ndtri(_tail(len(prices), *SUPPORT_TAIL)), min(int(len(prices) ** (1 / 3)), MAX_SEGMENTS)
    knots = np.unique(np.quantile(prices, ndtr(np.linspace(end, -end, segments + 1))).round(3))
    return knots if len(knots) > 1 else np.zeros(0)


def _falls(prices: Floats, knots: Floats) -> Floats:
    """Prices by segments: g for a slope of -1 in that segment alone, taking g as 0 at the market price."""
    return np.clip(0, knots[:-1], knots[1:]) - np.clip(prices[:, None], knots[:-1], knots[1:])


def _slope_priors(knots: Floats, bend_sd: float) -> Floats:
    """A random walk: the rows whose product with the slopes is standard normal."""
    slopes, gaps = np.eye(len(knots) - 1), (knots[2:] - knots[:-2]) / 2
    bends = np.diff(slopes, axis=0) / (bend_sd * np.sqrt(gaps))[:, None]
    return np.vstack([slopes.mean(axis=0) / SLOPE_SD, bends])


def _fit(offers: Offers, outcomes: Floats, noise: float, falls: Floats, slope_priors: Floats, start: Floats) -> _Fit:
    ones, count = np.ones(len(outcomes)), len(PRIOR_MEANS)
    comes = np.column_stack([ones, offers.appeal])
    suits = np.column_stack([ones, offers.appeal, offers.markup, offers.is_unpriced, falls])
    priors, means = np.diag(1 / np.append(PRIOR_SDS, np.ones(falls.shape[1]))), np.zeros(len(start))
    priors[count:, count:], means[:count] = slope_priors, PRIOR_MEANS

    def factors(parameters: Floats) -> tuple[Floats, Floats]:
        return expit(comes @ parameters[:2]), expit(suits @ parameters[2:])

    def residuals(parameters: Floats) -> Floats:
        return np.append((np.multiply(*factors(parameters)) - outcomes) / noise, priors @ (parameters - means))

    def jacobian(parameters: Floats) -> Floats:
        first, second = (factor[:, None] for factor in factors(parameters))
        return np.vstack([np.hstack([comes * (1 - first), suits * (1 - second)]) * (first * second / noise), priors])

    lowest = np.where(np.arange(len(start)) < count, -np.inf, 0)
    found = least_squares(residuals, start, jacobian, (lowest, np.inf), ftol=0.01 / len(outcomes), x_scale="jac")
    of_rows = found.jac[: len(outcomes)]
    hat = np.linalg.solve(found.jac.T @ found.jac, of_rows.T @ of_rows)
    return _Fit(found.x, float(np.sum(found.fun[: len(outcomes)] ** 2)), float(np.trace(hat)))
