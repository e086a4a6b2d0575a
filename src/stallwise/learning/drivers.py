"""What moves the answers, read off an additive model that is fitted to imitate them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, row_of_entry, scale_columns
from stallwise.factored import Factored
from stallwise.learning.features import KNOTS, TEXTS, Features, label_keys
from stallwise.modelling.interface import Model
from stallwise.ridge import solve_ridges
from stallwise.top_k import top_k

LISTING_DRIVERS, WORD_DRIVERS = 3, 25
DRIVERS = pa.list_(pa.struct({"driver": pa.string(), "value": pa.string(), "effect": pa.float32()}))


def fit_drivers(model: Model, features: Features, answers: Floats) -> Model:
    """The additive model, and the table `drivers`: each column's mean pull, and the words that pull most each way."""
    weights = solve_ridges(_readable(features), answers, np.ones((len(answers), 1)), model["penalty"]).ravel()
    effects = _effects(weights, features)
    overall = np.abs(effects - effects.mean(axis=0)).mean(axis=0, dtype=float)
    rows = [{"driver": name, "word": None, "effect": size} for name, size in zip(_names(model), overall, strict=True)]
    for name, columns in zip(TEXTS, _readable(features).columns, strict=False):
        matrix = features.words[name].left
        counts = matrix.getnnz(axis=0)
        typical = weights[columns] * np.asarray(matrix.sum(axis=0)).ravel() / np.maximum(counts, 1)
        order = np.argsort(typical * np.sqrt(counts) * (counts >= 5) * (counts < len(features) / 2), kind="stable")
        for at in np.unique(np.r_[order[:WORD_DRIVERS], order[-WORD_DRIVERS:]]):
            rows.append(
                {"driver": name, "word": model[f"{name}_words"]["term"][at].as_py(), "effect": float(typical[at])}
            )
    table = pa.Table.from_pylist(rows, pa.schema({"driver": pa.string(), "word": pa.string(), "effect": pa.float64()}))
    return {
        "driver_weights": weights,
        "driver_means": effects.mean(axis=0),
        "drivers": table.filter(pc.field("effect") != 0),
    }


def listing_drivers(model: Model, features: Features) -> pa.Array:
    """For each listing, the columns that move its answer furthest from the usual one, with their values."""
    weights = model["driver_weights"]
    effects = _effects(weights, features) - model["driver_means"]
    chosen, sizes = top_k(np.abs(effects), LISTING_DRIVERS)
    row, place = np.nonzero(sizes > 1e-4)
    column = chosen[row, place]
    values, order = [], np.argsort(column, kind="stable")
    for at, entries in enumerate(np.split(order, np.searchsorted(column[order], np.arange(1, effects.shape[1])))):
        rows, label_at = row[entries], at - len(TEXTS)
        if label_at < 0:
            pulls = scale_columns(features.words[TEXTS[at]].left[rows], weights[_readable(features).columns[at]])
            found = _known(model[f"{TEXTS[at]}_words"]["term"], _strongest(pulls, np.sign(effects[rows, at])))
        elif label_at < features.labels.shape[1]:
            found = _known(model["labels"]["value"], features.labels[rows, label_at])
        else:
            found = pa.array(features.numbers[rows, label_at - features.labels.shape[1]].round(4), from_pandas=True)
        values.append(found.cast(pa.string()))
    parts = [
        pa.array(_names(model)).take(column),
        pa.concat_arrays(values).take(np.argsort(order)),
        effects[row, column],
    ]
    offsets = np.searchsorted(row, np.arange(len(features) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(parts, fields=list(DRIVERS.value_type)))


def _readable(features: Features) -> Factored:
    return Factored([*features.words.values(), features.one_hot, features.splines])


def _names(model: Model) -> list[str]:
    keys = [*TEXTS, *label_keys(model), *model["numbers"]["key"].to_pylist()]
    return [key.removeprefix("attribute:") for key in keys]


def _effects(weights: Floats, features: Features) -> Floats:
    title, description, labels, numbers = (weights[columns] for columns in _readable(features).columns)
    assert features.splines.right is not None
    shares, heights = features.splines.left, features.splines.right @ numbers
    by_number = sp.csr_matrix(
        (heights, (np.arange(len(heights)), np.arange(len(heights)) // (len(KNOTS) + 1))),
        (len(heights), features.numbers.shape[1]),
    )
    texts = [features.words[name].times(part) for name, part in zip(TEXTS, (title, description), strict=True)]
    return np.column_stack([*texts, np.append(labels, 0)[features.labels], shares @ by_number.toarray()]).astype(
        np.float32
    )


def _strongest(pulls: sp.csr_matrix, signs: Floats) -> Integers:
    """Each row's column that pulls hardest in the direction of its sign, or -1."""
    rows = row_of_entry(pulls)
    signed, best = pulls.data * signs[rows], np.zeros(pulls.shape[0], np.float32)
    np.maximum.at(best, rows, signed)
    found, is_best = np.full(pulls.shape[0], -1), (signed == best[rows]) & (signed > 0)
    found[rows[is_best]] = pulls.indices[is_best]
    return found


def _known(values: pa.ChunkedArray, at: Integers) -> pa.Array:
    return values.take(pa.array(at, mask=at < 0)).combine_chunks()
