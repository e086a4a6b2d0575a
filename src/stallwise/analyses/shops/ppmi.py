"""A unit vector for each shop, from the positive pointwise mutual information (PPMI) of its buyers with anchor shops.

Shared buyers are counted for a block of shops at a time and reduced at once, so their table is never held whole.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import scipy.linalg
import scipy.sparse as sp

from stallwise.numerics.arrays import (
    Floats,
    Integers,
    as_column,
    dense_rows,
    scale_rows,
    slices,
    sparse_rows,
    unit_rows,
)
from stallwise.runtime.engine import Engine
from stallwise.runtime.parallel import in_parallel, one_thread_each

DIMENSIONS, BATCH_SHOPS, BLOCK_SHOPS, BLOCK_BUYERS = 64, 16_384, 256, 65_536
# A buyer of more shops is a robot or a reseller, and would make millions of pairs.
MAX_BUYER_SHOPS = 2000


@dataclass(frozen=True)
class Projection:
    mean: Floats
    components: Floats

    def __call__(self, profiles: Floats) -> Floats:
        return unit_rows((profiles - self.mean) @ self.components) * profiles.any(axis=1, keepdims=True)


@dataclass(frozen=True)
class PpmiProfiles:
    """The batch task: each shop's PPMI with the anchors, on the principal components once those are known."""

    # Buyers by anchors, weighted.
    anchors: sp.csr_matrix
    # Each anchor's share of all pairs.
    shares: Floats
    projection: Projection | None = None

    def __call__(self, batch: pa.Table) -> pa.Table:
        with one_thread_each():
            blocks = in_parallel(lambda block: self._profiles(batch[block]), slices(len(batch), BLOCK_SHOPS))
        return pa.table({"vector": as_column(np.vstack(blocks))})

    def _profiles(self, shops: pa.Table) -> Floats:
        counts = self._shared_buyers(sparse_rows(shops["buyers"], self.anchors.shape[0]))
        is_other = shops["shop"].to_numpy()[:, None] != np.arange(len(self.shares))
        has_link = np.any((counts > 0) & is_other, axis=1, keepdims=True)
        # PMI with a small anchor is mostly noise, so each counts by the square root of its size.
        profiles = unit_rows(ppmi(counts, self.shares) * np.sqrt(self.shares)) * has_link
        return profiles if self.projection is None else self.projection(profiles)

    def _shared_buyers(self, buyers: sp.csr_matrix) -> Floats:
        """`buyers @ anchors`, as sums of the buyers' rows. SciPy's product takes longer to find which sums are zero."""
        counts = np.zeros((buyers.shape[0], len(self.shares)), np.float32)
        for part in slices(buyers.nnz, BLOCK_BUYERS):
            rows = self.anchors[buyers.indices[part]]
            starts = rows.indptr[np.clip(buyers.indptr, part.start, part.stop) - part.start]
            counts += sp.csr_matrix((rows.data, rows.indices, starts), counts.shape).toarray()
        return counts


def ppmi(shared: Floats, anchor_shares: Floats) -> Floats:
    """ln(observed / expected if shops were independent), where that is above zero."""
    expected = np.outer(shared.sum(axis=1), anchor_shares)
    return np.log(np.maximum(shared / np.maximum(expected, 1e-20), 1))


def ppmi_vectors(visits: sp.csr_matrix, anchor_count: int, component_shops: int, engine: Engine) -> Floats:
    """`visits` is buyers by shops, the anchors first. A shop that shares no buyer with another anchor gets zeros."""
    shop_counts, by_shop = visits.getnnz(1), visits.T.tocsr()
    # A buyer of many shops says little about any two of them.
    anchors = scale_rows(visits[:, :anchor_count], (shop_counts <= MAX_BUYER_SHOPS) / np.maximum(shop_counts, 1))
    sizes = anchors.T @ shop_counts.astype(float)
    task = PpmiProfiles(anchors, (sizes / max(sizes.sum(), 1e-9)).astype(np.float32))

    def run(task: PpmiProfiles, shops: Integers) -> list[Floats]:
        parts = (shops[part] for part in slices(len(shops), BATCH_SHOPS))
        batches = (pa.table({"shop": part, "buyers": as_column(by_shop[part])}) for part in parts)
        return [dense_rows(found["vector"]) for found in engine.map(task, batches)]

    largest, others = np.split(np.arange(visits.shape[1]), [component_shops])
    profiles = np.vstack(run(task, largest))
    projection = _principal_components(profiles)
    if not projection.components.size:
        return np.zeros((visits.shape[1], 1), np.float32)
    rest = run(replace(task, projection=projection), others) if len(others) else []
    return np.vstack([projection(profiles), *rest])


def _principal_components(profiles: Floats) -> Projection:
    profiles = profiles[profiles.any(axis=1)]
    mean = profiles.sum(axis=0) / max(len(profiles), 1)
    profiles -= mean
    width = profiles.shape[1]
    leading = max(width - DIMENSIONS, 0), width - 1
    variances, components = scipy.linalg.eigh(profiles.T @ profiles, subset_by_index=leading, driver="evx")
    kept = variances > 1e-5 * max(variances.max(initial=0), 1)
    # Halfway to whitening, which keeps the few largest contrasts from drowning the finer ones.
    return Projection(mean, components[:, kept] / variances[kept] ** 0.25)
