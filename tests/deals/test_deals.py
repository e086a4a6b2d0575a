import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from stallwise.deals import boosting, openmp
from stallwise.modelling.table_rows import TableRows
from stallwise.text_features import learn_vocabulary, tfidf

COUNT = 600


def listings(outcomes, descriptions=None, numbers=None, labels=None):
    def entries(values, kind):
        rows = [[] if values is None else [{"key": "k", "value": values[row]}] for row in range(COUNT)]
        return pa.array(rows, pa.list_(pa.struct({"key": pa.string(), "value": kind})))

    columns = {"outcome": outcomes.astype(float), "fold": np.arange(COUNT) % 5, "title": [""] * COUNT}
    columns |= {"description": descriptions or [""] * COUNT}
    return TableRows(
        pa.table(columns | {"numbers": entries(numbers, pa.float64()), "labels": entries(labels, pa.string())})
    )


def test_the_planted_probabilities_are_recovered(demo):
    found = demo.mart("deal_probabilities").merge(demo.input("truth/listings"), on="listing_id", suffixes=("", "_true"))
    for rows in (found[found.known_outcome.isna()], found[found.known_outcome.notna()]):
        assert rows.deal_probability.corr(rows.deal_probability_true) > 0.75
        assert rows.deal_probability.mean() == pytest.approx(rows.deal_probability_true.mean(), abs=0.03)


def test_a_listing_learns_nothing_from_its_own_outcome():
    random = np.random.default_rng(0)
    noise = [" ".join(map(str, random.integers(2000, size=20))) for _ in range(COUNT)]
    rows = listings(random.integers(2, size=COUNT), noise, random.random(COUNT))
    assert roc_auc_score(rows["outcome"], boosting.predict(boosting.fit(rows), rows)) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("descriptions", ["старый сломанный стул", "новый целый стул"]),
        ("descriptions", ["椅子已经坏了", "椅子是全新的"]),
        ("numbers", [1.0, 2.0]),
        ("labels", ["used", "new"]),
    ],
)
def test_any_one_kind_of_feature_is_enough(column, values):
    is_good = np.random.default_rng(0).integers(2, size=COUNT)
    rows = listings(0.2 + 0.6 * is_good, **{column: [values[good] for good in is_good]})
    assert boosting.predict(boosting.fit(rows), rows) == pytest.approx(rows["outcome"], abs=0.02)


def test_without_features_every_listing_gets_the_deal_rate():
    rows = listings(np.arange(COUNT) % 4 == 0)
    assert boosting.predict(boosting.fit(rows), rows) == pytest.approx(0.25, abs=0.01)


def test_tfidf_agrees_with_scikit_learn():
    texts = ["red wool scarf, red", "Red wool hat", "blue hat", "", "blue wool scarf"]
    reference = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(texts)
    vocabulary, rows = learn_vocabulary(texts)
    columns = [reference.vocabulary_[term] for term in vocabulary["term"].to_pylist()]
    assert sorted(columns) == list(range(len(reference.vocabulary_)))
    for found in (rows, tfidf(texts, vocabulary)):
        assert found.toarray() == pytest.approx(reference.transform(texts).toarray()[:, columns], abs=1e-6)


def test_copies_share_a_fold_but_a_stock_phrase_is_learned(project):
    numbers = np.arange(COUNT)
    texts = np.where(
        numbers < 200, [f"copy {number // 2}" for number in numbers], np.where(numbers % 2, "mint", "worn")
    )
    outcomes = np.where(numbers < 200, numbers // 2 % 2, numbers % 2)
    project.write(listings=pd.DataFrame({"listing_id": numbers, "description": texts, "deal_outcome": outcomes}))
    project.build("deal_probabilities")
    copies = "from intermediate.int_deal_splits where listing_id::int < 200"
    assert len(project.rows(f"select distinct listing_id::int // 2, fold, split {copies}")) == 100
    stock = project.mart("deal_probabilities").loc[lambda rows: rows.listing_id.astype(int) >= 200]
    assert (stock.deal_probability - stock.known_outcome).abs().max() < 0.1


def test_openmp_is_fetched_where_the_system_lacks_it(monkeypatch):
    loaded = []

    def load(name):
        if name == openmp.LIBRARY:
            raise OSError("not found")
        loaded.append(Path(name))

    monkeypatch.setattr(openmp, "ctypes", SimpleNamespace(CDLL=load))
    openmp.load_openmp()
    assert [path.is_file() for path in loaded] == [True] * (sys.platform == "linux")
