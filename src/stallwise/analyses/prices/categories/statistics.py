"""The sums that stand in for the listings: x is the predictor and y is ln(price)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Floats
from stallwise.runs.table_rows import TableRows
from stallwise.runtime.errors import TooLittleData

# Listings beyond each category's first, which are what tells the noise from the categories' differences.
MIN_SPARE_LISTINGS = 10
# A spread below this is rounding error.
NO_SPREAD = 1e-9


@dataclass(frozen=True)
class CategorySums:
    """For each category: its listings' count, their means, and their sums of squares and products about those."""

    categories: pa.Array
    count: Floats
    mean_x: Floats
    mean_y: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    def overall_means(self) -> tuple[float, float]:
        return float(np.average(self.mean_x, weights=self.count)), float(np.average(self.mean_y, weights=self.count))

    def overall_deviations(self) -> tuple[float, float]:
        x, y = self.overall_means()
        squares = self.xx + self.count * (self.mean_x - x) ** 2, self.yy + self.count * (self.mean_y - y) ** 2
        sd_x, sd_y = np.sqrt(np.sum(squares, axis=1) / self.count.sum())
        return float(sd_x), float(sd_y)

    def squared_errors(self, intercepts: Floats, slope: Floats) -> Floats:
        """Each category's sum, around its line."""
        within = self.yy - 2 * slope * self.xy + slope**2 * self.xx
        return within + self.count * (self.mean_y - intercepts - slope * self.mean_x) ** 2


def by_category(rows: TableRows) -> CategorySums:
    """Pool rows of int_price_statistics, which has one for each category and split."""
    categories, group = np.unique(rows["category"], return_inverse=True)
    count = rows["listing_count"]

    def total(values: Floats) -> Floats:
        return np.bincount(group, values, len(categories)).astype(float)

    mean_x, mean_y = total(count * rows["mean_x"]) / total(count), total(count * rows["mean_y"]) / total(count)
    dx, dy = rows["mean_x"] - mean_x[group], rows["mean_y"] - mean_y[group]
    return CategorySums(
        pa.array(categories, pa.string()),
        total(count),
        mean_x,
        mean_y,
        xx=total(rows["sum_xx"] + count * dx * dx),
        xy=total(rows["sum_xy"] + count * dx * dy),
        yy=total(rows["sum_yy"] + count * dy * dy),
    )


def require_enough(sums: CategorySums) -> CategorySums:
    if len(sums.count) < 2:
        raise TooLittleData("the priced listings are not in two or more categories")
    if sums.count.sum() - len(sums.count) < MIN_SPARE_LISTINGS:
        raise TooLittleData(
            f"{sums.count.sum():.0f} priced listings in {len(sums.count)} categories are too few: "
            f"the model needs {MIN_SPARE_LISTINGS} more listings than categories"
        )
    explained = sums.xy.sum() ** 2 / sums.xx.sum() if sums.xx.sum() > 0 else 0
    if sums.yy.sum() - explained <= NO_SPREAD * sums.count.sum():
        raise TooLittleData("category and price_predictor fix the price exactly, so there is nothing to estimate")
    return sums
