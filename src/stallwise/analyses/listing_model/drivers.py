"""What moves the predictions, read off a global surrogate: an additive model that is fitted to imitate them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.listing_model.features import KNOTS, TEXTS, Encoding, Features
from stallwise.numerics.arrays import Floats, Integers, row_of_entry, scale_columns
from stallwise.numerics.factored import Factored
from stallwise.numerics.solvers import solve_ridges
from stallwise.numerics.top_k import top_k

LISTING_DRIVERS, WORD_DRIVERS, MIN_WORD_LISTINGS = 3, 25, 5
DRIVERS = pa.list_(pa.struct({"driver": pa.string(), "value": pa.string(), "effect": pa.float32()}))
OVERALL_DRIVERS = pa.schema({"driver": pa.string(), "word": pa.string(), "effect": pa.float64()})


@dataclass(frozen=True)
class Surrogate:
    coefficients: Floats
    # Of each text, categorical feature and number, over the known listings.
    mean_effects: Floats
    # Each one's mean absolute effect, and the words with the largest effects either way.
    overall: pa.Table


def fit_surrogate(
    encoding: Encoding, features: Features, predictions: Floats, penalty: float, tolerance: float
) -> Surrogate:
    design = _design(features)
    coefficients = solve_ridges(design, predictions, np.ones((len(predictions), 1)), penalty, tolerance).ravel()
    effects = _effects(coefficients, features)
    sizes = np.abs(effects - effects.mean(axis=0)).mean(axis=0, dtype=float)
    rows = [{"driver": name, "word": None, "effect": size} for name, size in zip(_names(encoding), sizes, strict=True)]
    for name, text, columns in zip(TEXTS, features.texts, design.columns, strict=False):
        counts, terms = text.words.left.getnnz(axis=0), encoding.vocabularies[name].words["term"]
        typical = coefficients[columns] * np.asarray(text.words.left.sum(axis=0)).ravel() / np.maximum(counts, 1)
        importance = typical * np.sqrt(counts) * (counts >= MIN_WORD_LISTINGS) * (counts < len(features) / 2)
        order = np.argsort(importance, kind="stable")
        for at in np.unique(np.r_[order[:WORD_DRIVERS], order[-WORD_DRIVERS:]]):
            rows.append({"driver": name, "word": terms[at].as_py(), "effect": float(typical[at])})
    overall = pa.Table.from_pylist(rows, OVERALL_DRIVERS).filter(pc.field("effect") != 0)
    return Surrogate(coefficients, effects.mean(axis=0), overall)


def listing_drivers(surrogate: Surrogate, encoding: Encoding, features: Features) -> pa.Array:
    """For each listing, the features that move its prediction furthest from the usual one, with their values."""
    effects = _effects(surrogate.coefficients, features) - surrogate.mean_effects
    chosen, sizes = top_k(np.abs(effects), LISTING_DRIVERS)
    row, place = np.nonzero(sizes > 1e-4)
    feature = chosen[row, place]

    def values_of(at: int, rows: Integers) -> pa.Array:
        categorical, number = at - len(TEXTS), at - len(TEXTS) - features.levels.shape[1]
        if number >= 0:
            return pa.array(features.numbers[rows, number].round(4), from_pandas=True)
        if categorical >= 0:
            return _take(encoding.levels["value"], features.levels[rows, categorical])
        coefficients = surrogate.coefficients[_design(features).columns[at]]
        word_effects = scale_columns(features.texts[at].words.left[rows], coefficients)
        strongest = _strongest(word_effects, np.sign(effects[rows, at]))
        return _take(encoding.vocabularies[TEXTS[at]].words["term"], strongest)

    by_feature = np.argsort(feature, kind="stable")
    groups = np.split(by_feature, np.searchsorted(feature[by_feature], np.arange(1, effects.shape[1])))
    values = pa.concat_arrays([values_of(at, row[group]).cast(pa.string()) for at, group in enumerate(groups)])
    fields = [pa.array(_names(encoding)).take(feature), values.take(np.argsort(by_feature)), effects[row, feature]]
    offsets = np.searchsorted(row, np.arange(len(features) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, fields=list(DRIVERS.value_type)))


def _design(features: Features) -> Factored:
    """Without the character n-grams, which mean nothing to a reader."""
    return Factored([*(text.words for text in features.texts), features.one_hot, features.splines])


def _names(encoding: Encoding) -> list[str]:
    return [name.removeprefix("attribute:") for name in [*TEXTS, *encoding.categorical_names, *encoding.number_names]]


def _effects(coefficients: Floats, features: Features) -> Floats:
    """Listings by texts, categorical features and numbers."""
    *of_texts, of_levels, of_splines = (coefficients[columns] for columns in _design(features).columns)
    assert features.splines.right is not None
    heights = features.splines.right @ of_splines
    knots = np.arange(len(heights))
    by_number = sp.csr_matrix((heights, (knots, knots // (len(KNOTS) + 1))), (len(knots), features.numbers.shape[1]))
    texts = [text.words.times(part) for text, part in zip(features.texts, of_texts, strict=True)]
    numbers = features.splines.left @ by_number.toarray()
    return np.column_stack([*texts, np.append(of_levels, 0)[features.levels], numbers]).astype(np.float32)


def _strongest(effects: sp.csr_matrix, signs: Floats) -> Integers:
    """Each row's column with the largest effect in the direction of its sign, or -1."""
    rows = row_of_entry(effects)
    signed, best = effects.data * signs[rows], np.zeros(effects.shape[0], np.float32)
    np.maximum.at(best, rows, signed)
    found, is_best = np.full(effects.shape[0], -1), (signed == best[rows]) & (signed > 0)
    found[rows[is_best]] = effects.indices[is_best]
    return found


def _take(values: pa.ChunkedArray, at: Integers) -> pa.Array:
    return values.take(pa.array(at, mask=at < 0)).combine_chunks()
