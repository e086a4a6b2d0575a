"""From rows of the macro listing_features to the blocks of a sparse design matrix."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, Floats, Integers, positions
from stallwise.numerics.factored import Block, Factored
from stallwise.runtime.parallel import in_parallel
from stallwise.text.counts import text_counts
from stallwise.text.ngrams import learn_ngrams, ngram_rows
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import tokenize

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
    # One row for each level of each categorical feature: key, value and count_all. A key's commonest comes first.
    levels: pa.Table
    number_names: list[str]
    # Numbers by KNOTS.
    knots: Floats

    @property
    def categorical_names(self) -> list[str]:
        return self.levels["key"].unique().to_pylist()


@dataclass(frozen=True)
class TextFeatures:
    words: Block
    ngrams: Block
    counts: dict[str, Floats]


@dataclass(frozen=True)
class Features:
    # In the order of TEXTS.
    texts: list[TextFeatures]
    one_hot: Block
    splines: Block
    numbers: Floats
    # For each categorical feature, the row of the listing's value in the encoding's `levels`, or -1.
    levels: Integers

    def __len__(self) -> int:
        return len(self.numbers)

    def without(self, categorical: int) -> "Features":
        """As if no listing had a value of this categorical feature."""
        levels = self.levels.copy()
        levels[:, categorical] = -1
        return replace(self, levels=levels, one_hot=_one_hot(levels, self.one_hot.width))

    def design(self) -> Factored:
        words, ngrams = [text.words for text in self.texts], [text.ngrams for text in self.texts]
        return Factored([*words, *ngrams, self.one_hot, self.splines])


def learn_features(listings: pa.Table, is_counted: Booleans | None = None) -> tuple[Encoding, Features]:
    """Count only one of several copies, or its own words would pass for ones that a new listing may share."""

    def learn_text(name: str) -> tuple[Vocabularies, TextFeatures]:
        tokens = tokenize(listings[name])
        words, word_matrix = learn_words(tokens.words, is_counted=is_counted)
        ngrams, ngram_block = learn_ngrams(tokens.chunks, is_counted)
        return Vocabularies(words, ngrams), TextFeatures(
            Block(word_matrix), ngram_block, text_counts(name, tokens, words)
        )

    learned = in_parallel(learn_text, TEXTS)
    texts = [features for _, features in learned]
    columns = _number_columns(listings, texts)
    known = {name: column[~np.isnan(column)] for name, column in sorted(columns.items())}
    varying = [
        name for name, values in known.items() if len(values) and (len(values) < len(listings) or np.ptp(values))
    ]
    levels = _entries(listings, "categoricals").group_by(["key", "value"]).aggregate([([], "count_all")])
    encoding = Encoding(
        vocabularies={name: vocabularies for name, (vocabularies, _) in zip(TEXTS, learned, strict=True)},
        levels=levels.sort_by([("key", "ascending"), ("count_all", "descending"), ("value", "ascending")]),
        number_names=varying,
        knots=np.array([np.quantile(known[name], KNOTS) for name in varying]).reshape(-1, len(KNOTS)),
    )
    return encoding, _assemble(encoding, listings, texts, columns)


def features_of(encoding: Encoding, listings: pa.Table) -> Features:
    def read_text(name: str) -> TextFeatures:
        tokens, vocabularies = tokenize(listings[name]), encoding.vocabularies[name]
        return TextFeatures(
            Block(word_rows(tokens.words, vocabularies.words)),
            ngram_rows(tokens.chunks, vocabularies.ngrams),
            text_counts(name, tokens, vocabularies.words),
        )

    texts = in_parallel(read_text, TEXTS)
    return _assemble(encoding, listings, texts, _number_columns(listings, texts))


def _entries(listings: pa.Table, column: str) -> pa.Table:
    lists = listings[column].combine_chunks()
    entries = lists.flatten()
    return pa.table({"row": lists.value_parent_indices(), "key": entries.field("key"), "value": entries.field("value")})


def _number_columns(listings: pa.Table, texts: list[TextFeatures]) -> dict[str, Floats]:
    given = _entries(listings, "numbers")
    keys = given["key"].combine_chunks().dictionary_encode()
    numbers = np.full((len(keys.dictionary), len(listings)), np.nan)
    numbers[keys.indices.to_numpy(), given["row"].to_numpy()] = given["value"].to_numpy()
    columns = dict(zip(keys.dictionary.to_pylist(), numbers, strict=True))
    return columns | {name: column for text in texts for name, column in text.counts.items()}


def _assemble(
    encoding: Encoding, listings: pa.Table, texts: list[TextFeatures], columns: dict[str, Floats]
) -> Features:
    numbers = np.full((len(listings), len(encoding.number_names)), np.nan)
    for column, name in enumerate(encoding.number_names):
        numbers[:, column] = columns.get(name, np.nan)

    known, given = encoding.levels, _entries(listings, "categoricals")
    level = positions(_joined(given), _joined(known))
    row, level = given["row"].to_numpy()[level >= 0], level[level >= 0]
    levels = np.full((len(listings), len(encoding.categorical_names)), -1, np.int32)
    levels[row, positions(known["key"], known["key"].unique())[level]] = level
    return Features(texts, _one_hot(levels, len(known)), _splines(numbers, encoding.knots), numbers, levels)


def _one_hot(levels: Integers, width: int) -> Block:
    places = np.nonzero(levels >= 0)[0], levels[levels >= 0]
    return Block(sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (len(levels), width)))


def _splines(numbers: Floats, knots: Floats) -> Block:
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
    # The coefficients are first differences from knot to knot, so that the ridge's penalty smooths, as in P-splines.
    differences = np.eye(width)
    differences[:-1, :-1] = np.tri(width - 1) - 0.5
    differences[:, 0] = 0
    return Block(hats, sp.csr_matrix(sp.kron(sp.eye(numbers.shape[1]), NUMBER_WEIGHT * differences), dtype=np.float32))


def _joined(levels: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(levels["key"], levels["value"], "\x1f")
