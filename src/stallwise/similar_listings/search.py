"""Each text's most similar others, with only so many from one shop, and the words that they share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.arrays import Integers, row_of_entry, scale_columns
from stallwise.nearest import exact_nearest, nearest
from stallwise.parallel import in_parallel
from stallwise.similar_listings.space import Space
from stallwise.top_k import LIST_LENGTH, sparse_top_k

CANDIDATES, RARE_WORD_CANDIDATES = 40, 15
# The dense vectors blur a model number or a name, so texts that share a word in at most this many are candidates too.
RARE_WORD_TEXTS = 100
SHARED_WORDS, BLOCK_ROWS = 3, 50_000


def similar_texts(space: Space, is_target: np.ndarray, shops: Integers, most_per_shop: int) -> pa.Table:
    """Columns row, rank, other and similarity. `shops` is -1 where a text has none."""
    targets = np.flatnonzero(is_target)
    dense, scores = nearest(space.dense, CANDIDATES, targets)
    rare = scale_columns(space.words, space.words.getnnz(axis=0) <= RARE_WORD_TEXTS).copy()
    rare.eliminate_zeros()
    by_word = scale_columns(rare.T.tocsr(), is_target)
    shop_sizes = np.bincount(shops[targets] + 1)
    # A text is not in its own list, which costs it a place unless its shop has others to spare.
    is_needed = is_target & (
        (shops < 0) | (np.append(shop_sizes, 0)[np.minimum(shops + 1, len(shop_sizes))] <= most_per_shop)
    )
    possible = np.minimum(LIST_LENGTH, shop_sizes[0] + np.minimum(shop_sizes[1:], most_per_shop).sum() - is_needed)
    tables = []
    for start in range(0, len(dense), BLOCK_ROWS):
        rows = np.arange(start, min(start + BLOCK_ROWS, len(dense)))
        worded, word_scores = sparse_top_k(rare[rows], by_word, RARE_WORD_CANDIDATES)
        others = np.where(np.isfinite(np.hstack([scores[rows], word_scores])), np.hstack([dense[rows], worded]), -1)
        reach = CANDIDATES
        while True:
            table = _ranked(space, rows, others, shops, most_per_shop)
            is_short = np.bincount(np.searchsorted(rows, table["row"].to_numpy()), minlength=len(rows)) < possible[rows]
            if reach >= len(targets) or not is_short.any():
                tables.append(table)
                break
            # A few shops fill these texts' candidates, so they look further, and take only each shop's best.
            tables.append(table.filter(~is_short[np.searchsorted(rows, table["row"].to_numpy())]))
            rows, reach = rows[is_short], min(8 * reach, len(targets))
            parts = np.array_split(rows, 1 + len(rows) * reach // 2**22)
            others = np.vstack(
                [_few_of_each_shop(space, part, targets, reach, shops, most_per_shop) for part in parts if len(part)]
            )
    return pa.concat_tables(tables)


def shared_words(space: Space, rows: Integers, others: Integers) -> pa.Array:
    def of_pairs(start: int) -> pa.Array:
        shared = space.words[rows[start : start + BLOCK_ROWS]].multiply(space.words[others[start : start + BLOCK_ROWS]])
        pair = row_of_entry(shared)
        order = np.argsort(2.0 * pair - shared.data, kind="stable")
        kept = order[np.arange(len(pair)) - shared.indptr[pair] < SHARED_WORDS]
        offsets = np.searchsorted(pair[kept], np.arange(shared.shape[0] + 1)).astype(np.int32)
        terms = space.terms.take(shared.indices[kept]).combine_chunks().cast(pa.string())
        return pc.binary_join(pa.ListArray.from_arrays(offsets, terms), ", ")

    return pa.chunked_array(in_parallel(of_pairs, range(0, len(rows), BLOCK_ROWS)), pa.string())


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
