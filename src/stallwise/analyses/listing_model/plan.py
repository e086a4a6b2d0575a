"""How the listing model changes with the number of known listings."""

from dataclasses import dataclass
from typing import Self

from stallwise.runs.analysis import Plan

MAX_SMALL_ROWS, MAX_MEDIUM_ROWS = 10_000, 60_000


@dataclass(frozen=True)
class ListingPlan(Plan):
    fold_count: int
    # The members of the blend.
    members: tuple[str, ...]
    # Whether the extra trees are a forest, rather than boosted.
    has_forest: bool
    # Whether the trees see the targets of each listing's nearest neighbors, which takes a comparison of all pairs.
    has_neighbors: bool
    # Of LightGBM. On small data the members blend better if it does not see the ridge's whole prediction.
    leaves: int
    learning_rate: float
    boosts_on_ridge: bool
    # With many rows, a looser solution predicts as well.
    ridge_tolerance: float
    # The most rows on which the ridge's penalty is chosen, each model of interval widths is fitted, the trend,
    # and the demand curve.
    penalty_rows: int = 30_000
    interval_rows: int = 100_000
    trend_rows: int = 60_000
    demand_rows: int = 60_000

    @classmethod
    def for_size(cls, row_count: int) -> Self:
        """On large data neither ten folds nor the extra trees earn their time."""
        is_large = row_count > MAX_MEDIUM_ROWS
        return cls(
            fold_count=5 if is_large else 10,
            members=("ridge", "lightgbm") if is_large else ("ridge", "lightgbm", "extra_trees"),
            has_forest=row_count <= MAX_SMALL_ROWS,
            has_neighbors=row_count <= MAX_SMALL_ROWS,
            leaves=47 if is_large else 15,
            learning_rate=0.1 if is_large else 0.06,
            boosts_on_ridge=is_large,
            ridge_tolerance=0.015 if is_large else 0.003,
        )
