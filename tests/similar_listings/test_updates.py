"""The lists of the fit's day, updated for the texts that have come, changed or gone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import new_context

from stallwise.analyses.similar_listings.lists import Texts
from stallwise.analyses.similar_listings.model import SimilarityModel
from stallwise.analyses.similar_listings.search import RerankCandidates

COUNT, WORDS = 3000, SimilarityModel("words", None)


def texts_of(rows, model, **settings):
    context = new_context(**settings)
    numbered = rows.assign(text_number=range(len(rows)), product_text_number=range(len(rows)))
    return Texts.read(context, model, context.session.from_df(numbered))


def lists_of(rows, model, **settings):
    found = pa.concat_tables(texts_of(rows, model, **settings).lists()).to_pandas()
    names = rows.index.to_numpy()
    return found.assign(own=names[found.text_number], other=names[found.other_number]).sort_values(["own", "rank"])


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    words = [[f"k{at % 150}w{word}" for word in random.choice(12, 6, replace=False)] for at in range(COUNT)]
    texts = [f"{' '.join(own)} common{random.integers(20)} n{at}" for at, own in enumerate(words)]
    return pd.DataFrame({"text": texts, "shop_id": random.integers(300, size=COUNT).astype(str), "is_target": True})


@pytest.fixture(scope="module")
def model(rows):
    return replace(WORDS, fit_day=texts_of(rows, WORDS).to_keep())


def test_only_touched_lists_are_made_and_all_are_as_good_as_new_ones(rows, model, monkeypatch):
    today = rows.drop(range(10)).assign(is_target=lambda each: ~each.index.isin([20, 21]))
    today.loc[30, "text"] = rows.text[31] + " again"
    copies = rows[40:50].assign(text=rows.text + " again", shop_id="new").set_axis(range(COUNT, COUNT + 10))
    today = pd.concat([copies, today])
    anew, made, rank = lists_of(today, WORDS), [], RerankCandidates.__call__
    monkeypatch.setattr(RerankCandidates, "__call__", lambda task, batch: made.append(len(batch)) or rank(task, batch))
    updated = lists_of(today, model)

    assert sum(made) < 0.12 * COUNT
    assert updated.groupby("own")["rank"].agg(list).tolist() == [list(range(1, 11))] * len(today)
    assert not updated.other.isin([*range(10), 20, 21]).any()
    best = updated.query("rank == 1").set_index("own").other
    assert best[[31, *range(40, 50)]].tolist() == [30, *copies.index]
    assert best[[30, *copies.index]].tolist() == [31, *range(40, 50)]
    both = updated.merge(anew, on=["own", "other"])
    assert len(both) > 0.97 * len(anew)
    assert both.other.isin(copies.index).sum() > 0.9 * anew.other.isin(copies.index).sum()
    assert np.abs(both.similarity_x - both.similarity_y).mean() < 0.01


def test_unchanged_texts_need_no_vectors(rows, model, monkeypatch):
    anew = lists_of(rows, WORDS)
    monkeypatch.setattr(Texts, "_task", None)
    columns = ["own", "rank", "other", "similarity", "shared_words"]
    assert lists_of(rows[::-1], model)[columns].values.tolist() == anew[columns].values.tolist()


def test_another_limit_for_each_shop_holds_with_a_stored_model(rows):
    few_shops = rows.assign(shop_id=(rows.index // 150 % 4).astype(str))
    model = replace(WORDS, fit_day=texts_of(few_shops, WORDS).to_keep())
    found = lists_of(few_shops, model, similar_listings_per_shop=1)
    assert found.assign(shop=found.other.map(few_shops.shop_id)).groupby(["own", "shop"]).size().max() == 1
