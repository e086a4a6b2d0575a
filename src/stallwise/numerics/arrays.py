"""Array types, looking ids up, and the rows of matrices."""

import copy
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]

SEED = 0


def positions(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> Integers:
    """Where each id stands in `among`, or -1."""
    return pc.index_in(ids, among).fill_null(-1).to_numpy()


def spans(starts: Integers, lengths: Integers) -> Integers:
    """The runs start, start + 1, ... of each length, one after the other."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


def row_of_entry(matrix: sp.csr_matrix) -> Integers:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def values_at(matrix: sp.csr_matrix, rows: Integers, columns: Integers) -> Floats:
    """One value for each pair of row and column."""
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) and matrix.nnz else np.zeros(len(rows), matrix.dtype)


def places_in_groups(groups: Integers) -> Integers:
    """From 0, for elements in order of their group's number."""
    sizes = np.diff(np.flatnonzero(np.diff(groups, prepend=groups[:1] - 1)), append=len(groups))
    return spans(np.zeros_like(sizes), sizes)


def group_maxima(values: Floats, groups: Integers, group_count: int) -> Floats:
    """For elements in order of their group's number. An empty group has 0."""
    starts, maxima = np.searchsorted(groups, np.arange(group_count + 1)), np.zeros(group_count, values.dtype)
    is_filled = starts[1:] > starts[:-1]
    maxima[is_filled] = np.maximum.reduceat(values, starts[:-1][is_filled])
    return maxima


def with_data(matrix: sp.csr_matrix, data: Floats) -> sp.csr_matrix:
    """The result shares its indices with the matrix: copy it before changing it in place.

    SciPy's constructor would check them again, which for one row takes longer than the arithmetic.
    """
    changed = copy.copy(matrix)
    changed.data = data
    return changed


def scale_rows(matrix: sp.csr_matrix, factors: Floats) -> sp.csr_matrix:
    return with_data(matrix, matrix.data * np.repeat(factors.astype(matrix.dtype), np.diff(matrix.indptr)))


def scale_columns(matrix: sp.csr_matrix, factors: Floats) -> sp.csr_matrix:
    return with_data(matrix, matrix.data * factors.astype(matrix.dtype, copy=False)[matrix.indices])


def squared_lengths(matrix: sp.csr_matrix, column_weights: Floats | None = None) -> Floats:
    weights = _ones(matrix.shape[1], matrix.dtype) if column_weights is None else column_weights
    return with_data(matrix, matrix.data**2) @ weights


@lru_cache(maxsize=8)
def _ones(count: int, kind: np.dtype[Any]) -> Floats:
    return np.ones(count, kind)


def unit_rows(matrix: Any) -> Any:
    """Sparse or dense. A row of zeros stays so."""
    if sp.issparse(matrix):
        return scale_rows(matrix, np.maximum(squared_lengths(matrix), 1e-20) ** -0.5)
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-10)


def as_column(matrix: Any) -> pa.Array:
    """A sparse or dense matrix as a table's column, with a list for each row."""
    if sp.issparse(matrix):
        entries = pa.StructArray.from_arrays([matrix.indices, matrix.data], ["column", "value"])
        return pa.LargeListArray.from_arrays(matrix.indptr, entries)
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def dense_rows(column: pa.ChunkedArray) -> Any:
    return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)


def sparse_rows(column: pa.ChunkedArray, width: int) -> sp.csr_matrix:
    lists = column.combine_chunks()
    columns, values = (part.to_numpy() for part in lists.flatten().flatten())
    starts = lists.offsets.to_numpy()
    return sp.csr_matrix((values, columns, starts - starts[0]), (len(lists), width), copy=True)


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
