"""Links by counting: to the listings that a listing's users like too, and to those that they like next."""

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.graph import Graph
from stallwise.analyses.recommendations.histories import Histories
from stallwise.numerics.arrays import Floats, scale_columns, scale_rows, slices
from stallwise.numerics.top_k import sparse_top_k, square_matrix
from stallwise.runtime.parallel import in_parallel

# The next visit counts fully, and each later one by this factor less.
VISITS, DECAY = 4, 0.6
LINKS = 100
# Added to each listing's count, so that one user's path is not yet a rule.
PRIOR_COUNT = 5


def next_links(histories: Histories, listing_count: int) -> sp.csr_matrix:
    """Counts of transitions, over the geometric mean of the two listings' counts."""
    visit_count = int(histories.visit.max(initial=-1)) + 1
    # A large basket says less about each pair.
    shares = np.bincount(histories.visit)[histories.visit].astype(np.float32) ** -0.5
    places, shape = (histories.visit, histories.listing), (visit_count, listing_count)
    visits = sp.csr_matrix((histories.weight * shares, places), shape)

    later_visits = np.zeros(visit_count, np.int32)
    later_visits[histories.visit] = histories.visits_ago
    following = sp.csr_matrix((visit_count, listing_count), dtype=np.float32)
    for step in range(1, min(VISITS + 1, visit_count)):
        shift = sp.diags((later_visits[:-step] >= step) * np.float32(DECAY ** (step - 1)), step, format="csr")
        following += shift @ visits

    return _strongest(visits.T.tocsr(), following, np.asarray(visits.sum(axis=0)).ravel() + PRIOR_COUNT)


def shared_links(graph: Graph) -> sp.csr_matrix:
    """The shrunk cosine between listings' users, which also reaches from one neighborhood into another."""
    links = _strongest(graph.by_listing, graph.by_listing.T.tocsr(), graph.degrees + graph.degrees.mean())
    links = links - sp.diags(links.diagonal())
    return links.tocsr()


def _strongest(left: sp.csr_matrix, right: sp.csr_matrix, counts: Floats) -> sp.csr_matrix:
    """The largest entries of each row of the product, over the geometric mean of the two listings' counts."""
    left, right, size = scale_rows(left, counts**-0.5), scale_columns(right, counts**-0.5), len(counts)
    parts = in_parallel(lambda rows: sparse_top_k(left[rows], right, LINKS), slices(size, 2048))
    columns, values = map(np.vstack, zip(*parts, strict=True))
    links = square_matrix(columns, np.maximum(values, 0))
    links.eliminate_zeros()
    return links
