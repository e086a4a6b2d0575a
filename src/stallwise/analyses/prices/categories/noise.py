"""Each category's own noise, for the price of one listing. The models share one, which is too small for many."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, ndtri, polygamma, stdtrit

from stallwise.analyses.prices.categories.statistics import CategorySums
from stallwise.numerics.arrays import Floats

MAX_PRIOR_LISTINGS = 1e6


def noise_variances(sums: CategorySums, intercepts: Floats, slopes: Floats, level: float) -> Floats:
    """Moderated variances around these lines (Smyth 2004), widened so that a normal interval is Student's at `level`.

    The last is the prior's, for an unseen category.
    """
    squares, degrees = sums.squared_errors(intercepts, slopes), sums.count - 1
    is_usable = (degrees >= 1) & (squares > 0)
    prior_degrees, prior_variance = _prior(squares[is_usable] / degrees[is_usable], degrees[is_usable])
    all_degrees = prior_degrees + np.append(degrees, 0)
    variances = (prior_degrees * prior_variance + np.append(squares * (degrees >= 1), 0)) / all_degrees
    share = (1 + level) / 2
    return variances * (stdtrit(all_degrees, share) / ndtri(share)) ** 2


def _prior(variances: Floats, degrees: Floats) -> tuple[float, float]:
    """A scaled inverse chi-squared prior, by the moments of the log variances. Larger categories weigh more."""
    logs = np.log(variances) - digamma(degrees / 2) + np.log(degrees / 2)
    sampling_variances = polygamma(1, degrees / 2)
    weights = 1 / (sampling_variances + np.median(sampling_variances))
    mean = np.average(logs, weights=weights)
    excess = np.average((logs - mean) ** 2 - sampling_variances, weights=weights)
    if excess <= polygamma(1, MAX_PRIOR_LISTINGS / 2):
        return MAX_PRIOR_LISTINGS, float(np.average(variances, weights=degrees))
    # Under four degrees of freedom, a small category's interval would be of no use.
    half = brentq(lambda x: polygamma(1, x) - min(excess, polygamma(1, 2)), 1, MAX_PRIOR_LISTINGS)
    return 2 * half, float(np.exp(mean + digamma(half) - np.log(half)))
