"""The best few of many scores, a block of rows at a time, so that no all-pairs matrix is ever held."""

from collections.abc import Iterator

import numpy as np

from stallwise.arrays import Floats, Integers

LIST_LENGTH = 10
BLOCK_SCORES = 2**23


def row_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    size = max(1, BLOCK_SCORES // max(column_count, 1))
    return (slice(start, min(start + size, row_count)) for start in range(0, row_count, size))


def top_k(scores: Floats, k: int = LIST_LENGTH) -> tuple[Integers, Floats]:
    """Each row's best columns and their scores, best first. A score of -inf marks a place that is not to be filled."""
    k = min(k, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -k, axis=1)[:, -k:], axis=1)
    best = np.take_along_axis(scores, columns, axis=1)
    order = np.argsort(-best, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(best, order, axis=1)


def nearest(vectors: Floats, k: int = LIST_LENGTH) -> tuple[Integers, Floats]:
    """The other rows with the largest dot product, for each of two or more rows."""
    found = []
    for rows in row_blocks(len(vectors), len(vectors)):
        scores = vectors[rows] @ vectors.T
        np.fill_diagonal(scores[:, rows], -np.inf)
        found.append(top_k(scores, min(k, len(vectors) - 1)))
    return np.vstack([columns for columns, _ in found]), np.vstack([best for _, best in found])
