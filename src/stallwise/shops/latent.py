"""A unit vector for each shop, from the singular vectors of who bought from it."""

import numpy as np
import scipy.sparse as sp

from stallwise.arrays import Floats, scale_columns, unit_rows
from stallwise.factored import Block, Factored, principal_rows

DIMENSIONS = 96


def latent_vectors(by_shop: sp.csr_matrix) -> Floats:
    """A shop that shares no buyer gets zeros. A buyer of many shops counts for less."""
    shop_counts = by_shop.getnnz(0)
    weights = np.log(by_shop.shape[0] / np.maximum(shop_counts, 1) + 0.01) * (shop_counts > 1)
    profiles = unit_rows(scale_columns(by_shop.astype(np.float32), weights))
    # Two halves of the buyers go to two cores.
    middle = profiles.shape[1] // 2
    vectors, sizes = principal_rows(
        Factored([Block(profiles[:, :middle]), Block(profiles[:, middle:])]), DIMENSIONS + 1, 4
    )
    if len(sizes) <= DIMENSIONS:
        return unit_rows(vectors * sizes).astype(np.float32)
    # The first direction says only how large a shop is. The last ones fade out, as they are mostly noise.
    scales = np.sqrt(np.maximum(sizes**2 - sizes[-1] ** 2, 0) / sizes)
    return unit_rows((vectors * scales)[:, 1:]).astype(np.float32)
