"""Each category's line. Given a draw of the spreads it is normal, so its posterior is a mixture of normals."""

import numpy as np
from scipy.optimize import elementwise
from scipy.special import ndtr, ndtri

from stallwise.analyses.prices.categories.hierarchy import Hierarchy
from stallwise.analyses.prices.categories.sampling import ConditionalDraws
from stallwise.numerics.arrays import Floats, Integers, slices

# Draws times categories that are updated at once, which keeps the work in the processor's cache.
BLOCK_CELLS = 16_384
# Of a quantile, in standard normal deviates.
TOLERANCE = 1e-3


class CategoryLines:
    """For each draw and category, the mean and covariance of (level at the origin, slope). The last one is unseen.

    A vector's or a matrix's own axes come first, and then those of the draws and the categories.
    """

    def __init__(self, hierarchy: Hierarchy, draws: ConditionalDraws) -> None:
        self._hierarchy, shape = hierarchy, (len(draws.spreads), len(hierarchy.listings))
        self._means, self._covariances = np.empty((2, *shape)), np.empty((2, 2, *shape))
        update = _KalmanUpdate(hierarchy)
        for block in slices(shape[0], 1 + BLOCK_CELLS // shape[1]):
            self._means[:, block], self._covariances[:, :, block] = update(draws, block)
        if hierarchy.shape.is_unpooled:
            # Unpooled categories say nothing of a new one, so it gets their own mean and spread.
            self._means[..., -1] = self._means[..., :-1].mean(axis=-1)
            self._covariances[..., -1] = self._covariances[..., :-1].mean(axis=-1)
            self._covariances[0, 0, :, -1] += self._means[0, :, :-1].var(axis=-1, ddof=1)

    def at(self, predictor: float | Floats, noise_variances: float | Floats = 0.0) -> tuple[Floats, Floats]:
        """The means and standard deviations of ln(price), by draw and category. Both may differ by category."""
        hierarchy = self._hierarchy
        means, variances = self._along(1, predictor * hierarchy.per_x + hierarchy.zero_x - hierarchy.origin)
        return hierarchy.mean_y + hierarchy.sd_y * means, np.sqrt(hierarchy.sd_y**2 * variances + noise_variances)

    def slopes(self) -> tuple[Floats, Floats]:
        means, variances = self._along(0, self._hierarchy.sd_y * self._hierarchy.per_x)
        return means, np.sqrt(variances)

    def _along(self, level: float, slope: float | Floats) -> tuple[Floats, Floats]:
        """Of this combination of the level and the slope."""
        (of_levels, shared), (_, of_slopes) = self._covariances
        variances = level**2 * of_levels + 2 * level * slope * shared + slope**2 * of_slopes
        return level * self._means[0] + slope * self._means[1], np.maximum(variances, 1e-20)


class _KalmanUpdate:
    """Of each category's prior by its two observations: its mean and its own slope."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        roots, levers = np.sqrt(hierarchy.listings), hierarchy.mean_x - hierarchy.origin
        self._designs = np.array([[roots, roots * levers], [0 * roots, np.sqrt(hierarchy.xx)]])[:, :, None]
        self._observed = np.array([hierarchy.of_means.T, hierarchy.of_slopes.T])[:, :, None]
        at_origin = hierarchy.design(np.full(len(roots), hierarchy.origin)).T
        self._common = np.array([at_origin, np.outer([0, hierarchy.shape.has_slope, 0], np.ones(len(roots)))])[
            :, :, None
        ]

    def __call__(self, draws: ConditionalDraws, block: slice) -> tuple[Floats, Floats]:
        noise, between, of_slopes, linked = draws.spreads[block].T[..., None]
        prior = np.array([[between**2, between * of_slopes * linked], [between * of_slopes * linked, of_slopes**2]])
        line_mean = draws.line_mean[block].T[:, None, :, None]
        line_covariance = np.moveaxis(draws.line_covariance[block], 0, -1)[..., None]

        shared = _product(self._designs, prior)
        innovation = _product(shared, self._designs.swapaxes(0, 1)) + np.multiply.outer(np.eye(2), noise**2)
        gain = _product(_inverse(innovation), shared).swapaxes(0, 1)
        through_line = self._common - _product(gain, self._observed[:, :3])
        means = _product(through_line, line_mean) + _product(gain, self._observed[:, 3:])
        from_line = _product(_product(through_line, line_covariance), through_line.swapaxes(0, 1))
        return means[:, 0], prior - _product(gain, shared) + from_line


def _product(left: Floats, right: Floats) -> Floats:
    """Of matrices on the first two axes. For many tiny ones it is several times as fast as matmul."""
    return np.einsum("ij...,jk...->ik...", left, right)


def _inverse(matrices: Floats) -> Floats:
    (a, b), (c, d) = matrices
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)


def summarise(means: Floats, deviations: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The mean and the central interval of each column's mixture."""
    centres, spreads = means.mean(axis=0), np.sqrt(means.var(axis=0) + np.mean(deviations**2, axis=0))

    def quantile(share: float) -> Floats:
        def excess(x: Floats, columns: Integers | slice) -> Floats:
            below = ndtr((x - means[:, columns]) / deviations[:, columns]).mean(axis=0)
            return ndtri(np.clip(below, 1e-12, 1 - 1e-12)) - ndtri(share)

        # With much data a mixture is so nearly normal that no root needs to be found.
        found = centres + ndtri(share) * spreads
        if len(off := np.flatnonzero(np.abs(excess(found, slice(None))) > TOLERANCE)):
            # The mixture's quantile lies among those of its parts.
            own, room = means[:, off] + ndtri(share) * deviations[:, off], 0.01 * deviations[:, off].min(axis=0)
            bracket = own.min(axis=0) - room, own.max(axis=0) + room
            found[off] = elementwise.find_root(excess, bracket, args=(off,), tolerances={"fatol": TOLERANCE}).x
        return found

    return centres, quantile((1 - level) / 2), quantile((1 + level) / 2)
