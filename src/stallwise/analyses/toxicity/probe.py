"""A linear probe: logistic regression on a pretrained network's states, from a sample of the labelled comments."""

from dataclasses import dataclass

import numpy as np

from stallwise.numerics.arrays import SEED, Booleans, Floats, Integers


@dataclass(frozen=True)
class Probe:
    """Both have a column for each label."""

    coefficients: Floats
    intercepts: Floats

    def logits(self, states: Floats) -> Floats:
        return states @ self.coefficients + self.intercepts


def fit_probe(states: Floats, labels: Floats, prior_sd: float) -> Probe:
    """`prior_sd` is that of a text's log odds. A label without both kinds of example gets log odds of 0."""
    from sklearn.linear_model import LogisticRegression

    mean, scales = states.mean(axis=0), np.maximum(states.std(axis=0), 1e-6) * np.sqrt(states.shape[1]) / prior_sd
    coefficients, intercepts = np.zeros((states.shape[1], labels.shape[1])), np.zeros(labels.shape[1])
    for at, label in enumerate(labels.T):
        if (label == 0).any() and (label == 1).any():
            is_known = ~np.isnan(label)
            fit = LogisticRegression(max_iter=500).fit((states[is_known] - mean) / scales, label[is_known])
            coefficients[:, at] = fit.coef_[0] / scales
            intercepts[at] = fit.intercept_[0] - mean @ coefficients[:, at]
    return Probe(coefficients, intercepts)


def balanced_order(is_toxic: Booleans) -> Integers:
    """A random order in which toxic and harmless comments take turns, so that any sample from its start has both."""
    shuffled, turns = np.random.default_rng(SEED).permutation(len(is_toxic)), np.empty(len(is_toxic))
    for is_of_kind in (is_toxic[shuffled], ~is_toxic[shuffled]):
        turns[is_of_kind] = np.arange(is_of_kind.sum())
    return shuffled[np.argsort(turns, kind="stable")]
