"""The best few of many scores, a block of rows at a time, so that no all-pairs matrix is ever held."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, Floats, Integers, places_in_groups, slices
from stallwise.runtime.parallel import in_parallel, openmp_threads

LIST_LENGTH = 10
BLOCK_SCORES = 2**22
THREADED_ROWS = 256
_GROUP = 16


def row_blocks(row_count: int, column_count: int) -> list[slice]:
    return slices(row_count, max(64, BLOCK_SCORES // max(column_count, 1)))


def top_k(scores: Floats, k: int = LIST_LENGTH) -> tuple[Integers, Floats]:
    """Each row's best columns and their scores, best first. A score of -inf marks a place that is not to be filled."""
    count, width = scores.shape
    k, groups = min(k, width), width // _GROUP
    if groups > 20 * k:
        # Tournament selection: the best k lie in the k groups with the best maxima, which are cheap to find.
        maxima = scores[:, : groups * _GROUP].reshape(count, _GROUP, groups).max(axis=1)
        members = np.argpartition(maxima, -k, axis=1)[:, -k:, None] + groups * np.arange(_GROUP)
        among = np.hstack([members.reshape(count, -1), np.tile(np.arange(groups * _GROUP, width), (count, 1))])
        chosen = np.argpartition(np.take_along_axis(scores, among, axis=1), -k, axis=1)[:, -k:]
        columns = np.take_along_axis(among, chosen, axis=1)
    else:
        columns = np.argpartition(scores, -k, axis=1)[:, width - k :]
    columns = np.sort(columns, axis=1)
    best = np.take_along_axis(scores, columns, axis=1)
    order = np.argsort(-best, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(best, order, axis=1)


def group_top_k(scores: Floats, groups: Integers, k: int) -> Integers:
    """The positions of each group's best scores, best first, for short groups that come in order of their number."""
    places = places_in_groups(groups)
    rows = np.cumsum(places == 0) - 1
    padded = np.full((rows.max(initial=0) + 1, places.max(initial=0) + 1), -np.inf, scores.dtype)
    padded[rows, places] = scores
    columns, best = top_k(padded, k)
    return (np.searchsorted(rows, np.arange(len(padded)))[:, None] + columns)[np.isfinite(best)]


def largest_in_rows(matrix: sp.csr_matrix, k: int) -> sp.csr_matrix:
    """With only the k largest entries of each row that are above zero."""
    from sparse_dot_topn import sp_matmul_topn

    if matrix.getnnz(1).max(initial=0) <= k and np.all(matrix.data > 0):
        return matrix.sorted_indices()
    largest = sp_matmul_topn(sp.eye(matrix.shape[0], format="csr", dtype=matrix.dtype), matrix, k, threshold=0)
    largest.prune()
    largest.sort_indices()
    return largest


def square_matrix(columns: Integers, values: Floats) -> sp.csr_matrix:
    """From each row's columns and values, as top_k gives them. It may share their memory."""
    size, k = columns.shape
    return sp.csr_matrix((values.ravel(), columns.ravel(), np.arange(size + 1) * k), (size, size))


def strongest(rows_of: Callable[[slice], Floats], size: int, k: int) -> sp.csr_matrix:
    """A square matrix, given by blocks of rows, with only the k entries of each that are largest either way."""
    k = min(k, size)

    def pruned(rows: slice) -> tuple[Integers, Floats]:
        block = rows_of(rows)
        np.fill_diagonal(block[:, rows], 0)
        columns = np.sort(top_k(np.abs(block), k)[0], axis=1)
        return columns, np.take_along_axis(block, columns, axis=1)

    matrix = square_matrix(*map(np.vstack, zip(*in_parallel(pruned, row_blocks(size, size)), strict=True)))
    matrix.eliminate_zeros()
    return matrix


def sparse_top_k(left: sp.csr_matrix, right: sp.csr_matrix, k: int) -> tuple[Integers, Floats]:
    """As top_k, for the entries of `left @ right` that are above zero."""
    from sparse_dot_topn import sp_matmul_topn

    columns, scores = np.zeros((left.shape[0], k), np.int64), np.full((left.shape[0], k), -np.inf, np.float32)
    if np.sum(right.indptr[left.indices + 1] - right.indptr[left.indices], dtype=np.int64) < right.nnz / 4:
        # The library copies all the indices that it is given, so it gets only the rows that it needs.
        right = right[left.indices]
        left = sp.csr_matrix((left.data, np.arange(left.nnz), left.indptr), (left.shape[0], left.nnz))
    if left.nnz and right.nnz:
        # The library holds the interpreter, so other threads would only wait for it. Its own take their place.
        threads = openmp_threads() if left.shape[0] >= THREADED_ROWS else 1
        found = sp_matmul_topn(left, right, k, threshold=0, sort=True, n_threads=threads)
        is_filled = np.arange(k) < np.diff(found.indptr)[:, None]
        columns[is_filled], scores[is_filled] = found.indices[: found.nnz], found.data[: found.nnz]
    return columns, scores


def ndcg(is_hit: Booleans, wanted_counts: Integers) -> Floats:
    """Of each row of `is_hit`, whose columns are the ranks."""
    discounts = 1 / np.log2(np.arange(is_hit.shape[1]) + 2)
    return is_hit @ discounts / discounts.cumsum()[np.minimum(wanted_counts, len(discounts)) - 1]
