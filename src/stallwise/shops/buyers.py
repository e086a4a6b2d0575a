"""Who bought from which shop, and the shared buyers that SQL counted, for the shops that are compared."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.modelling.interface import Split
from stallwise.modelling.table_rows import TableRows
from stallwise.warehouse import Relation


@dataclass(frozen=True)
class Buyers:
    shops: pa.Table
    visits: TableRows
    shared: TableRows

    def only(self, *splits: Split) -> Self:
        return replace(self, visits=self.visits.only(*splits), shared=self.shared.only(*splits))

    def first_shops(self, count: int) -> Self:
        """The shops with the lowest numbers, which are the anchors and then the largest."""
        visits, shared = (
            TableRows(rows.table.filter(pc.field("shop_number") < count)) for rows in (self.visits, self.shared)
        )
        return replace(self, shops=self.shops[:count], visits=visits, shared=shared)

    def by_shop(self) -> sp.csr_matrix:
        """Shops by buyers, with a column for each buyer present."""
        buyers = np.flatnonzero(is_present := np.bincount(self.visits["buyer_number"]) > 0)
        column = (np.cumsum(is_present) - 1)[self.visits["buyer_number"]]
        places = self.visits["shop_number"], column
        return sp.csr_matrix((np.ones(len(column)), places), (len(self.shops), len(buyers)))

    def shared_with_anchors(self) -> sp.csr_matrix:
        """Shops by anchor shops. The anchors have the lowest numbers."""
        places = self.shared["shop_number"], self.shared["anchor_number"]
        shape = len(self.shops), int(self.shops["is_anchor"].to_numpy().sum())
        return sp.csr_matrix((self.shared["shared_weight"], places), shape)


def read_buyers(shops: Relation, visits: Relation, shared: Relation) -> Buyers:
    return Buyers(
        shops.order("shop_number").to_arrow_table(),
        TableRows(visits.to_arrow_table()),
        TableRows(shared.order("shop_number, anchor_number, split").to_arrow_table()),
    )
