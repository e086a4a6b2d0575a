"""The first level of the stack: each fold's ridge regression and target encoding, which give the trees' columns."""

from dataclasses import dataclass

import numpy as np

from stallwise.analyses.listing_model.features import TEXTS, Encoding, Features
from stallwise.analyses.listing_model.levels import SHOP, level_index
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.numerics.lookup import once_per_object
from stallwise.numerics.solvers import ridge_path, solve_ridges

PENALTIES = np.array([0.3, 1.0, 3.0, 10.0, 30.0, 100.0])
# A rarer level is a missing value to the trees' categorical splits.
MIN_LEVEL_ROWS = 10


@dataclass(frozen=True)
class ColumnLayout:
    """Where each group stands among the trees' columns. The first three have one for each categorical feature.

    Those of the nearest neighbors, if there are any, come after these.
    """

    codes: Integers
    target_means: Integers
    level_counts: Integers
    numbers: Integers
    # The ridge's prediction from each text, each attribute's words and the place, and its whole prediction.
    ridge_parts: Integers
    ridge: Integers

    @classmethod
    def of(cls, encoding: Encoding) -> "ColumnLayout":
        part_count = len(TEXTS) + len(encoding.phrases) + bool(encoding.places)
        ends = np.cumsum([*[len(encoding.categorical_names)] * 3, len(encoding.number_names), part_count, 1])
        return cls(*np.split(np.arange(ends[-1]), ends[:-1]))


_layout = once_per_object(ColumnLayout.of)


@dataclass(frozen=True)
class FirstLevel:
    """Each array has a column for each fold, which was fitted without that fold."""

    penalty: float
    coefficients: Floats
    # For each level of a categorical feature, the sum of its listings' targets, and their number.
    target_sums: Floats
    level_counts: Floats

    def ridge_predictions(self, features: Features) -> list[Floats]:
        """Its parts, and last its whole: each listings by folds."""
        by_block = features.design().by_block(self.coefficients)
        title_words, words, title_ngrams, ngrams, *of_attributes, of_levels, of_numbers = by_block
        parts = [title_words + title_ngrams, words + ngrams, *of_attributes]
        return [*parts, sum(parts) + of_levels + of_numbers]

    def tree_columns(
        self,
        encoding: Encoding,
        features: Features,
        ridge: list[Floats],
        nearby: Floats,
        rows: Integers,
        folds: Integers,
    ) -> Floats:
        """In the order of ColumnLayout, for these rows, each by its own fold."""
        levels, known = features.levels[rows], level_index(encoding.levels)
        codes = np.where(known.sizes[levels] >= MIN_LEVEL_ROWS, levels - known.starts, np.nan)
        sums, counts = (each[levels, folds[:, None]] * (levels >= 0) for each in (self.target_sums, self.level_counts))
        # The target encoding is shrunk toward the overall mean by a prior of one listing.
        groups = [codes, sums / (counts + 1), counts, encoding.filled(features.numbers[rows])]
        return np.concatenate(
            [*groups, *(part[rows, folds, None] for part in ridge), nearby[rows]], axis=1, dtype=np.float32
        )


def fit_first_level(
    features: Features, targets: Floats, folds: Integers, is_test: Booleans, plan: ListingPlan, penalty: float | None
) -> FirstLevel:
    """`targets` are centred. Without a penalty, the best one is found."""
    is_seen = folds[:, None] != np.arange(folds.max() + 1)
    penalty = penalty or _best_penalty(features, targets, folds, penalty_rows(is_test, plan))
    return FirstLevel(
        penalty=penalty,
        coefficients=solve_ridges(features.design(), targets, is_seen, penalty, plan.ridge_tolerance),
        target_sums=features.one_hot.transposed_times(is_seen * targets[:, None].astype(np.float32)),
        level_counts=features.one_hot.transposed_times(is_seen.astype(np.float32)),
    )


def is_new_shop(encoding: Encoding, tree_columns: Floats) -> Booleans:
    return seen_listings(encoding, tree_columns, SHOP, default=0) == 0


def seen_listings(encoding: Encoding, tree_columns: Floats, feature: str, default: float) -> Floats:
    """How many listings with the same level of a categorical feature the fit that gave each row saw."""
    if feature not in encoding.categorical_names:
        return np.full(len(tree_columns), default)
    return tree_columns[:, _layout(encoding).level_counts[encoding.categorical_names.index(feature)]]


def penalty_rows(is_test: Booleans, plan: ListingPlan) -> Integers:
    """A sample will do, since the best penalty hardly moves with the number of rows."""
    before_test = np.flatnonzero(~is_test)
    return before_test[:: 1 + len(before_test) // plan.penalty_rows]


def _best_penalty(features: Features, targets: Floats, folds: Integers, rows: Integers) -> float:
    is_validation = folds[rows] % 4 == 0
    predictions = ridge_path(features.design().rows(rows).compacted(), targets[rows], ~is_validation, PENALTIES)
    return float(PENALTIES[np.argmin(np.sum((predictions - targets[rows, None])[is_validation] ** 2, axis=0))])
