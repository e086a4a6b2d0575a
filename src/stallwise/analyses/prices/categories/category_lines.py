"""Each category's line. Given a draw of the spreads it is normal, so its posterior is a mixture of normals."""

import numpy as np
from scipy.optimize import elementwise
from scipy.special import ndtr, ndtri

from stallwise.analyses.prices.categories.hierarchy import UNPOOLED_SD, Hierarchy
from stallwise.analyses.prices.categories.sampling import ConditionalDraws
from stallwise.numerics.arrays import Floats, Integers


class CategoryLines:
    """For each draw and category, the mean and covariance of (level at the origin, slope). The last one is unseen."""

    def __init__(self, hierarchy: Hierarchy, draws: ConditionalDraws) -> None:
        self._hierarchy, noise = hierarchy, draws.spreads[:, :1] ** 2
        _, between, of_slopes, linked = draws.spreads.T
        prior = np.moveaxis(np.array([[between**2, between * of_slopes * linked]] * 2), -1, 0)[:, None]
        prior[:, 0, 1] = np.column_stack([between * of_slopes * linked, of_slopes**2])
        roots = np.sqrt(hierarchy.listings)
        designs = np.array([[roots, roots * (hierarchy.mean_x - hierarchy.origin)], [0 * roots, np.sqrt(hierarchy.xx)]])
        designs = np.moveaxis(designs, -1, 0)
        observed = np.stack([hierarchy.of_means, hierarchy.of_slopes], axis=1)

        # A Kalman update of each category's prior by its two observations: its mean and its own slope.
        shared = designs @ prior
        gain = np.linalg.solve(shared @ designs.mT + noise[..., None, None] * np.eye(2), shared).mT
        at_origin = hierarchy.design(np.full(len(roots), hierarchy.origin))
        common = np.stack([at_origin, np.tile([0, hierarchy.shape.has_slope, 0], (len(roots), 1))], axis=1)
        through_line = common - gain @ observed[..., :3]
        self._means = (through_line @ draws.line_mean[:, None, :, None] + gain @ observed[..., 3:])[..., 0]
        self._covariances = prior - gain @ shared + through_line @ draws.line_covariance[:, None] @ through_line.mT
        if between[0] == UNPOOLED_SD:
            # Unpooled categories say nothing of a new one, so it gets their own mean and spread.
            self._means[:, -1] = self._means[:, :-1].mean(axis=1)
            self._covariances[:, -1] = self._covariances[:, :-1].mean(axis=1)
            self._covariances[:, -1, 0, 0] += self._means[:, :-1, 0].var(axis=1, ddof=1)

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
        direction = np.stack(np.broadcast_arrays(level, slope), axis=-1)
        variances = np.einsum("...i,...ij,...j", direction, self._covariances, direction)
        return (self._means * direction).sum(axis=-1), np.maximum(variances, 1e-20)


def summarise(means: Floats, deviations: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The mean and the central interval of each column's mixture."""
    means, deviations = np.ascontiguousarray(means.T), np.ascontiguousarray(deviations.T)

    def quantile(share: float) -> Floats:
        def excess(x: Floats, rows: Integers) -> Floats:
            below = ndtr((x[:, None] - means[rows]) / deviations[rows]).mean(axis=1)
            return ndtri(np.clip(below, 1e-12, 1 - 1e-12)) - ndtri(share)

        # The mixture's quantile lies among those of its parts.
        own, room = means + ndtri(share) * deviations, 0.01 * deviations.min(axis=1)
        bracket = own.min(axis=1) - room, own.max(axis=1) + room
        return elementwise.find_root(excess, bracket, args=(np.arange(len(means)),), tolerances={"fatol": 1e-3}).x

    return means.mean(axis=1), quantile((1 - level) / 2), quantile((1 + level) / 2)
