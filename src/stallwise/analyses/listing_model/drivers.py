"""The words and columns that move each listing's prediction furthest from the average one, by the surrogate."""

import textwrap
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.listing_model.features import TEXTS, Encoding, Features
from stallwise.analyses.listing_model.places import PLACE
from stallwise.analyses.listing_model.surrogate import (
    CATEGORY_PARTS,
    Surrogate,
    column_names,
    driver_of,
    shown_categoricals,
    shown_numbers,
)
from stallwise.numerics.arrays import Booleans, Floats, Integers, places_in_groups, row_of_entry, scale_rows, values_at
from stallwise.numerics.top_k import top_k

LISTING_DRIVERS = 5
# Half a percent of a price, or half a point of a probability.
MIN_EFFECT = 0.005
# Every word has some effect by chance, and a description has many words. In standard deviations of the predictions.
MIN_TITLE_EFFECT, MIN_DESCRIPTION_EFFECT = 0.07, 0.18
# A longer value is shown by its strongest word or item.
MAX_SHOWN_CHARACTERS = 50
DRIVERS = pa.list_(pa.struct({"driver": pa.string(), "value": pa.string(), "effect": pa.float32()}))


def listing_drivers(surrogate: Surrogate, encoding: Encoding, features: Features) -> pa.Array:
    """A word counts once, in whichever text it stands, or toward a level that it names, as `nike` does a brand."""
    (in_title, in_description), by_column = surrogate.effects(encoding, features)
    by_word = in_title + in_description
    for column, categorical in enumerate(shown_categoricals(encoding)):
        level = features.levels[:, categorical]
        named = sp.diags((level >= 0).astype(np.float32)) @ by_word.multiply(surrogate.level_words[level])
        by_column[:, column] += np.asarray(named.sum(axis=1)).ravel()
        by_word = by_word - named
    # What the model assumed in place of a missing number is not the listing's doing.
    is_assumed, columns = np.isnan(features.numbers) & ~np.isnan(encoding.fillers), column_names(encoding)
    for number in shown_numbers(encoding):
        if (name := encoding.number_names[number]) not in features.phrases:
            by_column[is_assumed[:, number], columns.index(driver_of(encoding, name))] = 0
    least = np.where(
        values_at(in_title, row_of_entry(by_word), by_word.indices), MIN_TITLE_EFFECT, MIN_DESCRIPTION_EFFECT
    )
    words, word_effects = _strongest_words(
        by_word, np.abs(by_word.data) >= least * surrogate.spread, surrogate.words["term"]
    )

    effects = np.hstack([word_effects, by_column])
    chosen, sizes = top_k(np.abs(effects), LISTING_DRIVERS)
    row, place = np.nonzero(sizes >= MIN_EFFECT)
    candidate = chosen[row, place]

    def described(at: int, rows: Integers) -> tuple[Integers, pa.Array]:
        """The position of each one's name among the texts and the columns, and its value."""
        if at >= LISTING_DRIVERS:
            column = at - LISTING_DRIVERS
            values = _values(surrogate, encoding, features, columns[column], rows, by_column[rows, column])
            return np.full(len(rows), len(TEXTS) + column), values
        word = words[rows, at]
        return np.where(values_at(in_title, rows, word), 0, 1), surrogate.words["term"].take(word).combine_chunks()

    order = np.argsort(candidate, kind="stable")
    groups = np.split(order, np.searchsorted(candidate[order], np.arange(1, effects.shape[1])))
    names, values = zip(*(described(at, row[group]) for at, group in enumerate(groups)), strict=True)
    back = np.argsort(order)
    fields = [
        pa.array([*TEXTS, *columns]).take(np.concatenate(names)[back]),
        pa.concat_arrays([each.cast(pa.string()) for each in values]).take(back),
        effects[row, candidate],
    ]
    offsets = np.searchsorted(row, np.arange(len(features) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, fields=list(DRIVERS.value_type)))


def _strongest_words(by_word: sp.csr_matrix, is_large: Booleans, terms: pa.ChunkedArray) -> tuple[Integers, Floats]:
    """Each listing's strongest words and their effects. Of two where one is part of the other, the weaker has none."""
    row, word, effect = row_of_entry(by_word)[is_large], by_word.indices[is_large], by_word.data[is_large]
    order = np.lexsort((word, -np.abs(effect), row))
    place = places_in_groups(row)
    kept, place = order[place < LISTING_DRIVERS], place[place < LISTING_DRIVERS]
    words, effects = (np.zeros((by_word.shape[0], LISTING_DRIVERS), kind) for kind in (np.int32, np.float32))
    words[row[kept], place], effects[row[kept], place] = word[kept], effect[kept]

    texts = np.empty(words.shape, object)
    texts[row[kept], place] = terms.take(word[kept]).to_numpy()
    for stronger, weaker in combinations(range(LISTING_DRIVERS), 2):
        rows = np.flatnonzero(effects[:, stronger] * effects[:, weaker])
        pairs = zip(texts[rows, stronger], texts[rows, weaker], strict=True)
        effects[rows[np.array([one in other or other in one for one, other in pairs], bool)], weaker] = 0
    return words, effects


def _values(
    surrogate: Surrogate, encoding: Encoding, features: Features, driver: str, rows: Integers, effects: Floats
) -> pa.Array:
    """These listings' values of one of `column_names`. Null where a listing has none, or an unknown level."""
    if (name := f"attribute:{driver}") in features.phrases:
        texts, by_term = features.phrases[name].texts.take(rows), surrogate.term_effects(encoding, features, name)[rows]
        return _shortened(texts, encoding.phrases[name].terms["term"], scale_rows(by_term, np.sign(effects)))
    if encoding.places and driver == PLACE:
        degrees = features.numbers[rows][:, [encoding.number_names.index(name) for name in encoding.places.names]]
        return pc.binary_join_element_wise(
            *(pa.array(each, from_pandas=True).cast(pa.string()) for each in degrees.round(3).T), ", "
        )
    names = encoding.categorical_names
    for categorical in shown_categoricals(encoding):
        if driver_of(encoding, names[categorical]) == driver:
            level = features.levels[rows, categorical]
            for part in (part for part in reversed(CATEGORY_PARTS) if driver == "category" and part in names):
                level = np.where(level < 0, features.levels[rows, names.index(part)], level)
            return encoding.levels["value"].take(pa.array(level, mask=level < 0)).combine_chunks()
    number = next(at for at in shown_numbers(encoding) if driver_of(encoding, encoding.number_names[at]) == driver)
    values = pa.array(features.numbers[rows, number].round(4), from_pandas=True)
    if set(encoding.knots[number, [0, -1]]) == {0, 1} and np.isin(encoding.knots[number], [0, 1]).all():
        return pa.array(["no", "yes"]).take(pc.not_equal(values, 0).cast(pa.int8()))
    return values


def _shortened(texts: pa.Array, terms: pa.ChunkedArray, strengths: sp.csr_matrix) -> pa.Array:
    shown = texts.to_pylist()
    for row, text in enumerate(shown):
        if text and (len(text) > MAX_SHOWN_CHARACTERS or text[0] in "[{"):
            own = slice(*strengths.indptr[row : row + 2])
            if strengths.data[own].max(initial=0) > 0:
                shown[row] = f"such as {terms[strengths.indices[own][strengths.data[own].argmax()]]}"
            else:
                shown[row] = textwrap.shorten(text, MAX_SHOWN_CHARACTERS, placeholder="…")
    return pa.array(shown, pa.string())
