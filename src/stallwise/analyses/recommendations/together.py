"""Listings that are bought in one order more often than chance would have it."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, row_of_entry, scale_columns, scale_rows, slices
from stallwise.runtime.parallel import in_parallel

MIN_SHARED_ORDERS, MIN_LIFT = 2, 1.0
BLOCK_LISTINGS = 1024


def shared_orders(orders: pa.ChunkedArray, is_offered: Booleans) -> tuple[sp.csr_matrix, sp.csr_matrix]:
    """Listings by listings: the cosine between their orders, and how many they share. Each order is a list."""
    lists = orders.combine_chunks()
    listings = lists.flatten().to_numpy()
    parts = np.ones(len(listings), np.float32), listings, lists.offsets.to_numpy()
    by_order = sp.csr_matrix(parts, (len(lists), len(is_offered)))
    by_listing, totals = by_order.T.tocsr(), by_order.getnnz(0).astype(float)

    def of_block(rows: slice) -> sp.csr_matrix:
        counts = by_listing[rows] @ by_order
        chance = totals[rows][row_of_entry(counts)] * totals[counts.indices] / max(len(lists), 1)
        counts.data *= (counts.data >= np.maximum(MIN_SHARED_ORDERS, MIN_LIFT * chance)) & is_offered[counts.indices]
        counts.eliminate_zeros()
        return counts

    counts = sp.vstack(in_parallel(of_block, slices(len(is_offered), BLOCK_LISTINGS)), "csr")
    counts.sort_indices()
    scales = np.maximum(totals, 1) ** -0.5
    return scale_rows(scale_columns(counts, scales), scales), counts
