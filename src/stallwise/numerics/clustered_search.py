"""An approximate search by an inverted file (IVF): each row probes only the clusters whose centres are nearest."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, Integers, unit_rows
from stallwise.numerics.top_k import row_blocks, top_k
from stallwise.runtime.parallel import in_parallel

CLUSTER_SIZE, MAX_CLUSTERS = 400, 4000


@dataclass(frozen=True)
class InvertedFile:
    centres: Floats
    # The searched rows and their vectors in order of cluster, and the offset at which each cluster begins.
    members: Integers
    member_vectors: Floats
    starts: Integers
    probe_count: int


def build_index(
    vectors: Floats, among: Integers, trial: Integers, exact: Integers, recall: float
) -> tuple[InvertedFile, Integers]:
    """With as many probes as find this share of the trial rows' exact neighbors. Also returns every row's cluster."""
    centres = _centres(vectors, among)
    cluster = _closest(vectors, centres)
    probe_order = np.argsort(np.argsort(-(vectors[trial] @ centres.T), axis=1), axis=1)
    members = among[np.argsort(cluster[among], kind="stable")]
    starts = np.searchsorted(cluster[members], np.arange(len(centres) + 1))
    probe_count = int(np.quantile(np.take_along_axis(probe_order, cluster[exact], axis=1), recall) + 1)
    return InvertedFile(centres, members, vectors[members], starts, probe_count), cluster


def search_clusters(index: InvertedFile, queries: Floats, rows: Integers, k: int) -> tuple[Integers, Floats]:
    """The clusters are taken in widening rounds, each of which keeps only what beats a row's kth best so far."""
    members, starts = index.members, index.starts
    nearness = queries @ index.centres.T
    reaches = np.unique(np.minimum(3 ** np.arange(9), index.probe_count))
    floors, nearness = np.sort(nearness, axis=1)[:, -reaches], nearness.T.copy()
    round_of = np.zeros(nearness.shape, np.int8)
    for floor in floors.T.copy():
        round_of += nearness < floor
    columns: Integers = np.zeros((len(rows), k), np.int64)
    scores: Floats = np.full((len(rows), k), -np.inf, queries.dtype)
    for number in range(len(reaches)):
        found, thresholds = (
            [(np.repeat(np.arange(len(rows)), k), columns.ravel(), scores.ravel())],
            scores[:, -1].copy(),
        )
        is_searched = round_of == number
        for cluster in np.flatnonzero(is_searched.any(axis=1) & (np.diff(starts) > 0)):
            probing, span = np.flatnonzero(is_searched[cluster]), slice(starts[cluster], starts[cluster + 1])
            for block in row_blocks(len(probing), span.stop - span.start):
                queried = probing[block]
                row, place, score = _above(queries[queried] @ index.member_vectors[span].T, thresholds[queried], k + 1)
                found.append((queried[row], members[span][place], score))
        row, column, score = map(np.concatenate, zip(*found, strict=True))
        columns, scores = _best(row, column, score, rows, k)
    return columns, scores


def _above(products: Floats, thresholds: Floats, most: int) -> tuple[Integers, Integers, Floats]:
    """The entries above their row's threshold; or each row's best few, where that is fewer."""
    is_above = products > thresholds[:, None]
    if np.count_nonzero(is_above) > most * len(products):
        places, scores = top_k(products, most)
        return np.repeat(np.arange(len(places)), places.shape[1]), places.ravel(), scores.ravel()
    row, place = np.divmod(np.flatnonzero(is_above), products.shape[1])
    return row, place, products[row, place]


def _best(row: Integers, column: Integers, score: Floats, own: Integers, k: int) -> tuple[Integers, Floats]:
    """Each row has at least k entries."""
    score[column == own[row]] = -np.inf
    # One sort by row and then by falling score, which lies between -1 and 1.
    order = np.argsort(4.0 * row - np.maximum(score, -2))
    counts = np.bincount(row)
    kept = order[(np.cumsum(counts) - counts)[:, None] + np.arange(k)]
    return column[kept], score[kept]


def _centres(vectors: Floats, among: Integers) -> Floats:
    """Spherical k-means on a sample."""
    count = int(np.clip(len(among) // CLUSTER_SIZE, 1, MAX_CLUSTERS))
    sample = vectors[np.random.default_rng(SEED).permutation(among)[: 60 * count]]
    centres = sample[:count]
    for _ in range(8):
        places = _closest(sample, centres), np.arange(len(sample))
        centres = unit_rows(sp.csr_matrix((np.ones(len(sample), np.float32), places), (count, len(sample))) @ sample)
    return centres


def _closest(points: Floats, centres: Floats) -> Integers:
    blocks = row_blocks(len(points), len(centres))
    return np.concatenate(in_parallel(lambda block: np.argmax(points[block] @ centres.T, axis=1), blocks))
