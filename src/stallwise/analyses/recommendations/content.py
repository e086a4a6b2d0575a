"""What listings are, whether or not anyone has had them: their words, categories and shops."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, scale_columns, scale_rows, unit_rows
from stallwise.numerics.row_products import row_products
from stallwise.numerics.top_k import largest_in_rows
from stallwise.text.tfidf import learn_words
from stallwise.text.tokens import count_matrix, tokenize

WORDS_PER_LISTING = 10
# The listings that a term leads to. A common term's best are enough, since the rarer ones tell listings apart.
LISTINGS_PER_TERM = 100
# How much each kind of term counts in the search for candidates. The ranker learns its own weights.
SEARCH_WEIGHTS = {"words": 1.0, "category": 0.7, "shop": 0.3}


@dataclass(frozen=True)
class Content:
    # Listings by terms. Each kind of term has a range of columns, within which rows have unit length.
    terms: sp.csr_matrix
    kinds: list[str]
    # For each term, its place in `kinds`.
    term_kinds: np.ndarray

    @classmethod
    def of(cls, listings: pa.Table) -> Self:
        """From the rows of int_recommendable_listings."""
        blocks = {
            "words": _words(listings["title"], listings["summary"]),
            "category": _categories(listings["category"].combine_chunks()),
            "shop": _one_hot(listings["shop_id"].combine_chunks()),
        }
        # A term that every listing has says nothing.
        blocks = {kind: block[:, block.getnnz(0) < len(listings)] for kind, block in blocks.items()}
        blocks = {kind: unit_rows(block) for kind, block in blocks.items() if block.nnz}
        terms = sp.hstack([sp.csr_matrix((len(listings), 0), dtype=np.float32), *blocks.values()], "csr")
        return cls(terms, list(blocks), np.repeat(np.arange(len(blocks)), [each.shape[1] for each in blocks.values()]))

    def search_weights(self) -> Floats:
        return np.array([SEARCH_WEIGHTS[kind] for kind in self.kinds], np.float32)[self.term_kinds]

    def index(self, appeal: Floats) -> sp.csr_matrix:
        """Terms by listings: an inverted index of the listings with any appeal, pruned by weight times appeal."""
        index = scale_columns(scale_rows(self.terms.T.tocsr(), self.search_weights()), appeal)
        return largest_in_rows(index, LISTINGS_PER_TERM)

    def affinities(self, profiles: sp.csr_matrix, users: np.ndarray, listings: np.ndarray) -> dict[str, Floats]:
        """By kind, the product of each user's row of `profiles` with a listing's terms."""
        count = len(self.kinds)
        rows = (count * listings[:, None] + np.arange(count)).ravel()
        sums = row_products(profiles, np.repeat(users, count), self._terms_by_kind, rows)
        return dict(zip(self.kinds, sums.reshape(-1, count).T, strict=True))

    @cached_property
    def _terms_by_kind(self) -> sp.csr_matrix:
        """With a row for each listing and kind."""
        terms, count = self.terms.tocoo(), len(self.kinds)
        places = count * terms.row + self.term_kinds[terms.col], terms.col
        return sp.csr_matrix((terms.data, places), (count * terms.shape[0], terms.shape[1]))


def _words(titles: pa.ChunkedArray, summaries: pa.ChunkedArray) -> sp.csr_matrix:
    """The weightiest by TF-IDF. A title's words count three times."""
    texts = pc.binary_join_element_wise(titles, titles, titles, summaries, " ", null_handling="replace")
    return largest_in_rows(learn_words(tokenize(texts).words, pairs=False)[1], WORDS_PER_LISTING)


def _categories(categories: pa.Array) -> sp.csr_matrix:
    """A term for each level."""
    levels = pc.split_pattern(categories, "/")
    depth = pc.max(pc.list_value_length(levels)).as_py() or 1
    paths = [pc.binary_join(pc.list_slice(levels, 0, level + 1), "/") for level in range(min(depth, 4) - 1)]
    return sp.hstack([_one_hot(path) for path in [*paths, categories]], "csr")


def _one_hot(values: pa.Array) -> sp.csr_matrix:
    encoded = values.dictionary_encode()
    return count_matrix(encoded.indices.fill_null(-1).to_numpy(), np.arange(len(values) + 1), len(encoded.dictionary))
