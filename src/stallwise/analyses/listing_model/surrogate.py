"""A global surrogate: an additive model, in terms that a seller can read, that is fitted to imitate the predictions.

It has whole words and the attributes. It lacks word pairs, character n-grams and the counts of capitals and
punctuation, so whatever goes with those is put down to what it has.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.listing_model.features import KNOTS, TEXTS, Encoding, Features, TextFeatures, splines
from stallwise.analyses.listing_model.levels import SHOP
from stallwise.analyses.listing_model.phrases import ITEM_COUNT
from stallwise.analyses.listing_model.places import PLACE
from stallwise.numerics.arrays import Floats, Integers, positions, scale_columns, unit_rows
from stallwise.numerics.factored import Block, Factored
from stallwise.numerics.lookup import index_of
from stallwise.numerics.solvers import solve_ridges
from stallwise.text.counts import STOP_WORDS
from stallwise.text.tfidf import smoothed_idf
from stallwise.text.tokens import count_matrix, tokenize, whole_words

# The effect of a rarer word or level would only be its own listing's error.
MIN_LISTINGS = 3
MIN_OVERALL_LISTINGS, OVERALL_WORDS = 5, 25
# In a description, a stop word of up to this many letters is taken for a word such as "and".
FUNCTION_WORD_LETTERS = 3
# The first two levels of the category, which count toward it.
CATEGORY_PARTS = ("department", "section")
OVERALL_DRIVERS = pa.schema({"driver": pa.string(), "word": pa.string(), "effect": pa.float64()})


@dataclass(frozen=True)
class Surrogate:
    # Each whole word's `term`, and under the name of each text its idf, or 0 if it does not count there.
    words: pa.Table
    # The encoding's levels by words: those of each level's own name.
    level_words: sp.csr_matrix
    coefficients: Floats
    # Of each of `column_names`, over the known listings.
    mean_effects: Floats
    # The standard deviation of their predictions.
    spread: float
    # Each text's and column's mean absolute effect, and the words with the largest effects either way.
    overall: pa.Table

    def term_effects(self, encoding: Encoding, features: Features, attribute: str) -> sp.csr_matrix:
        """Listings by the words or items of one of the encoding's `phrases`."""
        before = list(encoding.phrases.values())[: list(encoding.phrases).index(attribute)]
        start = len(TEXTS) * len(self.words) + sum(len(each.terms) for each in before)
        tfidf = features.phrases[attribute].tfidf
        return scale_columns(tfidf, self.coefficients[start : start + tfidf.shape[1]])

    def effects(self, encoding: Encoding, features: Features) -> tuple[list[sp.csr_matrix], Floats]:
        """Listings by words for each text, and listings by `column_names` against the average listing."""
        design = _design(self.words, encoding, features, [_words_of(text) for text in features.texts])
        by_word, by_column = _effects(design, self.coefficients, encoding, features)
        return by_word, by_column - self.mean_effects


def shown_categoricals(encoding: Encoding) -> list[int]:
    return [at for at, name in enumerate(encoding.categorical_names) if name not in CATEGORY_PARTS]


def shown_numbers(encoding: Encoding) -> list[int]:
    return [at for at, name in enumerate(encoding.number_names) if name.partition("_")[0] not in TEXTS]


def column_names(encoding: Encoding) -> list[str]:
    """The drivers other than words, of which the first are `shown_categoricals`."""
    names = [encoding.categorical_names[at] for at in shown_categoricals(encoding)] + _feature_names(encoding)
    return list(dict.fromkeys(driver_of(encoding, name) for name in names))


def driver_of(encoding: Encoding, feature: str) -> str:
    """All that is read out of one attribute counts toward it."""
    if encoding.places and feature in encoding.places.names:
        return PLACE
    return "category" if feature in CATEGORY_PARTS else feature.removeprefix("attribute:").removesuffix(ITEM_COUNT)


def _feature_names(encoding: Encoding) -> list[str]:
    """Those that have an effect of their own, in the order of the design."""
    numbers = [encoding.number_names[at] for at in shown_numbers(encoding)]
    return [*encoding.phrases, *[PLACE] * bool(encoding.places), *encoding.categorical_names, *numbers]


def fit_surrogate(
    encoding: Encoding, features: Features, predictions: Floats, penalty: float, tolerance: float
) -> Surrogate:
    texts = [_words_of(text) for text in features.texts]
    words = _learn_words(texts, encoding, len(features))
    title, description, *of_attributes, curves = _design(words, encoding, features, texts).blocks
    design = Factored([title, description, *map(_without_rare_columns, of_attributes), curves])
    coefficients = solve_ridges(design, predictions, np.ones((len(predictions), 1)), penalty, tolerance).ravel()
    by_word, by_column = _effects(design, coefficients, encoding, features)

    effects = np.column_stack([*(np.asarray(text.sum(axis=1)) for text in by_word), by_column])
    sizes = np.abs(effects - effects.mean(axis=0)).mean(axis=0, dtype=float)
    names = [*TEXTS, *column_names(encoding)]
    rows = [{"driver": name, "word": None, "effect": size} for name, size in zip(names, sizes, strict=True)]
    for name, text in zip(TEXTS, by_word, strict=True):
        counts = text.getnnz(axis=0)
        typical = np.asarray(text.sum(axis=0)).ravel() / np.maximum(counts, 1)
        importance = typical * np.sqrt(counts) * (counts >= MIN_OVERALL_LISTINGS)
        order = np.argsort(importance, kind="stable")
        for at in np.unique(np.r_[order[:OVERALL_WORDS], order[-OVERALL_WORDS:]]):
            effect = float(typical[at]) if importance[at] else 0.0
            rows.append({"driver": name, "word": words["term"][at].as_py(), "effect": effect})
    overall = pa.Table.from_pylist(rows, OVERALL_DRIVERS).filter(pc.field("effect") != 0)
    return Surrogate(
        words, _level_words(words, encoding), coefficients, by_column.mean(axis=0), float(predictions.std()), overall
    )


def _words_of(text: TextFeatures) -> tuple[pa.Array, sp.csr_matrix]:
    """The distinct whole words, and which listing has which."""
    within = whole_words(text.chunks)
    return within.types, (text.ngrams.left.sign() @ within.counts()).sign()


def _learn_words(texts: list[tuple[pa.Array, sp.csr_matrix]], encoding: Encoding, listing_count: int) -> pa.Table:
    """A word that nearly every listing has tells none apart."""
    counted = pa.concat_tables(pa.table({"term": terms, "count": rows.getnnz(axis=0)}) for terms, rows in texts)
    words = counted.group_by("term").aggregate([("count", "max")]).sort_by("term")
    counts = words["count_max"].to_numpy()
    is_kept = (counts >= MIN_LISTINGS) & (counts < 0.9 * listing_count)
    terms, idf = words["term"], smoothed_idf(counts, listing_count)
    is_stop_word = positions(terms, encoding.vocabularies["description"].words["term"][:STOP_WORDS]) >= 0
    is_function_word = is_stop_word & (pc.utf8_length(terms).to_numpy() <= FUNCTION_WORD_LETTERS)
    return pa.table({"term": terms, "title": idf, "description": idf * ~is_function_word}).filter(is_kept)


def _in_vocabulary(words: pa.Table, terms: pa.Array, rows: sp.csr_matrix) -> sp.csr_matrix:
    columns: Integers = index_of(words).positions(terms)[rows.indices]
    return count_matrix(columns, rows.indptr, len(words))


def _level_words(words: pa.Table, encoding: Encoding) -> sp.csr_matrix:
    chunks = tokenize(pc.if_else(pc.equal(encoding.levels["key"], SHOP), "", encoding.levels["value"])).chunks
    within = whole_words(chunks.types)
    return _in_vocabulary(words, within.types, chunks.counts() @ within.counts())


def _design(
    words: pa.Table,
    encoding: Encoding,
    features: Features,
    texts: list[tuple[pa.Array, sp.csr_matrix]],
) -> Factored:
    rows = (
        unit_rows(scale_columns(_in_vocabulary(words, *text), words[name].to_numpy()))
        for name, text in zip(TEXTS, texts, strict=True)
    )
    shown = shown_numbers(encoding)
    curves = splines(encoding.filled(features.numbers)[:, shown], encoding.knots[shown])
    return Factored([*map(Block, rows), *features.attribute_blocks(), features.one_hot, curves])


def _without_rare_columns(block: Block) -> Block:
    return Block(scale_columns(block.left, (block.left.getnnz(axis=0) >= MIN_LISTINGS).astype(np.float32)))


def _effects(
    design: Factored, coefficients: Floats, encoding: Encoding, features: Features
) -> tuple[list[sp.csr_matrix], Floats]:
    *of_blocks, of_levels, of_splines = (coefficients[columns] for columns in design.columns)
    pairs = list(zip(design.blocks, of_blocks, strict=False))
    by_word = [scale_columns(block.left, part) for block, part in pairs[: len(TEXTS)]]
    by_attribute = [block.times(part) for block, part in pairs[len(TEXTS) :]]
    by_level = np.append(of_levels, 0)[features.levels]

    curves, width = design.blocks[-1], len(KNOTS) + 1
    assert curves.right is not None
    heights = curves.right @ of_splines
    knots = np.arange(len(heights))
    by_number = sp.csr_matrix((heights, (knots, knots // width)), (len(knots), len(knots) // width)).toarray()
    by_feature = np.column_stack([*by_attribute, by_level, curves.left @ by_number])

    names = column_names(encoding)
    columns = [names.index(driver_of(encoding, name)) for name in _feature_names(encoding)]
    return by_word, (by_feature @ sp.eye(len(names), format="csr")[columns]).astype(np.float32)
