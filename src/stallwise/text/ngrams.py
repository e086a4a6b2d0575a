"""TF-IDF of character 2- to 5-grams within word boundaries, as scikit-learn's analyzer char_wb.

A chunk is what lies between two spaces. A text's n-grams are those of its chunks, so the matrix of texts by n-grams is
the product of texts by chunks and chunks by n-grams. Those are twenty times sparser, and are not multiplied out.

A vocabulary is a table with the `hash` and the `idf` of each n-gram.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, Integers, scale_columns, scale_rows, squared_lengths
from stallwise.numerics.factored import Block
from stallwise.numerics.lookup import index_of, once_per_object
from stallwise.text.tfidf import count_texts, idf_of, most_frequent, smoothed_idf, sublinear_tf
from stallwise.text.tokens import TokenStream, count_matrix

LENGTHS = np.arange(2, 6)
MAX_NGRAMS, MIN_TEXTS = 200_000, 3
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


def learn_ngrams(chunks: TokenStream, is_counted: Booleans | None = None) -> tuple[pa.Table, Block]:
    """The vocabulary of the most frequent n-grams, and the texts' TF-IDF rows."""
    chunk_counts, (hashes, offsets) = chunks.counts(), _ngram_hashes(chunks.types)
    encoded = pa.array(hashes).dictionary_encode()
    distinct_hashes, ngram_ids = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
    texts_of_chunk, text_count = count_texts(chunk_counts, is_counted)
    occurrences = np.bincount(ngram_ids, np.repeat(texts_of_chunk, np.diff(offsets)), len(distinct_hashes))

    # Ties go by hash, which makes the vocabulary independent of the order of the texts.
    frequent = np.flatnonzero(occurrences >= MIN_TEXTS)
    frequent = frequent[np.argsort(distinct_hashes[frequent])]
    kept = frequent[most_frequent(occurrences[frequent], MAX_NGRAMS)]
    column_of_ngram = np.full(len(distinct_hashes), -1, np.int32)
    column_of_ngram[kept] = np.arange(len(kept))

    # A text with an n-gram in two chunks was counted twice. If occurrences fall on texts as a Poisson process, a share
    # of 1 - exp(-occurrences / texts) has at least one.
    text_count = max(text_count, 1)
    document_frequencies = -text_count * np.expm1(-occurrences[kept] / text_count)
    vocabulary = pa.table({"hash": distinct_hashes[kept], "idf": smoothed_idf(document_frequencies, text_count)})
    return vocabulary, _tfidf_block(chunk_counts, column_of_ngram[ngram_ids], offsets, vocabulary)


def ngram_rows(chunks: TokenStream, vocabulary: pa.Table) -> Block:
    chunk_counts, hashes, offsets = _counts_and_hashes(chunks)
    columns = index_of(vocabulary).positions(hashes.dictionary)[hashes.indices.to_numpy()]
    return _tfidf_block(chunk_counts, columns, offsets, vocabulary)


@once_per_object
def _counts_and_hashes(chunks: TokenStream) -> tuple[sp.csr_matrix, pa.DictionaryArray, Integers]:
    """Several models may read the same texts."""
    hashes, offsets = _ngram_hashes(chunks.types)
    return chunks.counts(), pa.array(hashes).dictionary_encode(), offsets


def _ngram_hashes(chunks: pa.Array) -> tuple[Integers, Integers]:
    """The hashes of each chunk's n-grams, with a space at each of its ends, and the offsets where each chunk's begin.

    A polynomial rolling hash over all the code points at once gives each length from the one before.
    """
    space = pa.scalar(" ", chunks.type)
    padded = pc.binary_join_element_wise(space, chunks, space, pa.scalar("", chunks.type))
    code_points = np.frombuffer("".join(padded.to_pylist()).encode("utf-32-le"), np.uint32).astype(np.uint64)
    chunk_lengths = pc.utf8_length(padded).to_numpy()
    left_in_chunk = np.repeat(np.cumsum(chunk_lengths), chunk_lengths) - np.arange(len(code_points))
    hashes, rolling = np.empty((len(code_points), len(LENGTHS)), np.uint64), code_points
    for column, length in enumerate(LENGTHS):
        rolling = hashes[:, column] = rolling * _HASH_BASE + np.roll(code_points, 1 - length)
    ngram_counts = np.maximum(chunk_lengths[:, None] + 1 - LENGTHS, 0).sum(axis=1)
    return hashes[left_in_chunk[:, None] >= LENGTHS], np.append(0, np.cumsum(ngram_counts))


def _tfidf_block(chunk_counts: sp.csr_matrix, columns: Integers, offsets: Integers, vocabulary: pa.Table) -> Block:
    """A row is normalised as if its chunks shared no n-gram, since its exact norm would need the product."""
    ngram_counts = count_matrix(columns, offsets, len(vocabulary))
    chunks_by_ngrams = scale_columns(sublinear_tf(ngram_counts), idf_of(vocabulary))
    texts_by_chunks = sublinear_tf(chunk_counts)
    norms = np.sqrt(squared_lengths(texts_by_chunks, squared_lengths(chunks_by_ngrams)))
    return Block(scale_rows(texts_by_chunks, 1 / np.maximum(norms, 1e-10)), chunks_by_ngrams)
