"""The distribution of a mean rating whose star shares are Dirichlet, computed rather than sampled.

The mean is below x exactly when sum((star - x) * Gamma(alpha)) is below zero. That sum has a simple characteristic
function, and the Gil-Pelaez formula turns it into a probability with one integral.
"""

import numpy as np
from scipy.optimize import elementwise
from scipy.special import betaincinv

from stallwise.arrays import Floats, Integers

# The integrand is smooth and even in v, where t = sinh(v), so the midpoint rule converges geometrically.
_STEP = 0.125
_NODES = (np.arange(88) + 0.5) * _STEP
_BLOCK_ROWS = 2048


def expected_rating(alphas: Floats, stars: Floats) -> Floats:
    return alphas @ stars / alphas.sum(axis=1)


def probability_below(alphas: Floats, stars: Floats, x: Floats) -> Floats:
    gaps = stars - x[:, None]
    # The faster of the sum's spread and its largest term sets the scale on which the integrand changes.
    gaps /= np.maximum(np.sqrt((alphas * gaps**2).sum(axis=1)), np.abs(gaps).max(axis=1))[:, None]
    scaled = gaps[:, None, :] * np.sinh(_NODES)[:, None]
    angle = np.einsum("rns,rs->rn", np.arctan(scaled), alphas)
    size = np.exp(-0.5 * np.einsum("rns,rs->rn", np.log1p(scaled**2), alphas))
    return 0.5 - (np.sin(angle) * size) @ (_STEP / np.pi / np.tanh(_NODES))


def rating_quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    blocks = [alphas[start : start + _BLOCK_ROWS] for start in range(0, len(alphas), _BLOCK_ROWS)]
    return np.concatenate([_quantile(block, stars, probability) for block in blocks])


def _quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    low, high = stars[0], stars[-1]
    total = alphas.sum(axis=1)
    mean = expected_rating(alphas, stars)
    variance = (alphas * (stars - mean[:, None]) ** 2).sum(axis=1) / total / (total + 1)
    # A Beta with the same mean and variance is close enough to start from.
    share = (mean - low) / (high - low)
    strength = (mean - low) * (high - mean) / variance - 1
    guess = low + (high - low) * betaincinv(share * strength, (1 - share) * strength, probability)

    def excess(x: Floats, rows: Integers) -> Floats:
        # The integral converges slowly at the ends of the scale, where the answer is known.
        inside = probability_below(alphas[rows], stars, x)
        return np.where(x <= low, 0, np.where(x >= high, 1, inside)) - probability

    rows, margin = np.arange(len(alphas)), 0.1 * np.sqrt(variance)
    start = np.maximum(guess - margin, low), np.minimum(guess + margin, high)
    bracket = elementwise.bracket_root(lambda x, rows: excess(np.clip(x, low, high), rows), *start, args=(rows,))
    root = elementwise.find_root(excess, bracket.bracket, args=(rows,), tolerances={"xatol": 1e-8, "fatol": 1e-7})
    return np.clip(root.x, low, high)
