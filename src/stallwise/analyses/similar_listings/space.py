"""Texts as vectors: dense ones, among which neighbors are searched for, and sparse ones, which rerank them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.similar_listings.plan import SimilarityPlan
from stallwise.numerics.arrays import Floats, Integers, scale_columns, slices, unit_rows
from stallwise.numerics.factored import Block, Factored, truncated_svd
from stallwise.numerics.nearest import Search
from stallwise.numerics.row_products import row_products
from stallwise.runtime.parallel import in_parallel
from stallwise.text.ngrams import learn_ngrams
from stallwise.text.tfidf import learn_words
from stallwise.text.tokens import tokenize

# The shares of the similarity that come from the encoder, from the latent directions and from the sparse vectors.
MIXES = {"mixed": (0.8, 0.12, 0.08), "words": (0.0, 0.2, 0.8), "encoder": (1.0, 0.0, 0.0)}
# The weight of the mean of its ten nearest in a smoothed vector.
NEIGHBOR_WEIGHT = 0.7
_PAIRS = 20_000


@dataclass(frozen=True)
class Space:
    """Two texts' similarity is the dot product of their dense rows plus that of their sparse rows."""

    dense: Floats
    sparse: sp.csr_matrix
    words: sp.csr_matrix
    vocabulary: pa.Table

    def similarities(self, rows: Integers, others: Integers) -> Floats:
        """Of pairs, in order of `rows`."""

        def of_pairs(pairs: slice) -> Floats:
            left, right = rows[pairs], others[pairs]
            shared = row_products(self.sparse, left, self.sparse, right)
            return np.einsum("ij,ij->i", self.dense[left], self.dense[right]) + shared

        return np.concatenate([np.zeros(0, np.float32), *in_parallel(of_pairs, slices(len(rows), _PAIRS))])


def make_spaces(
    texts: pa.ChunkedArray, embeddings: Floats | None, methods: list[str], plan: SimilarityPlan, search: Search
) -> dict[str, Space]:
    tokens = tokenize(texts)
    (vocabulary, words), (_, ngrams) = learn_words(tokens.words, pairs=False), learn_ngrams(tokens.chunks)
    del tokens
    # Latent semantic analysis holds what the common words say. Rare and long words tell close neighbors apart.
    directions, singular_values = truncated_svd(Factored([Block(words), ngrams.scaled(1.5)]), plan.dimensions, 2)
    latent, spaces = unit_rows(directions * np.sqrt(singular_values).astype(np.float32)), {}
    letters = np.minimum(pc.utf8_length(vocabulary["term"]).to_numpy(), 10)
    words = unit_rows(scale_columns(words, vocabulary["idf"].to_numpy() ** 0.5 * letters**0.25))
    for method in methods:
        encoder_weight, latent_weight, sparse_weight = np.sqrt(MIXES[method], dtype=np.float32)
        dense, sparse = latent_weight * latent, words
        if encoder_weight:
            assert embeddings is not None
            # What all of a catalogue's embeddings share says nothing about any two of them.
            centred = unit_rows(embeddings) - unit_rows(embeddings).mean(axis=0) * plan.centres_embeddings
            dense = unit_rows(np.hstack([encoder_weight * unit_rows(centred), *([dense] if latent_weight else [])]))
            if plan.smooths_embeddings:
                dense = search.smoothed(dense, NEIGHBOR_WEIGHT)
            dense = np.hypot(encoder_weight, latent_weight) * dense
        elif plan.compares_ngrams:
            sparse = unit_rows(sp.hstack([words, unit_rows(ngrams.multiplied_out().sorted_indices())], format="csr"))
        spaces[method] = Space(dense.astype(np.float32), sparse * sparse_weight, words, vocabulary)
    return spaces
