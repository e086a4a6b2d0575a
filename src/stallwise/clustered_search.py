"""An approximate search among very many vectors: each row looks only in the clusters whose centres are nearest."""

import numpy as np
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, unit_rows
from stallwise.modelling.interface import SEED, Model
from stallwise.parallel import in_parallel
from stallwise.top_k import row_blocks, top_k

CLUSTER_SIZE, MAX_CLUSTERS = 400, 4000


def plan_search(vectors: Floats, among: Integers, trial: Integers, wanted: Integers, recall: float) -> Model:
    """Clusters, and how many a row must search for the trial rows to find this share of their wanted neighbors."""
    centres = _centres(vectors, among)
    cluster = _closest(vectors, centres)
    places = np.argsort(np.argsort(-(vectors[trial] @ centres.T), axis=1), axis=1)
    members = among[np.argsort(cluster[among], kind="stable")]
    return {
        "centres": centres,
        "cluster": cluster,
        "members": members,
        "member_vectors": vectors[members],
        "starts": np.searchsorted(cluster[members], np.arange(len(centres) + 1)),
        "depth": np.int64(np.quantile(np.take_along_axis(places, cluster[wanted], axis=1), recall) + 1),
    }


def search_clusters(plan: Model, queries: Floats, rows: Integers, k: int) -> tuple[Integers, Floats]:
    """The clusters are taken in widening rounds, each of which keeps only what beats a row's kth best so far."""
    members, starts, depth = plan["members"], plan["starts"], int(plan["depth"])
    nearness = queries @ plan["centres"].T
    reaches = np.unique(np.minimum(3 ** np.arange(9), depth))
    floors, nearness = np.sort(nearness, axis=1)[:, -reaches], nearness.T.copy()
    round_of = np.zeros(nearness.shape, np.int8)
    for floor in floors.T.copy():
        round_of += nearness < floor
    columns: Integers = np.zeros((len(rows), k), np.int64)
    scores: Floats = np.full((len(rows), k), -np.inf, queries.dtype)
    for number in range(len(reaches)):
        found, bars = [(np.repeat(np.arange(len(rows)), k), columns.ravel(), scores.ravel())], scores[:, -1].copy()
        is_searched = round_of == number
        for cluster in np.flatnonzero(is_searched.any(axis=1) & (np.diff(starts) > 0)):
            seekers, span = np.flatnonzero(is_searched[cluster]), slice(starts[cluster], starts[cluster + 1])
            for block in row_blocks(len(seekers), span.stop - span.start):
                asking = seekers[block]
                row, place, score = _above(queries[asking] @ plan["member_vectors"][span].T, bars[asking], k + 1)
                found.append((asking[row], members[span][place], score))
        row, column, score = map(np.concatenate, zip(*found, strict=True))
        columns, scores = _best(row, column, score, rows, k)
    return columns, scores


def _above(products: Floats, bars: Floats, most: int) -> tuple[Integers, Integers, Floats]:
    """The entries above their row's bar; or each row's best few, where that is fewer."""
    is_above = products > bars[:, None]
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
