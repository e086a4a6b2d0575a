"""A unit vector for each shop, from the singular vectors of who bought from it."""

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, scale_columns, scale_rows, slices, squared_lengths, unit_rows
from stallwise.numerics.factored import Block, Factored, truncated_svd

DIMENSIONS, PASSES, BLOCK_BUYERS = 96, 8, 700_000


def latent_vectors(visits: sp.csr_matrix) -> Floats:
    """`visits` is buyers by shops. A shop that shares no buyer gets zeros. Buyers are weighted by IDF."""
    shop_counts = visits.getnnz(1)
    weights = np.log(visits.shape[1] / np.maximum(shop_counts, 1) + 0.01) * (shop_counts > 1)
    profiles = scale_rows(visits, weights)
    profiles = scale_columns(profiles, np.maximum(squared_lengths(profiles.T), 1e-20) ** -0.5)
    # Blocks of buyers go to the cores, and only one block's factors are held on each.
    parts = slices(visits.shape[0], min(BLOCK_BUYERS, visits.shape[0] // 2 + 1))
    vectors, singular_values = truncated_svd(
        Factored([Block(profiles[part].T) for part in parts]), DIMENSIONS + 1, PASSES
    )
    if len(singular_values) <= DIMENSIONS:
        return unit_rows(vectors * singular_values).astype(np.float32)
    # The first direction says only how large a shop is. The last ones fade out, as they are mostly noise.
    scales = np.sqrt(np.maximum(singular_values**2 - singular_values[-1] ** 2, 0) / singular_values)
    return unit_rows((vectors * scales)[:, 1:]).astype(np.float32)
