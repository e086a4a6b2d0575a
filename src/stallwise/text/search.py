"""Holding one text against many, by the cosine of their words' TF-IDF.

Unlike a model's vocabulary, this keeps the words of a single text: a model number may be on just one other listing.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Booleans, Floats, scale_columns, unit_rows
from stallwise.numerics.lookup import Index
from stallwise.text.tfidf import smoothed_idf, sublinear_tf
from stallwise.text.tokens import tokenize


@dataclass(frozen=True)
class TextMatch:
    has_words: bool
    cosines: Floats
    # Whether each text has the same words in the same order, or like the wanted one has none.
    is_same: Booleans


class TextSearch:
    def __init__(self, texts: pa.ChunkedArray) -> None:
        self._words = tokenize(texts).words
        counts, self._index = self._words.counts(), Index(self._words.types)
        # The last is that of a word which no text has.
        self._idf = smoothed_idf(np.append(counts.getnnz(axis=0), 0), len(texts))
        self._by_word = unit_rows(scale_columns(sublinear_tf(counts), self._idf[:-1])).tocsc()

    def match(self, text: pa.ChunkedArray) -> TextMatch:
        words = tokenize(text).words
        columns = self._index.positions(words.types)
        weights = unit_rows(scale_columns(sublinear_tf(words.counts()), self._idf[columns])).toarray()[0]
        cosines = self._by_word[:, columns[columns >= 0]] @ weights[columns >= 0]

        is_same = (self._words.lengths == len(words.ids)) & ((cosines > 0.999) | (len(words.ids) == 0))
        places = self._words.offsets[:-1][is_same, None] + np.arange(len(words.ids))
        is_same[is_same] = (self._words.ids[places] == columns[words.ids]).all(axis=1)
        return TextMatch(len(words.ids) > 0, cosines, is_same)
