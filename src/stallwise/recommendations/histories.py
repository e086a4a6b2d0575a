"""What each user has and likes, as sparse matrices of users by listings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.modelling.table_rows import TableRows
from stallwise.warehouse import Relation


@dataclass(frozen=True)
class Histories(TableRows):
    """Rows of int_interactions. `listings` is int_recommendable_listings, in the order of its numbers."""

    listings: pa.Table
    user_count: int

    @cached_property
    def had(self) -> sp.csr_matrix:
        return self._matrix(np.ones(len(self), bool))

    @cached_property
    def liked(self) -> sp.csr_matrix:
        return self._matrix(self["is_liked"])

    def _matrix(self, chosen: np.ndarray) -> sp.csr_matrix:
        places = self["user_number"][chosen], self["listing_number"][chosen]
        return sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (self.user_count, len(self.listings)))


def read_histories(interactions: Relation, listings: Relation, users: Relation) -> Histories:
    rows = interactions.select("user_number, listing_number, is_liked, split").order("user_number, listing_number")
    [(user_count,)] = users.aggregate("count(*)").fetchall()
    return Histories(rows.to_arrow_table(), listings.order("listing_number").to_arrow_table(), user_count)
