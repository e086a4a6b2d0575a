"""Dirichlet priors: the pseudo-votes that each star starts with."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from stallwise.arrays import Floats


def uniform_prior(tallies: Floats) -> Floats:
    return np.ones(tallies.shape[1])


def empirical_prior(tallies: Floats) -> Floats:
    """The prior under which these tallies are likeliest.

    A standard normal on each log pseudo-vote makes it the uniform prior when there are no tallies, and keeps it
    finite when they are few or all alike.
    """
    distinct, repeats = np.unique(tallies, axis=0, return_counts=True)
    totals = distinct.sum(axis=1)

    def loss(log_prior: Floats) -> tuple[float, Floats]:
        prior = np.exp(log_prior)
        strength = prior.sum()
        likelihood = repeats @ (
            gammaln(strength) - gammaln(strength + totals) + (gammaln(distinct + prior) - gammaln(prior)).sum(axis=1)
        )
        slope = repeats @ (digamma(distinct + prior) - digamma(prior))
        slope += repeats @ (digamma(strength) - digamma(strength + totals))
        return log_prior @ log_prior / 2 - likelihood, log_prior - slope * prior

    start = np.zeros(tallies.shape[1])
    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-7, 10)] * len(start)).x)
