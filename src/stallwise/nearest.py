"""The nearest of many vectors by dot product: exactly, or for very many, within the clusters near each one's own."""

import numpy as np
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, unit_rows
from stallwise.modelling.interface import SEED
from stallwise.parallel import in_parallel, one_thread_each
from stallwise.top_k import LIST_LENGTH, row_blocks, top_k

MAX_EXACT_PAIRS = 60_000**2
CLUSTER_SIZE, TRIAL_ROWS = 500, 1000
# Of the exact top ten, on the trial rows. It leaves room for the error of so small a sample.
WANTED_RECALL = 0.965


def nearest(vectors: Floats, k: int = LIST_LENGTH, among: Integers | None = None) -> tuple[Integers, Floats]:
    """For each row, the other rows of `among`, which is sorted, with the largest dot product. -inf marks no row."""
    rows = np.arange(len(vectors))
    among = rows if among is None else among
    k = max(min(k, len(among) - (len(among) == len(rows))), 1)
    if len(rows) * len(among) <= MAX_EXACT_PAIRS:
        return exact_nearest(vectors, rows, among, k)

    cluster, second_choices = _clusters(vectors)
    members = np.split(np.argsort(cluster, kind="stable"), np.cumsum(np.bincount(cluster))[:-1])
    is_target = np.isin(rows, among)
    # A cluster searches the others in the order of how many of its members lie near them.
    order = np.argsort(-second_choices, axis=1, kind="stable")
    trial = np.sort(np.random.default_rng(SEED).choice(rows, min(TRIAL_ROWS, len(rows)), replace=False))
    wanted = exact_nearest(vectors, trial, among, min(k, LIST_LENGTH))[0]
    depth = int(np.quantile(np.argsort(order, axis=1)[cluster[trial, None], cluster[wanted]], WANTED_RECALL)) + 1
    targets = [group[is_target[group]] for group in members]
    columns, scores = np.zeros((len(rows), k), np.int64), np.zeros((len(rows), k), np.float32)
    for group, others in zip(members, order, strict=True):
        enough = np.searchsorted(np.cumsum([len(targets[other]) for other in others]), k + 1) + 1
        searched = np.sort(np.concatenate([targets[other] for other in others[: max(depth, int(enough))]]))
        columns[group], scores[group] = exact_nearest(vectors, group, searched, k)
    return columns, scores


def exact_nearest(vectors: Floats, rows: Integers, among: Integers, k: int) -> tuple[Integers, Floats]:
    targets = vectors if len(among) == len(vectors) else vectors[among]

    def best(block: slice) -> tuple[Integers, Floats]:
        scores = vectors[rows[block]] @ targets.T
        own = np.minimum(np.searchsorted(among, rows[block]), len(among) - 1)
        is_self = among[own] == rows[block]
        scores[np.flatnonzero(is_self), own[is_self]] = -np.inf
        columns, found = top_k(scores, k)
        return among[columns], found

    # Choosing the best takes as long as the product, so whole blocks go to the cores.
    with one_thread_each():
        blocks = in_parallel(best, row_blocks(len(rows), min(len(among), 2**14)))
    return np.vstack([columns for columns, _ in blocks]), np.vstack([found for _, found in blocks])


def _clusters(vectors: Floats) -> tuple[Integers, Floats]:
    """Spherical k-means on a sample. Returns each row's cluster, and how near each cluster's members lie to each."""
    random, count = np.random.default_rng(SEED), max(len(vectors) // CLUSTER_SIZE, 1)
    sample = vectors[random.permutation(len(vectors))[: 40 * count]]
    centres = sample[:count]

    def closest(points: Floats, k: int) -> Integers:
        return np.vstack([top_k(points[block] @ centres.T, k)[0] for block in row_blocks(len(points), len(centres))])

    for _ in range(6):
        places = closest(sample, 1)[:, 0], np.arange(len(sample))
        centres = unit_rows(sp.csr_matrix((np.ones(len(sample), np.float32), places), (count, len(sample))) @ sample)
    choices = closest(vectors, 16)
    used, cluster = np.unique(choices[:, 0], return_inverse=True)
    votes = np.tile(1 / np.arange(1, choices.shape[1] + 1), len(vectors))
    nearness = sp.coo_matrix((votes, (np.repeat(cluster, choices.shape[1]), choices.ravel())), (len(used), count))
    return cluster, nearness.toarray()[:, used] + 0.01 * centres[used] @ centres[used].T


def smoothed(vectors: Floats, weight: float) -> Floats:
    """Each vector drawn toward its ten nearest, which averages away noise that is its own."""
    columns, scores = nearest(vectors)
    shares = ((scores > 0) * np.float32(weight / LIST_LENGTH)).ravel()
    means = sp.csr_matrix(
        (shares, columns.ravel(), np.arange(len(vectors) + 1) * columns.shape[1]), (len(vectors),) * 2
    )
    return unit_rows(vectors + means @ vectors).astype(np.float32)
