"""The words of attributes such as an author or an edition, and the items of lists such as tags or amenities."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.listing_model.levels import entries
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import TokenStream, list_items, tokenize

# An attribute is a list if its values have this many items on average.
MIN_LIST_ITEMS = 2.0
# Ends the name of the number that counts a list's items.
ITEM_COUNT = ":items"


@dataclass(frozen=True)
class PhraseVocabulary:
    is_list: bool
    # Its digits are then no words.
    holds_number: bool
    terms: pa.Table


@dataclass(frozen=True)
class Phrases:
    """Of one attribute."""

    # Null where a listing has none.
    texts: pa.Array
    tfidf: sp.csr_matrix
    # Of a list.
    item_counts: Floats | None

    @classmethod
    def of(cls, texts: pa.Array, stream: TokenStream, is_list: bool, tfidf: sp.csr_matrix) -> Self:
        return cls(texts, tfidf, stream.lengths.astype(float) if is_list else None)


def learn_phrases(
    listings: pa.Table, is_counted: Booleans | None, number_names: Container[str]
) -> tuple[dict[str, PhraseVocabulary], dict[str, Phrases]]:
    vocabularies, phrases = {}, {}
    for name, texts in sorted(_given(listings).items()):
        items = list_items(texts)
        is_list = bool(len(items.ids) >= MIN_LIST_ITEMS * np.count_nonzero(items.lengths)) and name not in number_names
        stream = items if is_list else _words(texts, name in number_names)
        terms, tfidf = learn_words(stream, not is_list, is_counted)
        vocabularies[name], phrases[name] = (
            PhraseVocabulary(is_list, name in number_names, terms),
            Phrases.of(texts, stream, is_list, tfidf),
        )
    return vocabularies, phrases


def phrases_of(vocabularies: dict[str, PhraseVocabulary], listings: pa.Table) -> dict[str, Phrases]:
    given, phrases = _given(listings) if vocabularies else {}, {}
    for name, vocabulary in vocabularies.items():
        texts = given.get(name, pa.nulls(len(listings), pa.string()))
        stream = list_items(texts) if vocabulary.is_list else _words(texts, vocabulary.holds_number)
        phrases[name] = Phrases.of(texts, stream, vocabulary.is_list, word_rows(stream, vocabulary.terms))
    return phrases


def _words(texts: pa.Array, holds_number: bool) -> TokenStream:
    return tokenize(pc.replace_substring_regex(texts, r"\d+", " ") if holds_number else texts).words


def _given(listings: pa.Table) -> dict[str, pa.Array]:
    given = entries(listings, "phrases")
    keys, values = given["key"].combine_chunks().dictionary_encode(), given["value"].combine_chunks()
    places = np.full((len(keys.dictionary), len(listings)), -1, np.int32)
    places[keys.indices.to_numpy(), given["row"].to_numpy()] = np.arange(len(given))
    return {
        name: values.take(pa.array(at, mask=at < 0))
        for name, at in zip(keys.dictionary.to_pylist(), places, strict=True)
    }
