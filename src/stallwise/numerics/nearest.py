"""The nearest of many vectors by dot product: exactly, or for very many, approximately."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, Integers, as_column, dense_rows, slices, unit_rows
from stallwise.numerics.clustered_search import InvertedFile, build_index, search_clusters
from stallwise.numerics.top_k import LIST_LENGTH, row_blocks, top_k
from stallwise.runtime.engine import Engine, LocalEngine
from stallwise.runtime.parallel import in_parallel, one_thread_each
from stallwise.runtime.progress import log

# Plans choose the approximate search above this.
MAX_EXACT_ROWS = 60_000
MIN_TRIAL_ROWS, TRIAL_ROWS, BATCH_ROWS, BLOCK_ROWS = 500, 2000, 32_768, 8192
# Of the exact top ten, on the trial rows. It leaves room for the error of so small a sample.
WANTED_RECALL = 0.96
# Fewer would save next to nothing.
MIN_PROBES = 6


@dataclass(frozen=True)
class Search:
    """For vectors no longer than 1."""

    engine: Engine = field(default_factory=LocalEngine)
    is_exact: bool = True

    def nearest(
        self,
        vectors: Floats,
        k: int = LIST_LENGTH,
        among: Integers | None = None,
        recall: float = WANTED_RECALL,
        rows: Integers | None = None,
    ) -> tuple[Integers, Floats]:
        """For each of `rows`, the others of `among` with the largest dot product. -inf marks no row.

        Both are sorted, and are all the rows unless given.
        """
        count = len(vectors)
        among, rows = (np.arange(count) if chosen is None else chosen for chosen in (among, rows))
        k = max(min(k, len(among) - (len(among) == count)), 1)
        if self.is_exact:
            return self._run(FindNearest(vectors, among, k), rows, np.arange(len(rows)))
        trial_count = np.clip(len(rows) // 30, MIN_TRIAL_ROWS, TRIAL_ROWS)
        trial, fresh = np.array_split(np.random.default_rng(SEED).permutation(rows)[: 2 * trial_count], 2)
        of_trial, of_fresh = (exact_nearest(vectors, each, among, min(k, LIST_LENGTH))[0] for each in (trial, fresh))
        with one_thread_each():
            index, clusters = build_index(vectors, among, trial, of_trial, recall)
        index = replace(index, probe_count=min(max(index.probe_count, MIN_PROBES), len(index.centres)))
        log.info("Each of %d rows searches %d of %d clusters", len(rows), index.probe_count, len(index.centres))
        # Rows of one cluster probe the same others, so they go into a batch together.
        columns, scores = self._run(
            FindNearest(vectors, among, k, index), rows, np.argsort(clusters[rows], kind="stable")
        )
        share = (of_fresh[:, :, None] == columns[np.searchsorted(rows, fresh), None]).any(axis=2).mean()
        log.info("The approximate search found %.1f%% of the exact ten for %d fresh rows", 100 * share, len(fresh))
        return columns, scores

    def smoothed(self, vectors: Floats, weight: float) -> Floats:
        """Query expansion: each vector plus `weight` times the mean of its ten nearest, which averages noise away."""
        # A neighbor that is nearly as near serves an average as well.
        columns, scores = self.nearest(vectors, recall=0.8)
        shares = ((scores > 0) * np.float32(weight / LIST_LENGTH)).ravel()
        starts = np.arange(len(vectors) + 1) * columns.shape[1]
        means = sp.csr_matrix((shares, columns.ravel(), starts), (len(vectors), len(vectors)))
        return unit_rows(vectors + means @ vectors).astype(np.float32)

    def _run(self, task: "FindNearest", rows: Integers, order: Integers) -> tuple[Integers, Floats]:
        parts, shape = [order[part] for part in slices(len(order), BATCH_ROWS)], (len(order), task.k)
        columns, scores = np.zeros(shape, np.int32), np.zeros(shape, task.vectors.dtype)
        batches = (pa.table({"row": rows[part]}) for part in parts)
        for part, found in zip(parts, self.engine.map(task, batches), strict=True):
            columns[part], scores[part] = dense_rows(found["columns"]), dense_rows(found["scores"])
        return columns, scores


@dataclass(frozen=True)
class FindNearest:
    """The batch task."""

    vectors: Floats
    among: Integers
    k: int
    index: InvertedFile | None = None

    def __call__(self, batch: pa.Table) -> pa.Table:
        rows = batch["row"].to_numpy()
        if self.index is None:
            found = [exact_nearest(self.vectors, rows, self.among, self.k)]
        else:
            with one_thread_each():
                # An even number of equal blocks keeps two cores busy to the end.
                blocks = np.array_split(rows, min(2 * math.ceil(len(rows) / 2 / BLOCK_ROWS), len(rows)))
                found = in_parallel(self._in_clusters, blocks)
        columns, scores = (as_column(np.vstack(parts)) for parts in zip(*found, strict=True))
        return pa.table({"columns": columns, "scores": scores})

    def _in_clusters(self, rows: Integers) -> tuple[Integers, Floats]:
        assert self.index
        columns, scores = search_clusters(self.index, self.vectors[rows], rows, self.k)
        # Its clusters may hold fewer than a row needs.
        if (is_short := np.isinf(scores[:, -1])).any():
            columns[is_short], scores[is_short] = exact_nearest(self.vectors, rows[is_short], self.among, self.k)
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
        blocks = in_parallel(best, row_blocks(len(rows), max(min(len(among), 2**14), len(among) // 4)))
    return np.vstack([columns for columns, _ in blocks]), np.vstack([found for _, found in blocks])
