"""Ordering a user's candidates: a few weights, tuned on validation events, trade affinity against popularity
and ratings.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from stallwise.arrays import Floats

# Affinity alone, which is what too few validation events leave.
UNTUNED = np.array([2.0, *[0] * 9], np.float32)
PULL = 2.0


def signals(affinities: Floats, listings: Floats, user_events: Floats) -> Floats:
    """Signals by users by candidates. `listings` holds each candidate's events, rating lift, users' activity,
    trend, and whether it lies outside the autoencoder, which gives its affinity another scale.
    """
    relative = np.maximum(affinities / np.maximum(affinities[:, :1], 1e-12), 0.01)
    events, rating_lift, user_activity, trend, is_tail = listings
    popularity, activity = np.log(np.maximum(events, 1)), (np.log(np.maximum(user_events, 1)) - 2.5)[:, None]
    found = [np.log(relative), relative, popularity, popularity * activity, popularity**2 / 10]
    return np.array([*found, rating_lift, user_activity, user_activity * activity, trend, is_tail], np.float32)


def tune(given: Floats, is_candidate: np.ndarray, is_hit: np.ndarray) -> Floats:
    """The weights under which the hits are likeliest, as a choice among each user's candidates."""
    users = is_hit.any(axis=1)
    if not users.any():
        return UNTUNED
    given, absent = given[:, users].astype(float), np.where(is_candidate[users], 0, -1e3)
    # A user with many hits counts for more than one with few, but not in proportion.
    hits = is_hit[users] / is_hit[users].sum(axis=1, keepdims=True) ** 0.7
    spreads = np.maximum((given - given.mean(axis=2, keepdims=True)).std(axis=(1, 2)), 1e-3)
    given /= spreads[:, None, None]

    def loss(change: Floats) -> tuple[float, Floats]:
        log_chances = log_softmax(np.tensordot(UNTUNED * spreads + change, given, 1) + absent, axis=1)
        excess = np.exp(log_chances) * hits.sum(axis=1, keepdims=True) - hits
        return PULL * change @ change - np.sum(hits * log_chances), 2 * PULL * change + np.tensordot(given, excess, 2)

    change = minimize(loss, np.zeros(len(UNTUNED)), jac=True, method="L-BFGS-B", tol=1e-7).x
    return (UNTUNED + change / spreads).astype(np.float32)
