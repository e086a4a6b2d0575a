"""Who bought from which of the shops that are compared."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.runs.analysis import Split
from stallwise.runtime.database import Relation
from stallwise.runtime.memory import MemoryBudget


@dataclass(frozen=True)
class Buyers:
    shops: pa.Table
    # Buyers by shops, of ones.
    visits: sp.csr_matrix
    splits: pa.Array

    @property
    def anchor_count(self) -> int:
        """The anchors have the lowest numbers, and the largest of the other shops come next."""
        return int(self.shops["is_anchor"].to_numpy().sum())

    def only(self, *splits: Split) -> Self:
        is_kept = np.isin(self.splits.to_numpy(False), splits) & (self.visits.getnnz(1) > 0)
        return replace(self, visits=self.visits[is_kept], splits=self.splits.filter(is_kept))

    def sample(self, shop_count: int, buyer_count: int) -> Self:
        """The shops with the lowest numbers. Of too many buyers, some of those who link two of these shops."""
        visits, rows = self.visits[:, :shop_count], np.arange(len(self.splits))
        if len(rows) > buyer_count:
            rows = np.flatnonzero(visits.getnnz(1) > 1)
            rows = rows[:: 1 + len(rows) // buyer_count]
        return replace(self, shops=self.shops[:shop_count], visits=visits[rows], splits=self.splits.take(rows))


def read_buyers(shops: Relation, visits: Relation, buyers: Relation, memory: MemoryBudget) -> Buyers:
    memory.require("Comparing shops", visits, "50", 4000 * len(shops))
    compared, splits = shops.order("shop_number").to_arrow_table(), buyers.order("buyer_number").select("split")
    places = tuple(visits.select("buyer_number, shop_number").fetchnumpy().values())
    matrix = sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (len(buyers), len(compared)))
    return Buyers(compared, matrix, splits.to_arrow_table()["split"].combine_chunks())
