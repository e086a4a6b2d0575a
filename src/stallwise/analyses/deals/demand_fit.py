"""Fitting the demand curve by penalised least squares, with its slopes bounded at zero."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, ndtr, ndtri

from stallwise.analyses.deals.demand import UNCHANGED, DemandCurve, Offers, suit_columns
from stallwise.numerics.arrays import Floats
from stallwise.numerics.gauss_newton import gauss_newton

MIN_PRICED_ROWS, MAX_SEGMENTS = 50, 16
# The share and the least number of listings that lie beyond each end of the supported prices.
TAIL_SHARE, TAIL_ROWS = 0.005, 5
# Weak normal priors on a to f.
PRIOR_MEANS, PRIOR_SDS = np.array([2.0, 0.0, 0.0, 1.0, 0.0, 0.0]), np.array([2.0, 1.0, 3.0, 1.0, 3.0, 2.0])
# Slopes are in log odds for one standard deviation of the relative price. The priors on how much they change over that
# distance run from a straight line to a cliff, and the data chooses one.
SLOPE_SD, BEND_SDS = 10.0, (0.02, 0.3, 1.0, 4.0)
# By how much a falling line must lower the chi-squared: a one-sided test at 0.5%.
LEAST_EVIDENCE = ndtri(0.995) ** 2


@dataclass(frozen=True)
class _Fit:
    # a to f, and then how steeply each segment falls.
    parameters: Floats
    covariance: Floats
    chi_squared: float
    # Hannan and Quinn's information criterion. AIC would take too many chance bends for peaks of revenue.
    criterion: float


def fit_demand(offers: Offers, outcomes: Floats) -> DemandCurve:
    """The offers' appeal must be out of fold."""
    prices = offers.relative_price[~offers.is_unpriced]
    if len(knots := _knots(prices)):
        is_used = offers.is_unpriced | ((knots[0] <= offers.asked) & (offers.asked <= knots[-1]))
        offers, outcomes = offers[is_used], outcomes[is_used]
    errors = expit(offers.appeal) - outcomes
    noise, none = max(float(np.sqrt(np.mean(errors**2))), 1e-3), np.zeros(0)
    flat = _fit(offers, outcomes, noise, none, np.zeros((0, 0)), PRIOR_MEANS)

    if len(knots):
        spread = np.clip(prices, knots[0], knots[-1]).std()

        def falling(bend_sd: float, start: Floats) -> _Fit:
            return _fit(offers, outcomes, noise, knots, spread * _slope_priors(knots / spread, bend_sd), start)

        fits = [falling(BEND_SDS[0], np.append(flat.parameters, np.full(len(knots) - 1, 0.1 / spread)))]
        if flat.chi_squared - fits[0].chi_squared >= LEAST_EVIDENCE:
            for bend_sd in BEND_SDS[1:]:
                fits.append(falling(bend_sd, fits[-1].parameters))
            best = min(fits, key=lambda fit: fit.criterion)
            weights, slopes = np.split(best.parameters, [len(UNCHANGED)])
            return DemandCurve(weights, knots, slopes, best.covariance[2:, 2:])
    is_better = flat.criterion < np.sum((errors / noise) ** 2)
    return DemandCurve(flat.parameters if is_better else UNCHANGED, knots, none, none)


def _knots(prices: Floats) -> Floats:
    """At the quantiles that would be evenly spaced if the prices were normal. None unless the prices differ."""
    if len(prices) < MIN_PRICED_ROWS:
        return np.zeros(0)
    end = ndtri(max(TAIL_SHARE, TAIL_ROWS / len(prices)))
    segments = min(int(len(prices) ** (1 / 3)), MAX_SEGMENTS)
    knots = np.unique(np.quantile(prices, ndtr(np.linspace(end, -end, segments + 1))).round(3))
    return knots if len(knots) > 1 else np.zeros(0)


def _slope_priors(knots: Floats, bend_sd: float) -> Floats:
    """A random walk: the rows whose product with the slopes is standard normal."""
    slopes, gaps = np.eye(len(knots) - 1), (knots[2:] - knots[:-2]) / 2
    bends = np.diff(slopes, axis=0) / (bend_sd * np.sqrt(gaps))[:, None]
    return np.vstack([slopes.mean(axis=0) / SLOPE_SD, bends])


def _fit(offers: Offers, outcomes: Floats, noise: float, knots: Floats, slope_priors: Floats, start: Floats) -> _Fit:
    suits, count = suit_columns(offers, knots), len(PRIOR_MEANS)
    comes, priors = suits[:, :2], block_diag(np.diag(1 / PRIOR_SDS), slope_priors)
    means = np.append(PRIOR_MEANS, np.zeros(len(slope_priors)))

    def factors(parameters: Floats) -> tuple[Floats, Floats]:
        return expit(comes @ parameters[:2]), expit(suits @ parameters[2:])

    def residuals(parameters: Floats) -> Floats:
        return np.append((np.multiply(*factors(parameters)) - outcomes) / noise, priors @ (parameters - means))

    def jacobian(parameters: Floats) -> Floats:
        first, second = factors(parameters)
        matrix, scale = np.empty((len(outcomes) + len(priors), len(start))), first * second / noise
        np.multiply(comes, ((1 - first) * scale)[:, None], out=matrix[: len(outcomes), :2])
        np.multiply(suits, ((1 - second) * scale)[:, None], out=matrix[: len(outcomes), 2:])
        matrix[len(outcomes) :] = priors
        return matrix

    lowest = np.where(np.arange(len(start)) < count, -np.inf, 0)
    parameters, curvature = gauss_newton(residuals, jacobian, start, lowest)
    covariance, chi_squared = np.linalg.inv(curvature), float(np.sum(residuals(parameters)[: len(outcomes)] ** 2))
    degrees_of_freedom = len(start) - np.trace(covariance @ priors.T @ priors)
    criterion = chi_squared + 2 * degrees_of_freedom * np.log(np.log(len(outcomes) + 2))
    return _Fit(parameters, covariance, chi_squared, criterion)
