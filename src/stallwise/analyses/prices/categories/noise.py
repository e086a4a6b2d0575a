"""Each category's own noise, for the price of one listing. The models share one, which is too small for many."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri, stdtrit

from stallwise.analyses.prices.categories.statistics import CategorySums
from stallwise.numerics.arrays import Floats

# The least and the most. Under four, a small category's interval would be of no use.
PRIOR_DEGREES = 4, 1e5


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
    """The likeliest scaled inverse chi-squared prior. Under it, a variance over the prior's has an F distribution."""
    from scipy.stats import f as fisher

    pooled = np.average(variances, weights=degrees)

    def loss(logs: Floats) -> float:
        prior_degrees, scale = np.exp(logs)
        return -fisher.logpdf(variances / pooled, degrees, prior_degrees, scale=scale).sum()

    found = minimize(loss, [np.log(20), 0], bounds=[np.log(PRIOR_DEGREES), (-5, 5)], method="Nelder-Mead")
    prior_degrees, scale = np.exp(found.x)
    return prior_degrees, scale * pooled
