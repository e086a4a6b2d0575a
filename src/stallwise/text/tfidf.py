"""TF-IDF of words, word pairs and character n-grams, with vocabularies that can be stored as tables.

A text's n-grams are those of its chunks, so their matrix is the product of two that are twenty times sparser. It is
kept as that product.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, positions, scale_columns, scale_rows, slices, squared_lengths, unit_rows
from stallwise.factored import Block
from stallwise.parallel import in_parallel
from stallwise.text.tokens import Stream, count_matrix

MAX_WORDS, MAX_PAIRS, MAX_GRAMS = 200_000, 300_000, 200_000
GRAM_LENGTHS = range(2, 6)
BLOCK_TEXTS = 25_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def learn_words(words: Stream, pairs: bool = True) -> tuple[pa.Table, sp.csr_matrix]:
    """The words, and then the pairs, that two texts or more have, the commonest first; and the texts' rows."""
    # Numbering the words in order makes the vocabulary independent of the order of the texts.
    order = pc.sort_indices(words.spellings).to_numpy().astype(np.int64)
    counts = np.bincount(words.ids, minlength=len(order))
    known = words.spellings.take(order[_commonest(counts[order], MAX_WORDS)])
    ids = positions(words.spellings, known)[words.ids]
    keys, repeats = np.unique(_pair_keys(ids, words.offsets) if pairs else np.zeros(0, np.int64), return_counts=True)
    keys = keys[_commonest(repeats * (keys >= 0), MAX_PAIRS)]
    matrix = _word_counts(ids, words.offsets, len(known), keys)
    text_counts = matrix.getnnz(axis=0)
    joined = pc.binary_join_element_wise(
        known.take(keys >> 32), known.take(keys & 0xFFFFFFFF), pa.scalar(" ", known.type)
    )
    vocabulary = pa.table(
        {
            "term": pa.concat_arrays([known, joined]),
            "pair": np.append(np.full(len(known), -1), keys),
            "idf": _idf(text_counts, matrix.shape[0]) * (text_counts >= 2),
        }
    )
    return vocabulary, _weighted(matrix, vocabulary)


def word_counts(words: Stream, vocabulary: pa.Table) -> sp.csr_matrix:
    keys = vocabulary["pair"].to_numpy()
    word_count = int(np.sum(keys < 0))
    ids = positions(words.spellings, vocabulary["term"][:word_count])[words.ids]
    return _word_counts(ids, words.offsets, word_count, keys[word_count:])


def word_rows(words: Stream, vocabulary: pa.Table) -> sp.csr_matrix:
    return _weighted(word_counts(words, vocabulary), vocabulary)


def learn_grams(chunks: Stream) -> tuple[pa.Table, Block]:
    """The character n-grams, by hash, that three texts or more have; and the texts' rows."""
    counts, (hashes, offsets) = chunks.counts(), _gram_hashes(chunks.spellings)
    encoded = pa.array(hashes).dictionary_encode()
    distinct, gram = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
    # A text that has an n-gram in two chunks counts twice, which the usual bound on shares then corrects.
    seen = np.bincount(gram, np.repeat(counts.getnnz(axis=0), np.diff(offsets)), len(distinct))
    order = np.flatnonzero(seen >= 3)
    order = order[np.argsort(distinct[order])]
    kept, column = order[_commonest(seen[order], MAX_GRAMS)], np.full(len(distinct), -1, np.int32)
    column[kept] = np.arange(len(kept))
    text_count = max(counts.shape[0], 1)
    idf = _idf(-text_count * np.expm1(-seen[kept] / text_count), text_count)
    vocabulary = pa.table({"hash": distinct[kept], "idf": idf})
    return vocabulary, _gram_block(counts, column[gram], offsets, vocabulary)


def gram_rows(chunks: Stream, vocabulary: pa.Table) -> Block:
    hashes, offsets = _gram_hashes(chunks.spellings)
    return _gram_block(chunks.counts(), positions(pa.array(hashes), vocabulary["hash"]), offsets, vocabulary)


def _commonest(counts: Floats | Integers, most: int) -> Integers:
    repeated = np.flatnonzero(counts >= 2)
    return repeated[np.argsort(-counts[repeated], kind="stable")[:most]]


def _idf(text_counts: Floats, text_count: int) -> Floats:
    return (1 + np.log((1 + text_count) / (1 + text_counts))).astype(np.float32)


def _pair_keys(ids: Integers, offsets: Integers) -> Integers:
    """For each token, its pair with the next, or a negative number where there is none."""
    following = np.append(ids[1:], -1)[: len(ids)]
    following[offsets[offsets > 0] - 1] = -1
    return ids.astype(np.int64) << 32 | following


def _word_counts(ids: Integers, offsets: Integers, word_count: int, keys: Integers) -> sp.csr_matrix:
    if not len(keys):
        return count_matrix(ids, offsets, word_count)

    def of_texts(texts: slice) -> sp.csr_matrix:
        starts = offsets[texts.start : texts.stop + 1]
        words, starts = ids[starts[0] : starts[-1]], starts - starts[0]
        pairs = positions(pa.array(_pair_keys(words, starts)), pa.array(keys))
        both = np.column_stack([words, np.where(pairs >= 0, pairs + word_count, -1)]).ravel()
        return count_matrix(both, 2 * starts, word_count + len(keys))

    return sp.vstack(in_parallel(of_texts, slices(len(offsets) - 1, BLOCK_TEXTS) or [slice(0, 0)]), "csr")


def _damped(counts: sp.csr_matrix) -> sp.csr_matrix:
    return sp.csr_matrix((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape)


def _weighted(counts: sp.csr_matrix, vocabulary: pa.Table) -> sp.csr_matrix:
    rows = scale_columns(_damped(counts), vocabulary["idf"].to_numpy())
    rows.eliminate_zeros()
    return unit_rows(rows)


def _gram_hashes(spellings: pa.Array) -> tuple[Integers, Integers]:
    """The hashes of each spelling's n-grams, with a space at each end, and where each spelling's begin."""
    space = pa.scalar(" ", spellings.type)
    padded = pc.binary_join_element_wise(space, spellings, space, pa.scalar("", spellings.type))
    codes = np.frombuffer("".join(padded.to_pylist()).encode("utf-32-le"), np.uint32).astype(np.uint64)
    lengths = pc.utf8_length(padded).to_numpy()
    room = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(codes))
    hashes, running = np.empty((len(codes), len(GRAM_LENGTHS)), np.uint64), codes
    for column, length in enumerate(GRAM_LENGTHS):
        running = hashes[:, column] = running * _MULTIPLIER + np.roll(codes, 1 - length)
    gram_counts = np.maximum(lengths[:, None] + 1 - np.array(GRAM_LENGTHS), 0).sum(axis=1)
    return hashes[room[:, None] >= np.array(GRAM_LENGTHS)], np.append(0, np.cumsum(gram_counts))


def _gram_block(counts: sp.csr_matrix, columns: Integers, offsets: Integers, vocabulary: pa.Table) -> Block:
    """A row's length is reckoned as if its chunks shared no n-gram, which needs no product."""
    grams = count_matrix(columns, offsets, len(vocabulary))
    grams, counts = scale_columns(_damped(grams), vocabulary["idf"].to_numpy()), _damped(counts)
    lengths = np.sqrt(squared_lengths(counts, squared_lengths(grams)))
    return Block(scale_rows(counts, 1 / np.maximum(lengths, 1e-10)), grams)
