"""Each text's most similar others, with only so many from one shop, and the words that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.similar_listings.space import Space
from stallwise.numerics.arrays import Booleans, Integers, as_column, dense_rows, row_of_entry, scale_columns, slices
from stallwise.numerics.nearest import Search, exact_nearest
from stallwise.numerics.top_k import LIST_LENGTH, sparse_top_k
from stallwise.runtime.engine import Engine
from stallwise.runtime.parallel import in_parallel

NO_SHOP = -1
CANDIDATES, RARE_WORD_CANDIDATES = 25, 25
# The dense vectors blur a model number or a name, so texts that share a rare word are candidates too. The rare words
# are as many as lead each text to this many others, on average.
RARE_WORD_REACH = 1000
SHARED_WORDS, BLOCK_PAIRS = 3, 50_000


def nearest_texts(space: Space, among: Integers, search: Search, rows: Integers, count: int = CANDIDATES) -> Integers:
    """For each of the rows, `count` others by their dense vectors, the nearest first. -1 fills up."""
    found = np.full((len(rows), count), -1, np.int32)
    if len(rows) and len(among):
        others, scores = search.nearest(space.dense, count, among, rows=rows)
        found[:, : others.shape[1]] = np.where(np.isinf(scores), -1, others)
    return found


@dataclass(frozen=True)
class RerankCandidates:
    """The batch task: adds the texts that share rare words to the nearest dense vectors, and ranks them all."""

    space: Space
    # Texts by rare words, and rare words by the texts that are targets.
    rare_words: sp.csr_matrix
    inverted_index: sp.csr_matrix
    targets: Integers
    selves: Integers
    shops: Integers
    most_per_shop: int
    full_lengths: Integers

    @classmethod
    def of(cls, space: Space, is_target: Booleans, selves: Integers, shops: Integers, most_per_shop: int) -> Self:
        """Only a target may be a text's neighbor, and not the one in `selves` that stands for it."""
        rare_words = _rare_words(space.words)
        return cls(
            space=space,
            rare_words=rare_words,
            inverted_index=scale_columns(rare_words.T.tocsr(), is_target.astype(np.float32)),
            targets=np.flatnonzero(is_target),
            selves=selves,
            shops=shops,
            most_per_shop=most_per_shop,
            full_lengths=_full_lengths(is_target, shops, most_per_shop)[selves],
        )

    def lists(self, rows: Integers, others: Integers, engine: Engine, batch_rows: int) -> Iterator[pa.Table]:
        """Columns row, rank, other, similarity and shared_words, for sorted rows with their nearest_texts."""
        parts = slices(len(rows), batch_rows)
        return engine.map(self, (pa.table({"row": rows[part], "others": as_column(others[part])}) for part in parts))

    def __call__(self, batch: pa.Table) -> pa.Table:
        rows, reach, tables = batch["row"].to_numpy(), CANDIDATES, []
        by_words, word_scores = sparse_top_k(self.rare_words[rows], self.inverted_index, RARE_WORD_CANDIDATES)
        others = np.hstack([dense_rows(batch["others"]), np.where(np.isfinite(word_scores), by_words, -1)])
        while True:
            others = np.where(others == self.selves[rows, None], -1, others)
            table = _ranked(self.space, rows, others, self.shops, self.most_per_shop)
            owners = np.searchsorted(rows, table["row"].to_numpy())
            is_short = np.bincount(owners, minlength=len(rows)) < self.full_lengths[rows]
            if reach >= len(self.targets) or not is_short.any():
                break
            # A few shops fill these texts' candidates, so they look further, and take only each shop's best.
            tables.append(table.filter(~is_short[owners]))
            rows, reach = rows[is_short], min(8 * reach, len(self.targets))
            parts = np.array_split(rows, 1 + len(rows) * reach // 2**22)
            others = np.vstack([self._few_of_each_shop(part, reach) for part in parts if len(part)])
        found = pa.concat_tables([*tables, table])
        words = _shared_words(self.space, found["row"].to_numpy(), found["other"].to_numpy())
        return found.append_column("shared_words", words)

    def _few_of_each_shop(self, rows: Integers, reach: int) -> Integers:
        others, scores = exact_nearest(self.space.dense, rows, self.targets, reach)
        is_kept = np.isfinite(scores) & _is_among_first(self.shops[others], self.most_per_shop + 1)
        first = np.argsort(~is_kept, axis=1, kind="stable")[:, :CANDIDATES]
        return np.take_along_axis(np.where(is_kept, others, -1), first, axis=1)


def _rare_words(words: sp.csr_matrix) -> sp.csr_matrix:
    """A word of n texts makes n squared pairs."""
    frequencies = words.getnnz(axis=0)
    ordered = np.sort(frequencies).astype(float)
    most_texts = ordered[np.cumsum(ordered**2) <= RARE_WORD_REACH * words.shape[0]].max(initial=0)
    rare = scale_columns(words, frequencies <= most_texts).copy()
    rare.eliminate_zeros()
    return rare


def _full_lengths(is_target: Booleans, shops: Integers, most_per_shop: int) -> Integers:
    """How long each text's list can be, given the limit on each shop."""
    shopless, *shop_sizes = np.bincount(shops[is_target] + 1, minlength=shops.max() + 2)
    # A text is not in its own list, which costs it a place unless its shop has others to spare.
    costs_a_place = is_target & (np.append(shop_sizes, 0)[shops] <= most_per_shop)
    return np.minimum(LIST_LENGTH, shopless + np.minimum(shop_sizes, most_per_shop).sum() - costs_a_place).astype(int)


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


def _is_among_first(shops: Integers, most: int) -> np.ndarray:
    """Whether fewer than `most` earlier entries of its row have the same shop."""
    order = np.argsort(shops, axis=1, kind="stable")
    ordered = np.take_along_axis(shops, order, axis=1)
    is_first = np.ones(shops.shape, bool)
    is_first[:, most:] = ordered[:, most:] != ordered[:, : max(shops.shape[1] - most, 0)]
    np.put_along_axis(is_first, order, is_first.copy(), axis=1)
    return is_first | (shops == NO_SHOP)
