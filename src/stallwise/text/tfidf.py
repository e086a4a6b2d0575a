"""TF-IDF of words and word pairs, as scikit-learn's TfidfVectorizer with sublinear_tf, but on integer token ids.

A vocabulary is a table with one row for each column of the matrix, the words first and then the pairs:
`term`, its text; `pair`, a pair's key or -1 for a word; and `idf`, which is 0 for a term of one text only.
A pair's key packs the numbers of its two words into one integer, so that pairs are counted without making strings.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, Floats, Integers, positions, scale_columns, slices, unit_rows, with_data
from stallwise.numerics.lookup import Index, once_per_object
from stallwise.runtime.parallel import in_parallel
from stallwise.text.tokens import TokenStream, count_matrix

MAX_WORDS, MAX_PAIRS = 200_000, 300_000
BLOCK_TEXTS = 25_000
_WORD_BITS = 32


def learn_words(
    words: TokenStream, pairs: bool = True, is_counted: Booleans | None = None
) -> tuple[pa.Table, sp.csr_matrix]:
    """The vocabulary of the terms that occur twice or more, the most frequent first, and the texts' TF-IDF rows."""
    known_words = _frequent_words(words)
    word_ids = positions(words.types, known_words)[words.ids]
    pair_keys = _frequent_pairs(word_ids, words.offsets) if pairs else np.zeros(0, np.int64)
    counts = _count_terms(word_ids, words.offsets, len(known_words), Index(pa.array(pair_keys)))
    document_frequencies, text_count = count_texts(counts, is_counted)
    firsts, seconds = (known_words.take(ids) for ids in np.divmod(pair_keys, 2**_WORD_BITS))
    pair_terms = pc.binary_join_element_wise(firsts, seconds, pa.scalar(" ", known_words.type))
    vocabulary = pa.table(
        {
            "term": pa.concat_arrays([known_words, pair_terms]),
            "pair": np.append(np.full(len(known_words), -1), pair_keys),
            "idf": smoothed_idf(document_frequencies, text_count) * (document_frequencies >= 2),
        }
    )
    return vocabulary, _tfidf_rows(counts, vocabulary)


def word_counts(words: TokenStream, vocabulary: pa.Table) -> sp.csr_matrix:
    """How often each text has each term of the vocabulary."""
    known_words, pair_keys = _words_and_pairs(vocabulary)
    return _count_terms(known_words.positions(words.types)[words.ids], words.offsets, len(known_words), pair_keys)


def word_rows(words: TokenStream, vocabulary: pa.Table) -> sp.csr_matrix:
    return _tfidf_rows(word_counts(words, vocabulary), vocabulary)


def count_texts(counts: sp.csr_matrix, is_counted: Booleans | None) -> tuple[Integers, int]:
    """How many of the counted texts have each column, and how many there are."""
    if is_counted is None:
        return counts.getnnz(axis=0), counts.shape[0]
    return counts.getnnz(axis=0) - counts[np.flatnonzero(~is_counted)].getnnz(axis=0), int(is_counted.sum())


def most_frequent(counts: Floats | Integers, limit: int) -> Integers:
    """The positions of the largest counts of two or more. Equal ones keep their order."""
    repeated = np.flatnonzero(counts >= 2)
    return repeated[np.argsort(-counts[repeated], kind="stable")[:limit]]


def smoothed_idf(document_frequencies: Floats | Integers, text_count: int) -> Floats:
    return (1 + np.log((1 + text_count) / (1 + document_frequencies))).astype(np.float32)


def sublinear_tf(counts: sp.csr_matrix) -> sp.csr_matrix:
    return with_data(counts, 1 + np.log(counts.data))


@once_per_object
def idf_of(vocabulary: pa.Table) -> Floats:
    return vocabulary["idf"].to_numpy()


@once_per_object
def _words_and_pairs(vocabulary: pa.Table) -> tuple[Index, Index]:
    word_count = int(np.sum(vocabulary["pair"].to_numpy() < 0))
    return Index(vocabulary["term"][:word_count]), Index(vocabulary["pair"][word_count:])


def _frequent_words(words: TokenStream) -> pa.Array:
    # Ties go alphabetically, which makes the vocabulary independent of the order of the texts.
    alphabetical = pc.sort_indices(words.types).to_numpy().astype(np.int64)
    counts = np.bincount(words.ids, minlength=len(alphabetical))
    return words.types.take(alphabetical[most_frequent(counts[alphabetical], MAX_WORDS)])


def _frequent_pairs(word_ids: Integers, offsets: Integers) -> Integers:
    keys, counts = np.unique(_pair_keys(word_ids, offsets), return_counts=True)
    return keys[most_frequent(counts * (keys >= 0), MAX_PAIRS)]


def _pair_keys(word_ids: Integers, offsets: Integers) -> Integers:
    """For each token, the key of its pair with the next. Negative where either is unknown or the text ends."""
    following = np.append(word_ids[1:], -1)[: len(word_ids)]
    following[offsets[offsets > 0] - 1] = -1
    return word_ids.astype(np.int64) << _WORD_BITS | following


def _count_terms(word_ids: Integers, offsets: Integers, word_count: int, pair_keys: Index) -> sp.csr_matrix:
    if not len(pair_keys):
        return count_matrix(word_ids, offsets, word_count)

    def count_block(texts: slice) -> sp.csr_matrix:
        starts = offsets[texts.start : texts.stop + 1]
        words, starts = word_ids[starts[0] : starts[-1]], starts - starts[0]
        pairs = pair_keys.positions(pa.array(_pair_keys(words, starts)))
        # Each token gives two columns: its word's and its pair's.
        columns = np.column_stack([words, np.where(pairs >= 0, pairs + word_count, -1)]).ravel()
        return count_matrix(columns, 2 * starts, word_count + len(pair_keys))

    blocks = in_parallel(count_block, slices(len(offsets) - 1, BLOCK_TEXTS) or [slice(0, 0)])
    return sp.vstack(blocks, "csr") if len(blocks) > 1 else blocks[0]


def _tfidf_rows(counts: sp.csr_matrix, vocabulary: pa.Table) -> sp.csr_matrix:
    rows = scale_columns(sublinear_tf(counts), idf_of(vocabulary))
    rows.eliminate_zeros()
    return unit_rows(rows)
