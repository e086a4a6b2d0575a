"""The distribution of a mean rating whose star shares are Dirichlet, computed rather than sampled.

The mean is below x exactly when sum((star - x) * Gamma(alpha)) is below zero. That sum has a simple characteristic
function, and the Gil-Pelaez formula turns it into a probability with one integral.
"""

import numpy as np
from scipy.optimize import elementwise
from scipy.special import erfc, ndtri

from stallwise.numerics.arrays import Floats, Integers
from stallwise.runtime.parallel import in_parallel

# The integrand is smooth and even in v, where t = sinh(v), so the midpoint rule converges geometrically.
_STEP = 0.125
# For most tallies it has died away within the first of these stretches of nodes.
_STRETCHES = np.split((np.arange(120) + 0.5) * _STEP, [20, 32, 56])
_NEGLIGIBLE = 1e-6
# In standard deviations.
_SETTLED = 5e-5
_BLOCK_CELLS = 30_000
# Single precision, which is several times faster, is enough up to this many votes.
_MAX_SINGLE_VOTES = 1e5


def expected_rating(alphas: Floats, stars: Floats) -> Floats:
    return alphas @ stars / alphas.sum(axis=1)


def probability_below(alphas: Floats, stars: Floats, x: Floats) -> Floats:
    """Good to about 0.0001, which is why interval_level stops at 0.999."""
    votes, gaps = np.ascontiguousarray(alphas.T), stars[:, None] - x
    # The largest of the sum's spread, its mean and its largest term sets the scale on which the integrand changes.
    scales = np.sqrt((votes * gaps**2).sum(axis=0)), np.abs((votes * gaps).sum(axis=0)), np.abs(gaps).max(axis=0)
    kind = np.float32 if votes.max(initial=0) <= _MAX_SINGLE_VOTES else np.float64
    votes, gaps = votes.astype(kind), (gaps / np.max(scales, axis=0)).astype(kind)
    below, rows = np.full(len(x), 0.5), np.arange(len(x))
    for nodes in _STRETCHES:
        angle, log_size, turn = np.zeros((3, len(nodes), len(rows)), kind)
        for star_votes, star_gaps in zip(votes[:, rows], gaps[:, rows], strict=True):
            scaled = np.sinh(nodes, dtype=kind)[:, None] * star_gaps
            squares = scaled * scaled
            angle += star_votes * np.arctan(scaled)
            log_size += star_votes * np.log1p(squares)
            turn += star_votes * scaled / (1 + squares)
        size = np.exp(-0.5 * np.minimum(log_size, 80))
        # Where one star has nearly all the votes, the integrand ends in a long, fast wave. It adds up to nothing,
        # but nodes too far apart to follow it would make noise of it, so it is faded out before that.
        turn_per_node = _STEP * np.abs(turn)
        fading = turn_per_node * size > 10 * _NEGLIGIBLE
        fading &= turn_per_node > 0.7
        size[fading] *= erfc((turn_per_node[fading] - np.pi) / 0.85) / 2
        below[rows] -= np.einsum("n,nr->r", (_STEP / np.pi / np.tanh(nodes)).astype(kind), np.sin(angle) * size)
        rows = rows[log_size[-1] < -2 * np.log(_NEGLIGIBLE)]
    return below


def rating_quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    order = np.argsort(alphas.sum(axis=1), kind="stable")
    blocks = np.array_split(alphas[order], 1 + alphas.size // _BLOCK_CELLS)
    return np.concatenate(in_parallel(lambda block: _quantile(block, stars, probability), blocks))[np.argsort(order)]


def _quantile(alphas: Floats, stars: Floats, probability: float) -> Floats:
    low, high = stars[0], stars[-1]
    total, mean = alphas.sum(axis=1), expected_rating(alphas, stars)
    deviation = np.sqrt((alphas * (stars - mean[:, None]) ** 2).sum(axis=1) / total / (total + 1))
    # Cantelli's inequality, with room to spare, brackets the quantile of any distribution.
    odds = np.sqrt(probability / (1 - probability))
    bracket = np.maximum(mean - 1.5 * deviation / odds, low), np.minimum(mean + 1.5 * deviation * odds, high)

    def excess(x: Floats, rows: Integers) -> Floats:
        # The integral converges slowly at the ends of the scale, so the brackets' ends are not left to it.
        below, within = (x >= bracket[1][rows]).astype(float), (bracket[0][rows] < x) & (x < bracket[1][rows])
        below[within] = probability_below(alphas[rows[within]], stars, x[within])
        # On the normal scale the curve is nearly straight, and the search takes few steps.
        return ndtri(np.clip(below, 1e-9, 1 - 1e-9)) - ndtri(probability)

    # A guess from the first three moments and one step from it settle most tallies. The rest are searched for.
    skew = 2 * (alphas * (stars - mean[:, None]) ** 3).sum(axis=1) / (total * (total + 1) * (total + 2)) / deviation**3
    z, rows = ndtri(probability), np.arange(len(alphas))
    x = np.clip(mean + deviation * (z + skew * (z * z - 1) / 6), *bracket)
    slope, error = 1 / (deviation * np.clip(1 + skew * z / 3, 0.2, 5)), excess(x, rows)
    for _ in range(3):
        unsettled = np.abs(error) > _SETTLED
        rows, error, slope = rows[unsettled], error[unsettled], slope[unsettled]
        step = np.clip(x[rows] - error / slope, bracket[0][rows], bracket[1][rows]) - x[rows]
        x[rows] += step
        previous, error = error, excess(x[rows], rows)
        slope = np.maximum((error - previous) / np.where(step == 0, 1, step), 0.01)
    rows = rows[np.abs(error) > _SETTLED]
    tolerances = {"xatol": 1e-7, "fatol": _SETTLED}
    if len(rows):
        x[rows] = elementwise.find_root(
            excess, (bracket[0][rows], bracket[1][rows]), args=(rows,), tolerances=tolerances
        ).x
    return x
