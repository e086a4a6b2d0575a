"""Who bought from which of the shops that are compared."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.runs.analysis import Split
from stallwise.runs.context import Context
from stallwise.runs.sampling import HashSample, bucket_of
from stallwise.runtime.database import Relation

# The memory that a fit takes for each pair of buyer and shop, and for each shop.
VISIT_BYTES, SHOP_BYTES = 50, 4000
# Of each shop, if it has them.
MIN_SAMPLED_BUYERS = 5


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


def read_buyers(shops: Relation, visits: Relation, buyers: Relation, context: Context) -> Buyers:
    shop_bytes = SHOP_BYTES * len(shops)
    if context.memory.affordable_share("Comparing shops", visits, str(VISIT_BYTES), shop_bytes) < 1:
        visits = _of_sampled_buyers(visits, buyers, shop_bytes, context)
    compared, splits = shops.order("shop_number").to_arrow_table(), buyers.order("buyer_number").select("split")
    places = tuple(visits.select("buyer_number, shop_number").fetchnumpy().values())
    matrix = sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (len(buyers), len(compared)))
    return Buyers(compared, matrix, splits.to_arrow_table()["split"].combine_chunks())


def _of_sampled_buyers(visits: Relation, buyers: Relation, shop_bytes: int, context: Context) -> Relation:
    """All the visits of a sample of the buyers. It has the first few of every shop, so that small shops stay placed."""
    keyed = visits.join(buyers.select("buyer_number, user_key").set_alias("keyed"), "buyer_number")
    firsts = f"min(({bucket_of('user_key')})::bigint << 32 | buyer_number, {MIN_SAMPLED_BUYERS}) as firsts"
    lists = keyed.aggregate(firsts, "shop_number")
    needed = lists.select("(unnest(firsts) & 4294967295)::integer as buyer_number").set_alias("needed")
    of_needed, of_others = (keyed.join(needed, "buyer_number", how) for how in ("semi", "anti"))
    more_bytes = shop_bytes + VISIT_BYTES * len(of_needed)
    sample = HashSample(context.memory.affordable_share("Comparing shops", of_others, str(VISIT_BYTES), more_bytes))
    sampled = of_needed.union(of_others.filter(sample.holds("user_key")))
    context.notes.memory_sample(len(sampled), len(visits), "pairs of buyer and shop")
    return sampled
