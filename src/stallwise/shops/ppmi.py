"""A unit vector for each shop, from the positive pointwise mutual information of its buyers with anchor shops.

Shared buyers are counted for a block of shops at a time and reduced at once, so their table is never held whole.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, as_column, dense_rows, scale_rows, slices, sparse_rows, unit_rows
from stallwise.engines.batches import map_batches
from stallwise.modelling.interface import Model
from stallwise.modelling.samples import note_sample
from stallwise.parallel import in_parallel, one_thread_each

DIMENSIONS, AXIS_SHOPS, BATCH_SHOPS, BLOCK_SHOPS = 64, 10_000, 16_384, 512
# A buyer of more shops is a robot or a reseller, and would make millions of pairs.
MAX_BUYER_SHOPS = 2000


def buyer_weights(visits: sp.csr_matrix) -> Floats:
    """A buyer of many shops says little about any two of them."""
    counts = visits.getnnz(1)
    return (counts <= MAX_BUYER_SHOPS) / np.maximum(counts, 1)


def ppmi(shared: Floats, anchor_shares: Floats) -> Floats:
    """ln(observed / expected if shops were independent), where that is above zero."""
    expected = np.outer(shared.sum(axis=1), anchor_shares)
    return np.log(np.maximum(shared / np.maximum(expected, 1e-20), 1))


def shop_vectors(visits: sp.csr_matrix, anchor_count: int) -> Floats:
    """`visits` is buyers by shops, the anchors first. A shop that shares no buyer with another anchor gets zeros."""
    anchors, by_shop = scale_rows(visits[:, :anchor_count], buyer_weights(visits)), visits.T.tocsr()
    sizes = anchors.T @ visits.getnnz(1).astype(float)
    shared = {"anchors": anchors, "shares": (sizes / max(sizes.sum(), 1e-9)).astype(np.float32)}

    def mapped(reduce: Callable[[Model, Floats], Floats], more: Model, shops: Integers) -> Iterator[Floats]:
        parts = (shops[part] for part in slices(len(shops), BATCH_SHOPS))
        batches = (pa.table({"shop": part, "buyers": as_column(by_shop[part])}) for part in parts)
        return (dense_rows(found[0]) for found in map_batches(partial(_count_shared, reduce), shared | more, batches))

    shops = np.arange(by_shop.shape[0])
    note_sample("the PPMI's axes are found", AXIS_SHOPS, len(shops), "shops")
    profiles = np.vstack([*mapped(_as_they_are, {}, shops[:AXIS_SHOPS])])
    profiles = profiles[profiles.any(axis=1)]
    mean = profiles.sum(axis=0) / max(len(profiles), 1)
    profiles -= mean
    variances, axes = np.linalg.eigh(profiles.T @ profiles)
    kept = np.flatnonzero(variances > 1e-5 * max(variances.max(initial=0), 1))[-DIMENSIONS:]
    if not len(kept):
        return np.zeros((len(shops), 1), np.float32)
    # Halfway to whitening, which keeps the few largest contrasts from drowning the finer ones.
    projection = {"mean": mean, "axes": axes[:, kept] / variances[kept] ** 0.25}
    return np.vstack([*mapped(_projected, projection, shops)])


def _count_shared(reduce: Callable[[Model, Floats], Floats], shared: Model) -> Callable[[pa.Table], pa.Table]:
    anchors, shares = shared["anchors"], shared["shares"]

    def of_block(block: pa.Table) -> Floats:
        counts = (sparse_rows(block["buyers"], anchors.shape[0]) @ anchors).toarray()
        has_link = np.any((counts > 0) & (block["shop"].to_numpy()[:, None] != np.arange(len(shares))), axis=1)
        # PMI with a small anchor is mostly noise, so each counts by the square root of its size.
        return reduce(shared, unit_rows(ppmi(counts, shares) * np.sqrt(shares)) * has_link[:, None])

    def of_batch(batch: pa.Table) -> pa.Table:
        with one_thread_each():
            blocks = in_parallel(lambda block: of_block(batch[block]), slices(len(batch), BLOCK_SHOPS))
        return pa.table({"vector": as_column(np.vstack(blocks))})

    return of_batch


def _as_they_are(_: Model, profiles: Floats) -> Floats:
    return profiles


def _projected(shared: Model, profiles: Floats) -> Floats:
    return unit_rows((profiles - shared["mean"]) @ shared["axes"]) * profiles.any(axis=1, keepdims=True)
