"""Texts as streams of numbered tokens, in any script. Patterns run once for each distinct token."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.numerics.arrays import Floats, Integers, spans
from stallwise.text.characters import Replacer

# A listing's sense is in its first pages, and one pasted book must not set the cost.
MAX_CHARACTERS = 10_000
# These scripts put no spaces between words, so there a character is a token and a pair is a word. So is an emoji.
_SINGLES = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{So}\p{Sc}]"
_SPACE_OUT_WORDS = Replacer({r"[^\pL\pN\pM\p{So}\p{Sc}]+|\x{fe0f}": " ", _SINGLES: r" \0 "})
# Within a word as people read it: men's, t-shirt, 5.5, h&m.
_JOINERS = r"'\x{2019}.&-"


@dataclass(frozen=True)
class TokenStream:
    """`types` are the distinct tokens, and text i is `types[ids[offsets[i]:offsets[i + 1]]]`."""

    types: pa.Array
    ids: Integers
    offsets: Integers

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    def counts(self) -> sp.csr_matrix:
        return count_matrix(self.ids, self.offsets, len(self.types))

    def totals(self, value_of_type: np.ndarray) -> Floats:
        running = np.append(0, np.cumsum(value_of_type[self.ids], dtype=np.float64))
        return np.diff(running[self.offsets])


@dataclass(frozen=True)
class Tokens:
    """`chunks` lie between spaces and keep their punctuation. `words` do not. Only `cased` keeps capitals."""

    cased: TokenStream
    chunks: TokenStream
    words: TokenStream

    def __len__(self) -> int:
        return len(self.words.lengths)


def tokenize(texts: pa.Array | pa.ChunkedArray) -> Tokens:
    texts = pa.chunked_array(texts if isinstance(texts, pa.ChunkedArray) else [texts]).cast(pa.large_string())
    texts = texts.fill_null("").combine_chunks()
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_CHARACTERS:
        texts = pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS)
    cased = _split(texts)
    lowered = pc.utf8_lower(pc.utf8_normalize(cased.types, "NFKC")).dictionary_encode()
    # In alphabetical order, a text's chunks are summed in the same order whatever other texts are in its batch.
    order = pc.sort_indices(lowered.dictionary).to_numpy()
    numbers = np.argsort(order).astype(np.int32)[lowered.indices.to_numpy()]
    chunks = TokenStream(lowered.dictionary.take(order), numbers[cased.ids], cased.offsets)

    within = _split(_SPACE_OUT_WORDS(chunks.types))
    lengths = within.lengths[chunks.ids]
    ids = within.ids[spans(within.offsets[chunks.ids], lengths)]
    return Tokens(cased, chunks, TokenStream(within.types, ids, np.append(0, np.cumsum(lengths))[chunks.offsets]))


def whole_words(texts: pa.Array) -> TokenStream:
    """Words to show to a reader, which unlike those of `tokenize` are not split at a hyphen or an apostrophe."""
    # Two spaces, since one may go with the mark before it and one with the mark after.
    spaced = pc.replace_substring_regex(texts, rf"[^\pL\pN\pM{_JOINERS}]+|\x{{fe0f}}|[{_JOINERS}]{{2,}}", "  ")
    return _split(pc.replace_substring_regex(spaced, rf"(^| )[{_JOINERS}]|[{_JOINERS}]( |$)", " "))


def list_items(texts: pa.Array) -> TokenStream:
    """Of lists as they are written: `Wifi, Pool`, `wifi|pool`, `["Wifi", "Pool"]` or `{Wifi,Pool}`."""
    cut = pc.utf8_slice_codeunits(texts.cast(pa.large_string()).fill_null(""), 0, MAX_CHARACTERS)
    lists = pc.split_pattern(pc.replace_substring_regex(pc.utf8_lower(cut), r"[;|\n]", ","), ",")
    return _stream(lists, pc.utf8_trim(lists.flatten(), " \t\r\"'[]{}#"))


def _split(texts: pa.Array) -> TokenStream:
    lists = pc.utf8_split_whitespace(texts)
    return _stream(lists, lists.flatten())


def _stream(lists: pa.Array, pieces: pa.Array) -> TokenStream:
    is_kept = pc.binary_length(pieces).to_numpy() > 0
    encoded = (pieces if is_kept.all() else pieces.filter(is_kept)).dictionary_encode()
    offsets = np.append(0, np.cumsum(is_kept))[lists.offsets.to_numpy()]
    return TokenStream(encoded.dictionary, encoded.indices.to_numpy(), offsets)


def count_matrix(columns: Integers, offsets: Integers, width: int) -> sp.csr_matrix:
    """How often each row has each column. A column of -1 is not counted."""
    is_known = columns >= 0
    offsets = np.append(0, np.cumsum(is_known))[offsets]
    ones = np.ones(offsets[-1], np.float32)
    counts = sp.csr_matrix((ones, columns[is_known], offsets), (len(offsets) - 1, width))
    # Going by columns and back sorts each row in linear time, but takes a pass over all the columns.
    counts = counts.tocsc() if 10 * len(ones) > width else counts
    counts.sum_duplicates()
    return counts.tocsr()
