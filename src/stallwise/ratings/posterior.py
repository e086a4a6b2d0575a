"""The distribution of a mean rating whose star shares are Dirichlet, computed rather than sampled.

The mean is below x exactly when sum((star - x) * Gamma(alpha)) is below zero. That sum has a simple characteristic
function, and the Gil-Pelaez formula turns it into a probability with one integral.
"""

import numpy as np
from scipy.optimize import elementwise
from scipy.special import erfc, ndtri

from stallwise.arrays import Floats, Integers

# The integrand is smooth and even in v, where t = sinh(v), so the midpoint rule converges geometrically.
_STEP = 0.125
_NODES = (np.arange(120) + 0.5) * _STEP
_BLOCK_ROWS = 512


def expected_rating(alphas: Floats, stars: Floats) -> Floats:
    return alphas @ stars / alphas.sum(axis=1)


def probability_below(alphas: Floats, stars: Floats, x: Floats) -> Floats:
    """Good to about 0.0001, which is why interval_level stops at 0.999."""
    gaps = stars - x[:, None]
    # The largest of the sum's spread, its mean and its largest term sets the scale on which the integrand changes.
    scales = np.sqrt((alphas * gaps**2).sum(axis=1)), np.abs((alphas * gaps).sum(axis=1)), np.abs(gaps).max(axis=1)
    scaled = (gaps / np.max(scales, axis=0)[:, None])[:, None, :] * np.sinh(_NODES)[:, None]

    def over_stars(terms: Floats) -> Floats:
        return (terms @ alphas[:, :, None])[..., 0]

    angle, size = over_stars(np.arctan(scaled)), np.exp(-0.5 * over_stars(np.log1p(scaled**2)))
    # Where one star has nearly all the votes, the integrand ends in a long, fast wave. It adds up to nothing,
    # but nodes too far apart to follow it would make noise of it, so it is faded out before that.
    turn_per_node = _STEP * np.abs(over_stars(scaled / (1 + scaled**2)))
    fade = erfc((turn_per_node - np.pi) / 0.85) / 2
    return 0.5 - (np.sin(angle) * size * fade) @ (_STEP / np.pi / np.tanh(_NODES))


def rating_quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    blocks = [alphas[start : start + _BLOCK_ROWS] for start in range(0, len(alphas), _BLOCK_ROWS)]
    return np.concatenate([_quantile(block, stars, probability) for block in blocks])


def _quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    low, high = stars[0], stars[-1]
    total, mean = alphas.sum(axis=1), expected_rating(alphas, stars)
    deviation = np.sqrt((alphas * (stars - mean[:, None]) ** 2).sum(axis=1) / total / (total + 1))
    # Cantelli's inequality, with room to spare, brackets the quantile of any distribution.
    odds = np.sqrt(probability / (1 - probability))
    bracket = np.maximum(mean - 1.5 * deviation / odds, low), np.minimum(mean + 1.5 * deviation * odds, high)

    def excess(x: Floats, rows: Integers) -> Floats:
        # The integral converges slowly at the ends of the scale, so the brackets' ends are not left to it.
        below = np.select(
            [x <= bracket[0][rows], x >= bracket[1][rows]], [0, 1], probability_below(alphas[rows], stars, x)
        )
        # On the normal scale the curve is nearly straight, and the search takes few steps.
        return ndtri(np.clip(below, 1e-9, 1 - 1e-9)) - ndtri(probability)

    tolerances = {"xatol": 1e-9, "fatol": 1e-6}
    return elementwise.find_root(excess, bracket, args=(np.arange(len(alphas)),), tolerances=tolerances).x
