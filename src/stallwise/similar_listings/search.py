"""Each text's most similar others, with only so many from one shop, and the words that they share."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.arrays import Integers, as_column, dense_rows, row_of_entry, scale_columns, slices
from stallwise.engines.batches import map_batches
from stallwise.engines.memory import batch_rows
from stallwise.modelling.interface import Model
from stallwise.nearest import exact_nearest, nearest
from stallwise.parallel import in_parallel
from stallwise.similar_listings.space import Space
from stallwise.top_k import LIST_LENGTH, sparse_top_k

CANDIDATES, RARE_WORD_CANDIDATES = 25, 25
# The dense vectors blur a model number or a name, so texts that share a rare word are candidates too. The rare words
# are as many as lead each text to this many others, on average.
RARE_WORD_REACH = 1000
SHARED_WORDS, BATCH_ROWS, BLOCK_PAIRS = 3, 50_000, 50_000


def similar_texts(space: Space, is_target: np.ndarray, shops: Integers, most_per_shop: int) -> Iterator[pa.Table]:
    """Columns row, rank, other, similarity and shared_words. `shops` is -1 where a text has none."""
    others, scores = nearest(space.dense, CANDIDATES, np.flatnonzero(is_target))
    others[np.isinf(scores)] = -1
    batches = (
        pa.table({"row": np.arange(rows.start, rows.stop), "others": as_column(others[rows])})
        for rows in slices(len(others), batch_rows(BATCH_ROWS))
    )
    return map_batches(partial(_lists, most_per_shop), vars(space) | {"is_target": is_target, "shops": shops}, batches)


def _lists(most_per_shop: int, shared: Model) -> Callable[[pa.Table], pa.Table]:
    space = Space(shared["dense"], shared["sparse"], shared["words"], shared["vocabulary"])
    is_target, shops, targets = shared["is_target"], shared["shops"], np.flatnonzero(shared["is_target"])
    counts = space.words.getnnz(axis=0)
    ordered = np.sort(counts).astype(float)
    most_texts = ordered[np.cumsum(ordered**2) <= RARE_WORD_REACH * len(shops)].max(initial=0)
    rare = scale_columns(space.words, counts <= most_texts).copy()
    rare.eliminate_zeros()
    by_word = scale_columns(rare.T.tocsr(), is_target)
    shop_sizes = np.bincount(shops[targets] + 1)
    # A text is not in its own list, which costs it a place unless its shop has others to spare.
    is_needed = is_target & (
        (shops < 0) | (np.append(shop_sizes, 0)[np.minimum(shops + 1, len(shop_sizes))] <= most_per_shop)
    )
    possible = np.minimum(LIST_LENGTH, shop_sizes[0] + np.minimum(shop_sizes[1:], most_per_shop).sum() - is_needed)

    def of_batch(batch: pa.Table) -> pa.Table:
        rows, reach, tables = batch["row"].to_numpy(), CANDIDATES, []
        worded, word_scores = sparse_top_k(rare[rows], by_word, RARE_WORD_CANDIDATES)
        others = np.hstack([dense_rows(batch["others"]), np.where(np.isfinite(word_scores), worded, -1)])
        while True:
            table = _ranked(space, rows, others, shops, most_per_shop)
            is_short = np.bincount(np.searchsorted(rows, table["row"].to_numpy()), minlength=len(rows)) < possible[rows]
            if reach >= len(targets) or not is_short.any():
                break
            # A few shops fill these texts' candidates, so they look further, and take only each shop's best.
            tables.append(table.filter(~is_short[np.searchsorted(rows, table["row"].to_numpy())]))
            rows, reach = rows[is_short], min(8 * reach, len(targets))
            parts = np.array_split(rows, 1 + len(rows) * reach // 2**22)
            others = np.vstack(
                [_few_of_each_shop(space, part, targets, reach, shops, most_per_shop) for part in parts if len(part)]
            )
        found = pa.concat_tables([*tables, table])
        words = _shared_words(space, found["row"].to_numpy(), found["other"].to_numpy())
        return found.append_column("shared_words", words)

    return of_batch


def _shared_words(space: Space, rows: Integers, others: Integers) -> pa.Array:
    def of_pairs(pairs: slice) -> pa.Array:
        shared = space.words[rows[pairs]].multiply(space.words[others[pairs]])
        pair = row_of_entry(shared)
        order = np.argsort(2.0 * pair - shared.data, kind="stable")
        kept = order[np.arange(len(pair)) - shared.indptr[pair] < SHARED_WORDS]
        offsets = np.searchsorted(pair[kept], np.arange(shared.shape[0] + 1)).astype(np.int32)
        terms = space.vocabulary["term"].take(shared.indices[kept]).combine_chunks().cast(pa.string())
        return pc.binary_join(pa.ListArray.from_arrays(offsets, terms), ", ")

    return pa.chunked_array(in_parallel(of_pairs, slices(len(rows), BLOCK_PAIRS)), pa.string())


def _ranked(space: Space, rows: Integers, others: Integers, shops: Integers, most_per_shop: int) -> pa.Table:
    others = np.sort(others, axis=1)
    is_new = (others >= 0) & (others != rows[:, None]) & (np.diff(others, axis=1, prepend=-1) != 0)
    similarities = np.full(others.shape, -np.inf, np.float32)
    similarities[is_new] = space.similarities(rows[np.nonzero(is_new)[0]], others[is_new])
    order = np.argsort(-similarities, axis=1, kind="stable")
    others, ordered = np.take_along_axis(others, order, axis=1), np.take_along_axis(similarities, order, axis=1)
    is_kept = np.isfinite(ordered) & _is_among_first(shops[others], most_per_shop)
    rank = np.cumsum(is_kept, axis=1)
    at = np.nonzero(is_kept & (rank <= LIST_LENGTH))
    return pa.table(
        {"row": rows[at[0]], "rank": rank[at], "other": others[at], "similarity": np.clip(ordered[at], -1, 1)}
    )


def _few_of_each_shop(
    space: Space, rows: Integers, targets: Integers, reach: int, shops: Integers, most: int
) -> Integers:
    others, scores = exact_nearest(space.dense, rows, targets, reach)
    is_kept = np.isfinite(scores) & _is_among_first(shops[others], most + 1)
    first = np.argsort(~is_kept, axis=1, kind="stable")[:, :CANDIDATES]
    return np.take_along_axis(np.where(is_kept, others, -1), first, axis=1)


def _is_among_first(shops: Integers, most: int) -> np.ndarray:
    """Whether fewer than `most` earlier entries of its row have the same shop."""
    order = np.argsort(shops, axis=1, kind="stable")
    ordered = np.take_along_axis(shops, order, axis=1)
    is_first = np.ones(shops.shape, bool)
    is_first[:, most:] = ordered[:, most:] != ordered[:, : max(shops.shape[1] - most, 0)]
    np.put_along_axis(is_first, order, is_first.copy(), axis=1)
    return is_first | (shops < 0)
