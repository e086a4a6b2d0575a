"""The seven models of category prices, as switches on one Stan program, and the data that it takes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stallwise.analyses.prices.categories.statistics import NO_SPREAD, CategorySums
from stallwise.numerics.arrays import Floats

# Of the intercept, the slope and the context, with ln(price) and the predictor standardised.
PRIOR_SD = 2.5
# So wide a spread that no category learns from another.
UNPOOLED_SD = 10.0
# Standardised sums that agree so far differ only by rounding.
GROUP_DECIMALS = 10


@dataclass(frozen=True)
class Shape:
    has_slope: bool = True
    intercepts_vary: bool = False
    slopes_vary: bool = False
    has_context: bool = False
    is_unpooled: bool = False

    def parameters(self) -> list[str]:
        has = {
            "intercept": not self.is_unpooled,
            "slope": self.has_slope,
            "context": self.has_context,
            "sigma": True,
            "sigma_intercept": self.intercepts_vary,
            "sigma_slope": self.slopes_vary,
            "correlation": self.intercepts_vary and self.slopes_vary,
        }
        return [name for name in has if has[name]]


SHAPES = {
    "varying_intercept": Shape(intercepts_vary=True),
    "pooled": Shape(),
    "unpooled": Shape(is_unpooled=True),
    "partial_pooling": Shape(has_slope=False, intercepts_vary=True),
    "varying_slope": Shape(slopes_vary=True),
    "varying_both": Shape(intercepts_vary=True, slopes_vary=True),
    "contextual": Shape(intercepts_vary=True, has_context=True),
}


class Hierarchy:
    """One model on one set of sums, standardised. The arrays end with a category that has no listings."""

    def __init__(self, name: str, sums: CategorySums) -> None:
        (mean_x, self.mean_y), (sd_x, self.sd_y) = sums.overall_means(), sums.overall_deviations()
        varies = sd_x > NO_SPREAD * abs(mean_x)
        self.shape = (
            SHAPES[name] if varies else replace(SHAPES[name], has_slope=False, slopes_vary=False, has_context=False)
        )
        self.per_x = 1 / sd_x if self.shape.has_slope else 0.0
        self.zero_x = -mean_x * self.per_x
        # With one intercept for all, the lines meet where the predictor is 0. Otherwise its mean is the better origin.
        self.origin = 0.0 if self.shape.intercepts_vary else self.zero_x

        self.listings = np.append(sums.count, 0)
        self.mean_x = np.append((sums.mean_x - mean_x) * self.per_x, 0)
        xx = np.append(sums.xx * self.per_x**2, 0)
        self.xx = np.where(xx > NO_SPREAD**2 * self.listings, xx, 0)
        own_slopes = np.append(sums.xy * self.per_x / self.sd_y, 0) / np.sqrt(np.where(self.xx > 0, self.xx, np.inf))
        own_means = np.append(sums.mean_y - self.mean_y, 0) / self.sd_y
        self.of_means = np.sqrt(self.listings)[:, None] * np.column_stack([self.design(self.mean_x), own_means])
        self.of_slopes = np.column_stack([0 * xx, np.sqrt(self.xx), 0 * xx, own_slopes])
        self.leftover_squares = max(sums.yy.sum() / self.sd_y**2 - own_slopes @ own_slopes, 0)

    def design(self, x: Floats) -> Floats:
        """What (intercept, slope, context) are multiplied by, for one listing of each category."""
        return np.column_stack([np.ones(len(x)), x, self.mean_x * self.shape.has_context])

    def stan_data(self) -> dict[str, Any]:
        scales = {name: getattr(self, name) for name in ("leftover_squares", "mean_y", "sd_y", "per_x", "zero_x")}
        switches = {name: int(value) for name, value in vars(self.shape).items() if name != "is_unpooled"}
        return (self._groups() | scales | switches) | {
            "zero_lever": self.zero_x - self.origin,
            "fixed_spread": UNPOOLED_SD * self.shape.is_unpooled,
            "prior_sd": PRIOR_SD,
        }

    def _groups(self) -> dict[str, Any]:
        """The covariance of a category's observations follows from its size, and from its predictor if slopes vary."""
        of_predictor = self.shape.slopes_vary * np.array([self.xx, self.mean_x - self.origin])
        traits = np.vstack([self.listings, of_predictor]).T[:-1]
        _, firsts, group = np.unique(traits.round(GROUP_DECIMALS), axis=0, return_index=True, return_inverse=True)

        def products(left: Floats, right: Floats) -> Floats:
            return np.array([np.bincount(group, one * other) for one in left[:-1].T for other in right[:-1].T])

        return dict(zip(("listings", "xx", "lever"), traits[firsts].T, strict=True)) | {
            "groups": len(firsts),
            "members": np.bincount(group),
            "mean_products": products(self.of_means, self.of_means),
            "cross_products": products(self.of_means, self.of_slopes) + products(self.of_slopes, self.of_means),
            "slope_products": products(self.of_slopes, self.of_slopes),
        }
