"""A unit vector for each shop, from the positive pointwise mutual information of its buyers with anchor shops."""

import numpy as np
import scipy.sparse as sp

from stallwise.arrays import Floats, unit_rows
from stallwise.top_k import row_blocks

DIMENSIONS = 64


def ppmi(shared: sp.csr_matrix) -> sp.csr_matrix:
    """ln(observed / expected if shops were independent), where that is above zero."""
    cells = shared.tocoo()
    row_totals, column_totals = (np.asarray(shared.sum(axis)).ravel() for axis in (1, 0))
    expected = row_totals[cells.row] * column_totals[cells.col] / cells.data.sum()
    return sp.csr_matrix((np.log(np.maximum(cells.data / expected, 1)), (cells.row, cells.col)), shared.shape)


def shop_vectors(shared: sp.csr_matrix) -> Floats:
    """A shop that shares no buyer with an anchor other than itself gets zeros."""
    links = shared.getnnz(1)
    links[: shared.shape[1]] -= shared.diagonal() > 0
    shared = sp.diags((links > 0).astype(float)) @ shared
    # PMI with a small anchor is mostly noise, so each counts by the square root of its size.
    profiles = unit_rows(ppmi(shared) @ sp.diags(np.sqrt(np.asarray(shared.sum(0)).ravel())).tocsr())
    has_profile = np.asarray(abs(profiles).sum(1)).ravel() > 0
    mean = np.asarray(profiles.sum(0)).ravel() / max(has_profile.sum(), 1)
    # The profiles are too full for a sparse product to pay.
    blocks = (profiles[rows].toarray() for rows in row_blocks(*profiles.shape))
    variances, axes = np.linalg.eigh(
        sum(block.T @ block for block in blocks) - has_profile.sum() * np.outer(mean, mean)
    )
    kept = np.flatnonzero(variances > 1e-9)[-DIMENSIONS:]
    if not len(kept):
        return np.zeros((shared.shape[0], 1), np.float32)
    # Halfway to whitening, which keeps the few largest contrasts from drowning the finer ones.
    projection = axes[:, kept] / variances[kept] ** 0.25
    vectors = (profiles @ projection - mean @ projection) * has_profile[:, None]
    return unit_rows(vectors).astype(np.float32)
