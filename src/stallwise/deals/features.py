"""From rows of int_deal_features to a sparse matrix for the linear model and a dense one for the trees."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, positions
from stallwise.modelling.interface import Model
from stallwise.text_features import learn_vocabulary, tfidf

TEXTS = ("title", "description")
# A text's TF-IDF row has length 1. A label counts for less, as it has no inverse frequency to damp it.
LABEL_WEIGHT = 0.5


@dataclass(frozen=True)
class Features:
    sparse: sp.csr_matrix
    numbers: Floats
    # Each label's number among the values known for its column, or NaN.
    labels: Floats


def learn_features(listings: pa.Table) -> tuple[Model, Features]:
    """Vocabularies, learned without looking at outcomes, and the listings' features under them."""
    labels = _entries(listings, "labels").group_by(["key", "value"]).aggregate([([], "count_all")])
    labels = labels.filter(pc.field("count_all") >= 2)
    encoding: Model = {
        "labels": labels.sort_by([("key", "ascending"), ("count_all", "descending"), ("value", "ascending")]),
        "numbers": pa.table({"key": _entries(listings, "numbers")["key"].unique().sort()}),
    }
    texts = []
    for name in TEXTS:
        encoding[f"{name}_vocabulary"], rows = learn_vocabulary(listings[name].to_pylist())
        texts.append(rows)
    return encoding, _assemble(encoding, listings, texts)


def features_of(encoding: Model, listings: pa.Table) -> Features:
    texts = [tfidf(listings[name].to_pylist(), encoding[f"{name}_vocabulary"]) for name in TEXTS]
    return _assemble(encoding, listings, texts)


def _entries(listings: pa.Table, column: str) -> pa.Table:
    lists = listings[column].combine_chunks()
    entries = lists.flatten()
    return pa.table({"row": lists.value_parent_indices(), "key": entries.field("key"), "value": entries.field("value")})


def _assemble(encoding: Model, listings: pa.Table, texts: list[sp.csr_matrix]) -> Features:
    given = _entries(listings, "numbers")
    column = positions(given["key"], encoding["numbers"]["key"])
    numbers = np.full((len(listings), len(encoding["numbers"])), np.nan)
    numbers[given["row"].to_numpy()[column >= 0], column[column >= 0]] = given["value"].to_numpy()[column >= 0]

    known, given = encoding["labels"], _entries(listings, "labels")
    at = positions(_joined(given), _joined(known))
    row, at = given["row"].to_numpy()[at >= 0], at[at >= 0]
    column = positions(known["key"], known["key"].unique())
    labels = np.full((len(listings), len(known["key"].unique())), np.nan)
    labels[row, column[at]] = at - np.searchsorted(column, column[at])
    one_hot = sp.csr_matrix((np.full(len(at), LABEL_WEIGHT, np.float32), (row, at)), (len(listings), len(known)))
    return Features(sp.hstack([*texts, one_hot], format="csr"), numbers, labels)


def _joined(labels: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(labels["key"], labels["value"], "\x1f")
