"""From rows of the macro listing_features to the blocks of a sparse design matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.listing_model.levels import entries, learn_levels, level_index
from stallwise.analyses.listing_model.phrases import ITEM_COUNT, Phrases, PhraseVocabulary, learn_phrases, phrases_of
from stallwise.analyses.listing_model.places import Places, learn_places
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.numerics.factored import Block, Factored
from stallwise.runtime.parallel import in_parallel
from stallwise.text.counts import text_counts
from stallwise.text.ngrams import learn_ngrams, ngram_rows
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import Tokens, TokenStream, tokenize

TEXTS = ("title", "description")
# A text's TF-IDF row has length 1, and so has a one-hot feature. Numbers count for less, as there are often many.
NUMBER_WEIGHT = 0.24
# Each number enters the linear model as a piecewise linear spline with knots at these quantiles.
KNOTS = np.array([0.005, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995])


@dataclass(frozen=True)
class Vocabularies:
    words: pa.Table
    ngrams: pa.Table


@dataclass(frozen=True)
class Encoding:
    """All that is learned of the features, without a look at the target."""

    # By the name of the text.
    vocabularies: dict[str, Vocabularies]
    # As learn_levels gives them.
    levels: pa.Table
    number_names: list[str]
    # Numbers by KNOTS.
    knots: Floats
    # For each number, what stands in for a missing value: the median, or NaN where missing values were learned from.
    fillers: Floats
    # By the name of the attribute.
    phrases: dict[str, PhraseVocabulary]
    places: Places | None

    @property
    def categorical_names(self) -> list[str]:
        return level_index(self.levels).names

    def filled(self, numbers: Floats) -> Floats:
        return np.where(np.isnan(numbers), self.fillers, numbers)


@dataclass(frozen=True)
class TextFeatures:
    words: Block
    ngrams: Block
    # The text of each column of `ngrams.left`.
    chunks: pa.Array
    # Kept for the title only.
    word_stream: TokenStream | None
    counts: dict[str, Floats]

    @classmethod
    def of(cls, name: str, tokens: Tokens, vocabularies: Vocabularies, words: sp.csr_matrix, ngrams: Block) -> Self:
        stream, counts = tokens.words if name == "title" else None, text_counts(name, tokens, vocabularies.words)
        return cls(Block(words), ngrams, tokens.chunks.types, stream, counts)


@dataclass(frozen=True)
class Features:
    # In the order of TEXTS.
    texts: list[TextFeatures]
    one_hot: Block
    splines: Block
    # NaN where a listing has none.
    numbers: Floats
    # For each categorical feature, the row of the listing's value in the encoding's `levels`, or -1.
    levels: Integers
    phrases: dict[str, Phrases]
    # Where there are coordinates.
    cells: Block | None

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def title_words(self) -> TokenStream:
        assert self.texts[0].word_stream
        return self.texts[0].word_stream

    def without(self, categorical: int) -> "Features":
        """As if no listing had a value of this categorical feature."""
        levels = self.levels.copy()
        levels[:, categorical] = -1
        return replace(self, levels=levels, one_hot=_one_hot(levels, self.one_hot.width))

    def design(self) -> Factored:
        words, ngrams = [text.words for text in self.texts], [text.ngrams for text in self.texts]
        return Factored([*words, *ngrams, *self.attribute_blocks(), self.one_hot, self.splines])

    def attribute_blocks(self) -> list[Block]:
        blocks = [Block(phrases.tfidf) for phrases in self.phrases.values()]
        return [*blocks, self.cells] if self.cells else blocks


def learn_features(
    listings: pa.Table, is_counted: Booleans | None = None, more_numbers: Mapping[str, Floats] = {}
) -> tuple[Encoding, Features]:
    """Count only one of several copies, or its own words would pass for ones that a new listing may share."""

    def learn_text(name: str) -> tuple[Vocabularies, TextFeatures]:
        tokens = tokenize(listings[name])
        words, word_matrix = learn_words(tokens.words, is_counted=is_counted)
        ngrams, ngram_block = learn_ngrams(tokens.chunks, is_counted)
        vocabularies = Vocabularies(words, ngrams)
        return vocabularies, TextFeatures.of(name, tokens, vocabularies, word_matrix, ngram_block)

    learned = in_parallel(learn_text, TEXTS)
    texts = [features for _, features in learned]
    numbers = given_numbers(listings)
    phrase_vocabularies, phrases = learn_phrases(listings, is_counted, numbers)
    columns = numbers | _counts(texts, phrases) | dict(more_numbers)
    known = {name: column[~np.isnan(column)] for name, column in sorted(columns.items())}
    varying = [
        name for name, values in known.items() if len(values) and (len(values) < len(listings) or np.ptp(values))
    ]
    encoding = Encoding(
        vocabularies={name: vocabularies for name, (vocabularies, _) in zip(TEXTS, learned, strict=True)},
        levels=learn_levels(listings),
        number_names=varying,
        knots=np.array([np.quantile(known[name], KNOTS) for name in varying]).reshape(-1, len(KNOTS)),
        fillers=np.array([np.median(columns[name]) for name in varying]),
        phrases=phrase_vocabularies,
        places=learn_places({name: columns[name] for name in varying}),
    )
    return encoding, _assemble(encoding, listings, texts, phrases, columns)


def tokenize_texts(listings: pa.Table) -> dict[str, Tokens]:
    return dict(zip(TEXTS, in_parallel(lambda name: tokenize(listings[name]), TEXTS), strict=True))


def features_of(
    encoding: Encoding,
    listings: pa.Table,
    tokens: dict[str, Tokens] | None = None,
    more_numbers: Mapping[str, Floats] = {},
) -> Features:
    """Give the `tokens` of tokenize_texts where several models read the same listings."""

    def read_text(name: str) -> TextFeatures:
        text, vocabularies = tokens[name] if tokens else tokenize(listings[name]), encoding.vocabularies[name]
        words, ngrams = word_rows(text.words, vocabularies.words), ngram_rows(text.chunks, vocabularies.ngrams)
        return TextFeatures.of(name, text, vocabularies, words, ngrams)

    texts, phrases = in_parallel(read_text, TEXTS), phrases_of(encoding.phrases, listings)
    return _assemble(
        encoding, listings, texts, phrases, given_numbers(listings) | _counts(texts, phrases) | dict(more_numbers)
    )


def given_numbers(listings: pa.Table) -> dict[str, Floats]:
    given = entries(listings, "numbers")
    keys = given["key"].combine_chunks().dictionary_encode()
    numbers = np.full((len(keys.dictionary), len(listings)), np.nan)
    numbers[keys.indices.to_numpy(), given["row"].to_numpy()] = given["value"].to_numpy()
    return dict(zip(keys.dictionary.to_pylist(), numbers, strict=True))


def _counts(texts: list[TextFeatures], phrases: dict[str, Phrases]) -> dict[str, Floats]:
    of_texts = {name: column for text in texts for name, column in text.counts.items()}
    of_lists = {name + ITEM_COUNT: each.item_counts for name, each in phrases.items() if each.item_counts is not None}
    return of_texts | of_lists


def _assemble(
    encoding: Encoding,
    listings: pa.Table,
    texts: list[TextFeatures],
    phrases: dict[str, Phrases],
    columns: dict[str, Floats],
) -> Features:
    numbers = np.full((len(listings), len(encoding.number_names)), np.nan)
    for column, name in enumerate(encoding.number_names):
        numbers[:, column] = columns.get(name, np.nan)

    levels = level_index(encoding.levels).of(listings)
    one_hot, curves = _one_hot(levels, len(encoding.levels)), splines(encoding.filled(numbers), encoding.knots)
    cells = Block(encoding.places.rows(columns, len(listings))) if encoding.places else None
    return Features(texts, one_hot, curves, numbers, levels, phrases, cells)


def _one_hot(levels: Integers, width: int) -> Block:
    places = np.nonzero(levels >= 0)[0], levels[levels >= 0]
    return Block(sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (len(levels), width)))


def splines(numbers: Floats, knots: Floats) -> Block:
    """For each number, a hat function at each knot and an indicator of a missing value."""
    width = len(KNOTS) + 1
    columns, weights = (np.empty((*numbers.shape, 2), kind) for kind in (np.int32, np.float32))
    for at, (values, all_knots) in enumerate(zip(numbers.T, knots, strict=True)):
        distinct = np.unique(all_knots)
        place = np.where(np.isnan(values), len(KNOTS), np.interp(values, distinct, np.arange(len(distinct))))
        below = np.minimum(place.astype(np.int32), width - 2)
        columns[:, at] = at * width + np.column_stack([below, below + 1])
        weights[:, at] = np.column_stack([below + 1 - place, place - below])
    offsets = np.arange(len(numbers) + 1) * 2 * numbers.shape[1]
    hats = sp.csr_matrix((weights.ravel(), columns.ravel(), offsets), (len(numbers), width * numbers.shape[1]))
    return Block(hats, _differences(numbers.shape[1]))


@cache
def _differences(number_count: int) -> sp.csr_matrix:
    """The coefficients are differences from knot to knot, so that the ridge's penalty smooths, as in P-splines."""
    differences = np.eye(len(KNOTS) + 1)
    differences[:-1, :-1] = np.tri(len(KNOTS)) - 0.5
    differences[:, 0] = 0
    return sp.csr_matrix(sp.kron(sp.eye(number_count), NUMBER_WEIGHT * differences), dtype=np.float32)
