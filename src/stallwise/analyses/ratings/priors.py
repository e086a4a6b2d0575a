"""Dirichlet priors: the pseudo-votes that each star starts with."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from stallwise.numerics.arrays import Floats, Integers


def uniform_prior(tallies: Floats) -> Floats:
    return np.ones(tallies.shape[1])


def empirical_prior(tallies: Floats) -> Floats:
    """Empirical Bayes: the prior that maximises the Dirichlet-multinomial likelihood of the tallies.

    A standard normal on each log pseudo-vote makes it the uniform prior when there are no tallies, and keeps it
    finite when they are few or all alike.
    """
    by_star = [np.unique(votes, return_counts=True) for votes in tallies.T]
    totals = np.unique(tallies.sum(axis=1), return_counts=True)

    def log_rising_factorial(start: float, votes: Floats, repeats: Integers) -> tuple[float, float]:
        """ln(Gamma(start + votes) / Gamma(start)) over all tallies, and its derivative."""
        return repeats @ (gammaln(start + votes) - gammaln(start)), repeats @ (digamma(start + votes) - digamma(start))

    def loss(log_prior: Floats) -> tuple[float, Floats]:
        prior = np.exp(log_prior)
        rises, slopes = np.array(
            [log_rising_factorial(start, *star) for start, star in zip(prior, by_star, strict=True)]
        ).T
        total_rise, total_slope = log_rising_factorial(prior.sum(), *totals)
        return log_prior @ log_prior / 2 - rises.sum() + total_rise, log_prior - (slopes - total_slope) * prior

    start = np.zeros(tallies.shape[1])
    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-7, 10)] * len(start)).x)
