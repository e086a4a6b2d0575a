"""The dot products of chosen pairs of sparse rows."""

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, Integers, row_of_entry, slices

# So many left rows are laid out densely at a time, which keeps them in the processor's cache.
DENSE_ROWS = 48


def row_products(left: sp.csr_matrix, rows: Integers, right: sp.csr_matrix, others: Integers) -> Floats:
    """Of left[rows] with right[others], pair by pair. `rows` is sorted, and each has many pairs."""
    distinct, starts, places = np.unique(rows, return_index=True, return_inverse=True)
    starts, products = np.append(starts, len(rows)), np.zeros(len(rows), np.float32)
    # The place of each column among those that the block's rows have, from 1.
    slots = np.zeros(left.shape[1], np.int32)
    for block in slices(len(distinct), DENSE_ROWS):
        own, pairs = left[distinct[block]], slice(starts[block.start], starts[block.stop])
        slots[own.indices] = np.arange(own.nnz) + 1
        dense = np.zeros((own.shape[0], own.nnz + 1), np.float32)
        dense[row_of_entry(own), slots[own.indices]] = own.data
        theirs = right[others[pairs]]
        offsets = ((places[pairs] - block.start) * dense.shape[1]).astype(np.int32)
        cells = slots.take(theirs.indices) + np.repeat(offsets, np.diff(theirs.indptr))
        products[pairs] = sp.csr_matrix((theirs.data, cells, theirs.indptr), (len(offsets), dense.size)) @ dense.ravel()
        slots[own.indices] = 0
    return products
