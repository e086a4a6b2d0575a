"""The nearest of many vectors by dot product: exactly, or for very many, approximately."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, as_column, dense_rows, slices, unit_rows
from stallwise.clustered_search import plan_search, search_clusters
from stallwise.engines.batches import map_batches
from stallwise.modelling.interface import SEED, Model
from stallwise.parallel import in_parallel, one_thread_each
from stallwise.progress import log
from stallwise.top_k import LIST_LENGTH, row_blocks, top_k

MAX_EXACT_PAIRS = 60_000**2
TRIAL_ROWS, BATCH_ROWS, BLOCK_ROWS = 2000, 32_768, 8192
# Of the exact top ten, on the trial rows. It leaves room for the error of so small a sample.
WANTED_RECALL = 0.96


def nearest(
    vectors: Floats, k: int = LIST_LENGTH, among: Integers | None = None, recall: float = WANTED_RECALL
) -> tuple[Integers, Floats]:
    """For each row, the other rows of `among`, which is sorted, with the largest dot product. -inf marks no row.

    No vector is longer than 1.
    """
    count = len(vectors)
    among = np.arange(count) if among is None else among
    k = max(min(k, len(among) - (len(among) == count)), 1)
    shared, order, is_exact = (
        {"vectors": vectors, "among": among},
        np.arange(count),
        count * len(among) <= MAX_EXACT_PAIRS,
    )
    if not is_exact:
        trial, fresh = np.array_split(np.random.default_rng(SEED).permutation(count)[: 2 * TRIAL_ROWS], 2)
        wanted, checked = (exact_nearest(vectors, rows, among, min(k, LIST_LENGTH))[0] for rows in (trial, fresh))
        with one_thread_each():
            shared |= plan_search(vectors, among, trial, wanted, recall)
        order = np.argsort(shared.pop("cluster"), kind="stable")
        log.info("Each of %d rows searches %d of %d clusters", count, shared["depth"], len(shared["centres"]))
    parts = [order[part] for part in slices(count, BATCH_ROWS)]
    columns, scores = np.zeros((count, k), np.int32), np.zeros((count, k), vectors.dtype)
    results = map_batches(partial(_search, k), shared, (pa.table({"row": rows}) for rows in parts))
    for rows, found in zip(parts, results, strict=True):
        columns[rows], scores[rows] = dense_rows(found["columns"]), dense_rows(found["scores"])
    if not is_exact:
        share = (checked[:, :, None] == columns[fresh, None]).any(axis=2).mean()
        log.info("The approximate search found %.1f%% of the exact ten for %d fresh rows", 100 * share, len(fresh))
    return columns, scores


def _search(k: int, shared: Model) -> Callable[[pa.Table], pa.Table]:
    vectors, among = shared["vectors"], shared["among"]

    def in_clusters(rows: Integers) -> tuple[Integers, Floats]:
        columns, scores = search_clusters(shared, vectors[rows], rows, k)
        # Its clusters may hold fewer than a row needs.
        if (is_short := np.isinf(scores[:, -1])).any():
            columns[is_short], scores[is_short] = exact_nearest(vectors, rows[is_short], among, k)
        return columns, scores

    def of_batch(batch: pa.Table) -> pa.Table:
        rows = batch["row"].to_numpy()
        if "centres" in shared:
            with one_thread_each():
                found = in_parallel(in_clusters, [rows[block] for block in slices(len(rows), BLOCK_ROWS)])
        else:
            found = [exact_nearest(vectors, rows, among, k)]
        columns, scores = (as_column(np.vstack(parts)) for parts in zip(*found, strict=True))
        return pa.table({"columns": columns, "scores": scores})

    return of_batch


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
        blocks = in_parallel(best, row_blocks(len(rows), max(min(len(among), 2**14), len(among) // 4)))
    return np.vstack([columns for columns, _ in blocks]), np.vstack([found for _, found in blocks])


def smoothed(vectors: Floats, weight: float) -> Floats:
    """Each vector drawn toward its ten nearest, which averages away noise that is its own."""
    # A neighbor that is nearly as near serves an average as well.
    columns, scores = nearest(vectors, recall=0.8)
    shares = ((scores > 0) * np.float32(weight / LIST_LENGTH)).ravel()
    means = sp.csr_matrix(
        (shares, columns.ravel(), np.arange(len(vectors) + 1) * columns.shape[1]), (len(vectors),) * 2
    )
    return unit_rows(vectors + means @ vectors).astype(np.float32)
