"""Wide sparse matrices made of blocks side by side, where a block may be a product that is never multiplied out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, Integers, scale_rows, slices, squared_lengths
from stallwise.runtime.parallel import in_parallel

# Below this many entries, threads cost more than they save.
THREADED_ENTRIES = 100_000


@dataclass(frozen=True)
class Block:
    """`left @ right`, or `left` alone. For products with it alone, `right` may be dense."""

    left: sp.csr_matrix
    right: sp.csr_matrix | None = None

    @property
    def width(self) -> int:
        return (self.left if self.right is None else self.right).shape[1]

    def times(self, weights: Floats) -> Floats:
        return self.left @ (weights if self.right is None else self.right @ weights)

    def transposed_times(self, values: Floats) -> Floats:
        sums = self.left.T @ values
        return sums if self.right is None else self.right.T @ sums

    def scaled(self, factor: float) -> "Block":
        return Block(scale_rows(self.left, np.full(self.left.shape[0], factor)), self.right)

    def rows(self, chosen: Integers) -> "Block":
        return Block(self.left[chosen], self.right)

    def compacted(self) -> "Block":
        """Without the columns that no row has."""
        used = np.flatnonzero(self.left.getnnz(axis=0))
        right = None if self.right is None else Block(self.right[used]).compacted().left
        return Block(self.left[:, used], right)

    def multiplied_out(self) -> sp.csr_matrix:
        return self.left if self.right is None else self.left @ self.right


class Factored:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = list(blocks)
        ends = np.cumsum([0, *(block.width for block in blocks)])
        self.columns = [slice(start, end) for start, end in pairwise(ends)]
        self.shape = blocks[0].left.shape[0], int(ends[-1])
        self._map = in_parallel if sum(block.left.nnz for block in blocks) > THREADED_ENTRIES else map

    def by_block(self, weights: Floats) -> list[Floats]:
        return list(self._map(lambda at: self.blocks[at].times(weights[self.columns[at]]), range(len(self.blocks))))

    def times(self, weights: Floats) -> Floats:
        return reduce(np.add, self.by_block(weights))

    def transposed_times(self, values: Floats) -> Floats:
        return np.concatenate(list(self._map(lambda block: block.transposed_times(values), self.blocks)))

    def gram_times(self, values: Floats) -> Floats:
        """times(transposed_times(values)), without holding what lies between for more than two blocks."""
        total = np.zeros_like(values)
        for pair in slices(len(self.blocks), 2):
            for product in self._map(lambda block: block.times(block.transposed_times(values)), self.blocks[pair]):
                total += product
        return total

    def rows(self, chosen: Integers) -> "Factored":
        return Factored([block.rows(chosen) for block in self.blocks])

    def compacted(self) -> "Factored":
        return Factored([block.compacted() for block in self.blocks])

    def column_squares(self) -> Floats:
        """Each column's sum of squares; for a product, as if no two of a row's terms overlapped."""
        sums = []
        for block in self.blocks:
            squares = squared_lengths(block.left.T)
            sums.append(squares if block.right is None else squared_lengths(block.right.T, squares))
        return np.concatenate(sums)


def truncated_svd(matrix: Factored, count: int, passes: int) -> tuple[Floats, Floats]:
    """The left singular vectors and the singular values, largest first, by randomised subspace iteration."""
    count = min(count, *matrix.shape)
    basis = np.random.default_rng(SEED).standard_normal((matrix.shape[0], count), np.float32)
    for _ in range(passes):
        # Orthonormalised through its small Gram matrix, which is far cheaper than QR and as good in double precision.
        product = matrix.gram_times(basis)
        squares, eigenvectors = np.linalg.eigh(_gram(product))
        kept = np.flatnonzero(squares > squares.max(initial=0) * 1e-10)[::-1]
        basis = product @ (eigenvectors[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
    return basis, squares[kept] ** 0.25


def _gram(tall: Floats) -> Floats:
    blocks = (tall[start : start + 2**15].astype(float) for start in range(0, len(tall), 2**15))
    return sum(block.T @ block for block in blocks)
