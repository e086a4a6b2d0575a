"""From rows of the macro listing_features to a sparse matrix for the linear model and a dense one for the trees."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, positions
from stallwise.factored import Block, Factored
from stallwise.modelling.interface import Model
from stallwise.parallel import in_parallel
from stallwise.text.counts import text_counts
from stallwise.text.tfidf import gram_rows, learn_grams, learn_words, word_rows
from stallwise.text.tokens import tokenize

TEXTS = ("title", "description")
# A text's TF-IDF row has length 1, and so has a label. Numbers count for less, as there are often many.
NUMBER_WEIGHT = 0.24
# Each number enters the linear model as a broken line through its values at these quantiles.
KNOTS = np.array([0.005, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995])


@dataclass(frozen=True)
class Features:
    words: dict[str, Block]
    grams: dict[str, Block]
    one_hot: Block
    splines: Block
    numbers: Floats
    # For each label column, the row of the listing's value in the encoding's `labels`, or -1.
    labels: Integers

    def __len__(self) -> int:
        return len(self.numbers)

    def linear(self) -> Factored:
        return Factored([*self.words.values(), *self.grams.values(), self.one_hot, self.splines])


def learn_features(listings: pa.Table) -> tuple[Model, Features]:
    """Vocabularies and knots, learned without looking at the target, and the listings' features under them."""
    labels = _entries(listings, "labels").group_by(["key", "value"]).aggregate([([], "count_all")])
    order = [("key", "ascending"), ("count_all", "descending"), ("value", "ascending")]
    encoding: Model = {"labels": labels.sort_by(order)}

    def learn_text(name: str) -> tuple[Block, Block, dict[str, Floats]]:
        tokens = tokenize(listings[name])
        encoding[f"{name}_words"], words = learn_words(tokens.words)
        encoding[f"{name}_grams"], grams = learn_grams(tokens.chunks)
        return Block(words), grams, text_counts(name, tokens, encoding[f"{name}_words"])

    texts = in_parallel(learn_text, TEXTS)
    columns = _number_columns(listings, texts)
    varying = {
        key: known for key, column in sorted(columns.items()) if _varies(column, known := column[~np.isnan(column)])
    }
    encoding["numbers"] = pa.table({"key": pa.array(varying, pa.string())})
    encoding["knots"] = np.array([np.quantile(known, KNOTS) for known in varying.values()]).reshape(-1, len(KNOTS))
    return encoding, _assemble(encoding, listings, texts, columns)


def features_of(encoding: Model, listings: pa.Table) -> Features:
    def read_text(name: str) -> tuple[Block, Block, dict[str, Floats]]:
        tokens, words = tokenize(listings[name]), encoding[f"{name}_words"]
        grams = gram_rows(tokens.chunks, encoding[f"{name}_grams"])
        return Block(word_rows(tokens.words, words)), grams, text_counts(name, tokens, words)

    texts = in_parallel(read_text, TEXTS)
    return _assemble(encoding, listings, texts, _number_columns(listings, texts))


def label_keys(encoding: Model) -> list[str]:
    return encoding["labels"]["key"].unique().to_pylist()


def _varies(column: Floats, known: Floats) -> bool:
    return len(known) > 0 and (len(known) < len(column) or bool(np.ptp(known)))


def _entries(listings: pa.Table, column: str) -> pa.Table:
    lists = listings[column].combine_chunks()
    entries = lists.flatten()
    return pa.table({"row": lists.value_parent_indices(), "key": entries.field("key"), "value": entries.field("value")})


def _number_columns(listings: pa.Table, texts: list[tuple[Block, Block, dict[str, Floats]]]) -> dict[str, Floats]:
    given = _entries(listings, "numbers")
    keys = given["key"].combine_chunks().dictionary_encode()
    numbers = np.full((len(keys.dictionary), len(listings)), np.nan)
    numbers[keys.indices.to_numpy(), given["row"].to_numpy()] = given["value"].to_numpy()
    columns = dict(zip(keys.dictionary.to_pylist(), numbers, strict=True))
    return columns | {key: column for _, _, counts in texts for key, column in counts.items()}


def _assemble(
    encoding: Model, listings: pa.Table, texts: list[tuple[Block, Block, dict[str, Floats]]], columns: dict[str, Floats]
) -> Features:
    numbers = np.full((len(listings), len(encoding["numbers"])), np.nan)
    for column, key in enumerate(encoding["numbers"]["key"].to_pylist()):
        numbers[:, column] = columns.get(key, np.nan)

    known, given = encoding["labels"], _entries(listings, "labels")
    at = positions(_joined(given), _joined(known))
    row, at = given["row"].to_numpy()[at >= 0], at[at >= 0]
    labels = np.full((len(listings), len(label_keys(encoding))), -1, np.int32)
    labels[row, positions(known["key"], known["key"].unique())[at]] = at
    one_hot = sp.csr_matrix((np.ones(len(at), np.float32), (row, at)), (len(listings), len(known)))
    words, grams, _ = (dict(zip(TEXTS, blocks, strict=True)) for blocks in zip(*texts, strict=True))
    return Features(words, grams, Block(one_hot), _splines(numbers, encoding["knots"]), numbers, labels)


def _splines(numbers: Floats, knots: Floats) -> Block:
    """For each number, a column for each knot and one for a missing value. A value is shared by the knots around it."""
    width = len(KNOTS) + 1
    columns, weights = (np.empty((*numbers.shape, 2), kind) for kind in (np.int32, np.float32))
    for at, (values, all_knots) in enumerate(zip(numbers.T, knots, strict=True)):
        distinct = np.unique(all_knots)
        place = np.where(np.isnan(values), len(KNOTS), np.interp(values, distinct, np.arange(len(distinct))))
        below = np.minimum(place.astype(np.int32), width - 2)
        columns[:, at] = at * width + np.column_stack([below, below + 1])
        weights[:, at] = np.column_stack([below + 1 - place, place - below])
    offsets = np.arange(len(numbers) + 1) * 2 * numbers.shape[1]
    shares = sp.csr_matrix((weights.ravel(), columns.ravel(), offsets), (len(numbers), width * numbers.shape[1]))
    # The weights are steps from knot to knot, so that the penalty favours a smooth line.
    steps = np.eye(width)
    steps[:-1, :-1] = np.tri(width - 1) - 0.5
    steps[:, 0] = 0
    return Block(shares, sp.csr_matrix(sp.kron(sp.eye(numbers.shape[1]), NUMBER_WEIGHT * steps), dtype=np.float32))


def _joined(labels: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(labels["key"], labels["value"], "\x1f")
