"""The linear autoencoder that may not copy its input (EASE, Steck 2019), solved a neighborhood at a time."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.graph import Graph, Neighborhood
from stallwise.numerics.arrays import Floats, scale_columns, slices
from stallwise.numerics.inverse import invert_in_place
from stallwise.numerics.top_k import largest_in_rows, row_blocks, square_matrix
from stallwise.runtime.parallel import in_parallel, one_thread_each

# A listing's penalty grows with this power of its popularity.
PENALTY_POWER = 0.5
BLOCK_LISTINGS = 128


@dataclass(frozen=True)
class Tuning:
    # In units of the mean degree.
    penalty: float = 6.0
    # The power of its popularity by which a listing's score is divided.
    discount: float = 0.0

    def discounts(self, graph: Graph) -> Floats:
        return (graph.degrees / graph.degrees.mean() + 1e-6) ** -self.discount


def gram_matrix(graph: Graph, neighborhood: Neighborhood) -> Floats:
    from sklearn.utils.sparsefuncs import sparse_matmul_to_dense

    own, size = graph.by_listing[neighborhood.listings], len(neighborhood.listings)
    by_user, gram = own.T.tocsr(), np.zeros((size, size), np.float32)
    in_parallel(lambda rows: sparse_matmul_to_dense(own[rows], by_user, gram[rows]), row_blocks(size, 2 * size))
    return gram


def precision_matrix(gram: Floats, graph: Graph, neighborhood: Neighborhood, penalty: float) -> tuple[Floats, Floats]:
    """The core's rows of the penalised inverse, with zeros on the diagonal, and the whole diagonal. Overwrites `gram`.

    Minus an entry over its column's diagonal is the row's weight in the column's ridge regression on all the others.
    """
    mean_degree, core = graph.degrees.mean(), neighborhood.core_size
    relative_degrees = graph.degrees[neighborhood.listings] / mean_degree + 1e-6
    gram[np.diag_indices(len(gram))] += penalty * mean_degree * relative_degrees**PENALTY_POWER
    invert_in_place(gram)
    diagonal = gram.diagonal().copy()
    np.fill_diagonal(gram, 0)
    return gram[:core], diagonal


def linear_links(graph: Graph, neighborhoods: list[Neighborhood], tuning: Tuning, link_count: int) -> sp.csr_matrix:
    """A pair's weight is the mean of those that it has in the neighborhoods of its two listings."""
    size, link_count = len(graph.degrees), min(link_count, len(neighborhoods[0].listings))
    others = np.zeros((size, link_count), np.int32)
    outward, inward = np.zeros((2, size, link_count), np.float32)

    def solve(neighborhood: Neighborhood) -> None:
        listings, core = neighborhood.listings, neighborhood.listings[: neighborhood.core_size]
        rows, diagonal = precision_matrix(gram_matrix(graph, neighborhood), graph, neighborhood, tuning.penalty)

        def keep_strongest(block: slice) -> None:
            # By partial correlation, which is fair to rare listings.
            kept = np.argpartition(np.abs(rows[block]) / np.sqrt(diagonal), -link_count, axis=1)[:, -link_count:]
            kept.sort(axis=1)
            values, own = -np.take_along_axis(rows[block], kept, axis=1), core[block]
            others[own], outward[own], inward[own] = (
                listings[kept],
                values / diagonal[kept],
                values / diagonal[block, None],
            )

        in_parallel(keep_strongest, slices(len(core), BLOCK_LISTINGS))

    with one_thread_each() if len(neighborhoods) > 1 else nullcontext():
        in_parallel(solve, neighborhoods)

    both_ways = square_matrix(others, outward) + square_matrix(others, inward).T
    links = scale_columns(both_ways.tocsr() / 2, tuning.discounts(graph))
    return links.multiply(largest_in_rows(abs(links), int(1.5 * link_count)) > 0).tocsr()
