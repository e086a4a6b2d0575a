"""The market's price level over time: a hedonic index, piecewise linear in ln(price)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.listing_model.features import Features
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.numerics.factored import Block, Factored
from stallwise.numerics.solvers import solve_ridges

YEAR = 365.25
# Knots are at least this many days and this many listings apart.
KNOT_DAYS, KNOT_ROWS, MAX_KNOTS = 90, 200, 12
# The prior deviations of the yearly change of ln(price), and of its change at a knot.
SLOPE_SD, BEND_SD = 0.3, 0.1
# Of the ridge regression that holds the mix of goods fixed.
PENALTY = 3.0


@dataclass(frozen=True)
class Trend:
    """The level at each of some day numbers, and beyond them that at the nearest."""

    days: Floats
    levels: Floats

    def at(self, days: Floats) -> Floats:
        """Zero, which is the mean level of the known listings, for an unknown day."""
        return np.nan_to_num(np.interp(days, self.days, self.levels)) if len(self.days) else np.zeros(len(days))


def fit_trends(
    features: Features, targets: Floats, days: Floats, row_sets: list[Booleans], most_rows: int
) -> list[Trend]:
    """One from each set of rows. Time is fitted beside all the features, so a change in what is listed is no trend."""
    rows = np.flatnonzero(np.isfinite(days))
    if len(rows) < 2 or not np.ptp(days[rows]):
        return [Trend(np.zeros(0), np.zeros(0))] * len(row_sets)
    rows = rows[:: 1 + len(rows) // most_rows]
    knots, first, last = _knots(days[rows]), days[rows].min(), days[rows].max()
    # Under the ridge's one penalty, a column's scale is its prior. The noise is taken as half of the targets' spread.
    scales = np.array([SLOPE_SD, *[BEND_SD] * len(knots)]) * np.sqrt(PENALTY) / max(targets.std() / 2, 1e-6)

    def basis(at: Floats) -> Floats:
        return np.column_stack([at - first, np.maximum(at[:, None] - knots, 0)]) / YEAR * scales

    mean = basis(days[rows]).mean(axis=0)
    time = np.column_stack([basis(days[rows]) - mean, np.ones(len(rows))])
    design = Factored([*features.design().rows(rows).compacted().blocks, Block(sp.csr_matrix(time, dtype=np.float32))])
    weights = np.column_stack(row_sets)[rows].astype(np.float32)
    coefficients = solve_ridges(design, (targets - targets.mean())[rows], weights, PENALTY, tolerance=0.001)
    # The last slope is carried on for as long as it was seen, up to a year.
    points = np.array([first, *knots, last + min(last - first, YEAR)])
    return [Trend(points, (basis(points) - mean) @ column[design.columns[-1]][:-1]) for column in coefficients.T]


def _knots(days: Floats) -> Floats:
    count = min(int(np.ptp(days)) // KNOT_DAYS, len(days) // KNOT_ROWS, MAX_KNOTS + 1)
    return np.unique(np.quantile(days, np.arange(1, count) / count)) if count > 1 else np.zeros(0)
