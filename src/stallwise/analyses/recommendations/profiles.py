"""A block of users' histories as the sources read them: matrices of users by listings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.histories import Action, Histories
from stallwise.numerics.arrays import Booleans, Floats, Integers, row_of_entry, scale_rows, values_at

# What was done this many visits ago counts half toward a user's taste.
TASTE_VISITS = 20
# Toward what they want now, each earlier visit counts by this factor less.
RECENT_VISITS, RECENT_DECAY = 5, 0.5
REGRETTED_WEIGHT = 0.1


@dataclass(frozen=True)
class Profiles:
    histories: Histories
    catalog: Catalog
    # For each user, the days since their last visit.
    absences: Floats

    def __len__(self) -> int:
        return self.histories.user_count

    def matrix(self, values: np.ndarray) -> sp.csr_matrix:
        return self.histories.matrix(values, len(self.catalog.products))

    @cached_property
    def rating_lifts(self) -> Floats:
        return np.nan_to_num(self.histories.rating_share - np.float32(self.catalog.mean_rating))

    @cached_property
    def taste(self) -> sp.csr_matrix:
        """How much each of a user's listings speaks for others like it. Repeats add less and less."""
        rows = self.histories
        taste = self.matrix(rows.weight * (1 + self.rating_lifts) / (1 + rows.visits_ago / TASTE_VISITS))
        taste.data = np.minimum(taste.data, np.sqrt(taste.data))
        return taste

    @cached_property
    def recent(self) -> sp.csr_matrix:
        rows = self.histories
        decays = np.where(rows.visits_ago < RECENT_VISITS, RECENT_DECAY ** np.minimum(rows.visits_ago, 30), 0)
        return self.matrix(
            rows.weight * decays / np.sqrt(np.maximum(np.bincount(rows.visit, rows.weight > 0), 1)[rows.visit])
        )

    @cached_property
    def needs(self) -> Floats:
        """For each row. A purchase that disappointed still shows what kind of thing its buyer was after."""
        rows = self.histories
        return np.maximum(rows.weight, (rows.action == Action.BOUGHT) * np.float32(REGRETTED_WEIGHT))

    @cached_property
    def terms(self) -> sp.csr_matrix:
        """Users by terms: the mean of their listings' terms, leaning to the recent ones."""
        regretted = self.matrix(self.needs - self.histories.weight)
        terms = _shares(_shares(self.taste + regretted) + _shares(self.recent)) @ self.catalog.content.terms
        terms.sort_indices()
        return terms

    @cached_property
    def owned(self) -> sp.csr_matrix:
        """With what they returned or rated low."""
        return self.matrix(self.histories.is_choice)

    @cached_property
    def repeatable(self) -> sp.csr_matrix:
        """How often they bought each listing that they may be offered again."""
        return self.matrix(self.histories.is_kept_purchase & self.catalog.has_repeats)

    @cached_property
    def viewed(self) -> sp.csr_matrix:
        rows = self.histories
        return self.matrix(rows.weight * (rows.action == Action.VIEWED) * ~rows.is_choice / (1 + rows.visits_ago))

    def may_have(self, users: Integers, listings: Integers) -> Booleans:
        """Not what is off sale, and no edition of what they have had, but the very one that they may buy again."""
        products = self.catalog.products
        is_new = values_at(self._owned_products, users, products[listings]) == 0
        return self.catalog.is_offered[listings] & (is_new | (values_at(self.repeatable, users, listings) > 0))

    @cached_property
    def _owned_products(self) -> sp.csr_matrix:
        owned = self.owned
        products = sp.csr_matrix(
            (owned.data, self.catalog.products[owned.indices], owned.indptr), owned.shape, copy=True
        )
        products.sum_duplicates()
        return products


def _shares(matrix: sp.csr_matrix) -> sp.csr_matrix:
    """With rows that sum to one."""
    return scale_rows(matrix, 1 / np.maximum(np.bincount(row_of_entry(matrix), matrix.data, matrix.shape[0]), 1e-9))
