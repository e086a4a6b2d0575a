"""The conditional logit: the weights under which each trial's hits are the likeliest choices among its candidates."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from stallwise.numerics.arrays import Booleans, Floats, Integers, group_maxima

PRIOR_WEIGHTS = {
    **{"taste_relative": 1.0, "shared_relative": 0.2, "recent_relative": 0.2, "next_relative": 0.2},
    **{"content_words": 2.0, "content_category": 3.0, "content_shop": 1.0, "price_distance": -0.4},
    **{"interest": 0.2, "slow_trend": 0.3},
    **{"is_repeat": 3.0, "own_count": 1.0, "was_viewed": 2.0, "view_weight": 3.0},
}
# The L2 penalty on the standardised weights' distance from those. It grows below this many trials, since a few dozen
# correlated features would let a handful of them overturn the prior.
PENALTY, AMPLE_TRIALS = 2.0, 1000


@dataclass(frozen=True)
class Choices:
    """The candidates of the trials that have a hit among them, in order of trial. The others teach nothing."""

    # Numbered from 0.
    trial: Integers
    features: dict[str, Floats]
    is_hit: Booleans

    @property
    def trial_count(self) -> int:
        return int(self.trial.max(initial=-1)) + 1

    def __getitem__(self, is_kept: Booleans) -> Self:
        rows = np.flatnonzero(is_kept & np.isin(self.trial, self.trial[self.is_hit & is_kept]))
        features = {name: values[rows] for name, values in self.features.items()}
        return type(self)(np.unique(self.trial[rows], return_inverse=True)[1], features, self.is_hit[rows])

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Empties the parts. A feature that one lacks is zero there."""
        firsts = np.cumsum([0, *(part.trial_count for part in parts)])
        features = {
            name: np.concatenate([part.features.pop(name, np.zeros(len(part.trial), np.float32)) for part in parts])
            for name in {name for part in parts for name in part.features}
        }
        trial = np.concatenate([part.trial + first for part, first in zip(parts, firsts, strict=False)])
        return cls(trial, features, np.concatenate([part.is_hit for part in parts]))


@dataclass(frozen=True)
class Logit:
    weights: dict[str, float]
    # Of the weights, in their order, as if from one trial.
    covariance: Floats

    def loss_without(self, names: Collection[str]) -> float:
        """About how much the log loss of a trial would rise if the others were fitted again: half Wald's statistic."""
        places = [at for at, name in enumerate(self.weights) if name in names]
        weights = np.array(list(self.weights.values()))[places]
        return float(weights @ np.linalg.solve(self.covariance[np.ix_(places, places)], weights)) / 2

    @classmethod
    def fit(cls, choices: Choices) -> Self:
        names, trial = sorted(choices.features), choices.trial
        starts = np.flatnonzero(np.diff(trial, prepend=-1))
        columns = np.array([choices.features[name] for name in names])
        # Only differences within a trial matter.
        columns -= (np.add.reduceat(columns, starts, axis=1) / np.bincount(trial).astype(np.float32))[:, trial]
        deviations = np.maximum(columns.std(axis=1), 1e-3)
        columns /= deviations[:, None]
        prior = np.array([PRIOR_WEIGHTS.get(name, 0) for name in names]) * deviations
        penalty = PENALTY * max(AMPLE_TRIALS / len(starts), 1)
        # A trial with many hits counts for more than one with few, but not in proportion.
        hits = (choices.is_hit / np.bincount(trial, choices.is_hit)[trial] ** 0.7).astype(np.float32)
        totals = np.bincount(trial, hits).astype(np.float32)

        def log_probabilities(change: Floats) -> Floats:
            utilities = (prior + change).astype(np.float32) @ columns
            utilities -= group_maxima(utilities, trial, len(starts))[trial]
            return utilities - np.log(np.add.reduceat(np.exp(utilities), starts))[trial]

        def hessian(change: Floats) -> Floats:
            weighted = columns * (np.exp(log_probabilities(change)) * totals[trial])
            sums = np.add.reduceat(weighted, starts, axis=1)
            return weighted @ columns.T - (sums / totals) @ sums.T + 2 * penalty * np.eye(len(names))

        # Whitening spares most of the steps.
        whitening = np.linalg.inv(np.linalg.cholesky(hessian(-prior))).T

        def loss_and_gradient(whitened: Floats) -> tuple[float, Floats]:
            change = whitening @ whitened
            logs = log_probabilities(change)
            gradient = 2 * penalty * change + columns @ (np.exp(logs) * totals[trial] - hits)
            return penalty * change @ change - np.sum(hits * logs, dtype=float), whitening.T @ gradient

        change = whitening @ minimize(loss_and_gradient, 0 * prior, jac=True, method="L-BFGS-B", tol=1e-6).x
        covariance = np.linalg.inv(hessian(change)) / np.outer(deviations, deviations) * totals.sum()
        return cls(dict(zip(names, ((prior + change) / deviations).tolist(), strict=True)), covariance)
