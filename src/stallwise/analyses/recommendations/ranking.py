"""Ranking a user's candidates by a conditional logit, which trades affinity against popularity and ratings."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from stallwise.analyses.recommendations.model import ListingStatistics
from stallwise.numerics.arrays import Booleans, Floats

# Affinity alone, which is what too few validation events leave.
UNTUNED = np.array([2.0, *[0] * 9], np.float32)
# The L2 penalty on the standardised weights' distance from those.
PENALTY = 2.0


def ranking_features(affinities: Floats, listings: ListingStatistics, history_lengths: Floats) -> Floats:
    """Features by users by candidates. Each user's candidates are in falling order of affinity."""
    relative = np.maximum(affinities / np.maximum(affinities[:, :1], 1e-12), 0.01)
    popularity = np.log(np.maximum(listings.user_counts, 1), dtype=np.float32)
    activity = (np.log(np.maximum(history_lengths, 1)) - 2.5)[:, None]
    features = [
        *(np.log(relative), relative),
        *(popularity, popularity * activity, popularity**2 / 10),
        *(listings.rating_lift, listings.user_activity, listings.user_activity * activity),
        *(listings.trend, listings.is_tail),
    ]
    return np.array(features, np.float32)


def tune(features: Floats, is_candidate: Booleans, is_hit: Booleans) -> Floats:
    """The weights under which the hits are likeliest, as a choice among each user's candidates."""
    users = is_hit.any(axis=1)
    if not users.any():
        return UNTUNED
    features, mask = features[:, users].astype(float), np.where(is_candidate[users], 0, -1e3)
    # A user with many hits counts for more than one with few, but not in proportion.
    hits = is_hit[users] / is_hit[users].sum(axis=1, keepdims=True) ** 0.7
    deviations = np.maximum((features - features.mean(axis=2, keepdims=True)).std(axis=(1, 2)), 1e-3)
    features /= deviations[:, None, None]

    def loss_and_gradient(change: Floats) -> tuple[float, Floats]:
        log_probabilities = log_softmax(np.tensordot(UNTUNED * deviations + change, features, 1) + mask, axis=1)
        residuals = np.exp(log_probabilities) * hits.sum(axis=1, keepdims=True) - hits
        loss = PENALTY * change @ change - np.sum(hits * log_probabilities)
        return loss, 2 * PENALTY * change + np.tensordot(features, residuals, 2)

    change = minimize(loss_and_gradient, np.zeros(len(UNTUNED)), jac=True, method="L-BFGS-B", tol=1e-7).x
    return (UNTUNED + change / deviations).astype(np.float32)
