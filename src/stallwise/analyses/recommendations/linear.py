"""Links between listings: how much having one speaks for liking another."""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack

from stallwise.numerics.arrays import Floats, scale_rows
from stallwise.numerics.top_k import row_blocks, sparse_top_k, strongest
from stallwise.runtime.parallel import in_parallel

# Kept for each listing. Twice as many raise NDCG by under 0.3% on real data, and slow the lists.
LINKS, TAIL_LINKS = 200, 40
PENALTY = 150.0


def linear_links(interactions: sp.csr_matrix, penalty: float = PENALTY) -> sp.csr_matrix:
    """The linear autoencoder that may not copy its input (EASE, Steck 2019), from one matrix inverse."""
    size, by_listing, weighted = interactions.shape[1], interactions.T.tocsr(), _weighted(interactions)
    gram = np.zeros((size, size), np.float32)
    in_parallel(lambda rows: (by_listing[rows] @ weighted).toarray(out=gram[rows]), row_blocks(size, size))
    gram[np.diag_indices(size)] += _penalties(gram.diagonal(), penalty)
    # In place, and only the lower triangle.
    inverse = lapack.spotri(lapack.spotrf(gram.T, clean=False, overwrite_a=True)[0], overwrite_c=True)[0].T
    scales = -1 / inverse.diagonal()

    def rows_of(rows: slice) -> Floats:
        square = np.tril(inverse[rows, rows])
        return np.hstack([inverse[rows, : rows.start], square + square.T, inverse[rows.stop :, rows].T]) * scales

    return strongest(rows_of, size, LINKS)


def tail_links(interactions: sp.csr_matrix, is_head: np.ndarray) -> sp.csr_matrix:
    """For pairs outside the head: a univariate ridge coefficient, halved, since it ignores the other listings."""
    by_listing, weighted = interactions.T.tocsr(), _weighted(interactions)
    to_tail = weighted.multiply(~is_head).tocsr().astype(np.float32)
    to_tail.eliminate_zeros()
    counts = np.asarray(weighted.sum(axis=0)).ravel()
    columns, values = np.zeros((len(counts), TAIL_LINKS), np.int64), np.zeros((len(counts), TAIL_LINKS), np.float32)

    def link(job: tuple[np.ndarray, sp.csr_matrix]) -> None:
        columns[job[0]], values[job[0]] = sparse_top_k(by_listing[job[0]], job[1], TAIL_LINKS)

    sides = (np.flatnonzero(is_head), to_tail), (np.flatnonzero(~is_head), weighted)
    in_parallel(link, [(part, targets) for rows, targets in sides for part in np.array_split(rows, 8)])
    values = np.where(columns == np.arange(len(counts))[:, None], 0, np.maximum(values, 0))
    values /= 2 * (counts + _penalties(counts, PENALTY))[:, None]
    links = sp.csr_matrix(
        (values.ravel(), columns.ravel(), np.arange(len(counts) + 1) * TAIL_LINKS), (len(counts),) * 2
    )
    links.eliminate_zeros()
    return links


def _weighted(interactions: sp.csr_matrix) -> sp.csr_matrix:
    """A user with a long history says a little less about each pair in it."""
    activity = np.maximum(interactions.getnnz(1), 1)
    return scale_rows(interactions, (activity / activity.mean()) ** -0.25)


def _penalties(counts: Floats, penalty: float) -> Floats:
    return penalty * (counts / counts.mean() + 1e-6) ** 0.25
