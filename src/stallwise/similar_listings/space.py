"""Texts as vectors: dense ones, in which neighbors are searched for, and sparse ones, which tell close
neighbors apart.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, scale_columns, unit_rows
from stallwise.factored import Block, Factored, principal_rows
from stallwise.nearest import smoothed
from stallwise.parallel import in_parallel
from stallwise.text.tfidf import learn_grams, learn_words
from stallwise.text.tokens import tokenize
from stallwise.top_k import LIST_LENGTH

# Up to this many texts, the sparse vectors hold character n-grams as well as words, and the dense ones are twice as
# wide.
MAX_FINE_TEXTS = 60_000
DIMENSIONS = 128
# The shares of the similarity that come from the encoder, from the latent directions and from the sparse vectors.
MIXES = {"mixed": (0.8, 0.12, 0.08), "words": (0.0, 0.2, 0.8), "encoder": (1.0, 0.0, 0.0)}
_PAIRS = 20_000


@dataclass(frozen=True)
class Space:
    """Two texts' similarity is the dot product of their dense rows plus that of their sparse rows."""

    dense: Floats
    sparse: sp.csr_matrix
    words: sp.csr_matrix
    vocabulary: pa.Table

    def similarities(self, rows: Integers, others: Integers) -> Floats:
        def of_pairs(start: int) -> Floats:
            left, right = rows[start : start + _PAIRS], others[start : start + _PAIRS]
            shared = np.asarray(self.sparse[left].multiply(self.sparse[right]).sum(axis=1)).ravel()
            return np.einsum("ij,ij->i", self.dense[left], self.dense[right]) + shared

        return np.concatenate([np.zeros(0, np.float32), *in_parallel(of_pairs, range(0, len(rows), _PAIRS))])


def make_spaces(texts: pa.ChunkedArray, embeddings: Floats | None, methods: list[str]) -> dict[str, Space]:
    tokens, is_fine = tokenize(texts), len(texts) <= MAX_FINE_TEXTS
    (vocabulary, words), (_, grams) = learn_words(tokens.words, pairs=False), learn_grams(tokens.chunks)
    del tokens
    directions, sizes = principal_rows(Factored([Block(words), grams.scaled(1.5)]), DIMENSIONS * (1 + is_fine), 2)
    latent, spaces = unit_rows(directions * np.sqrt(sizes).astype(np.float32)), {}
    # The directions hold what the common words say. Rare and long ones tell close neighbors apart.
    letters = np.minimum(pc.utf8_length(vocabulary["term"]).to_numpy(), 10)
    words = unit_rows(scale_columns(words, vocabulary["idf"].to_numpy() ** 0.5 * letters**0.25))
    for method in methods:
        encoded, latent_weight, sparse_weight = np.sqrt(MIXES[method], dtype=np.float32)
        dense, sparse = latent_weight * latent, words
        if encoded:
            assert embeddings is not None
            # What all of a catalogue's embeddings share says nothing about any two of them.
            centred = unit_rows(embeddings) - unit_rows(embeddings).mean(axis=0) * (len(texts) > 10 * LIST_LENGTH)
            dense = unit_rows(
                np.hstack([encoded * unit_rows(centred), dense[:, : dense.shape[1] * bool(latent_weight)]])
            )
            dense = np.hypot(encoded, latent_weight) * (
                smoothed(dense, 0.7) if len(texts) > 50 * LIST_LENGTH else dense
            )
        elif is_fine:
            sparse = unit_rows(sp.hstack([words, unit_rows(grams.multiplied_out().sorted_indices())], format="csr"))
        spaces[method] = Space(dense.astype(np.float32), sparse * sparse_weight, words, vocabulary)
    return spaces
