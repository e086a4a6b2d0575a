"""The scores by which `make bench` compares Stallwise with other libraries."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score
from support import ROOT

SCORES = runpy.run_path(str(ROOT / "benchmarks/scores.py"))
TASKS, lead = SCORES["TASKS"], SCORES["lead"]
list_table = runpy.run_path(str(ROOT / "benchmarks/libraries/tables.py"))["list_table"]


def test_ndcg_agrees_with_scikit_learn_and_a_user_without_a_list_scores_nothing():
    random, users, listings = np.random.default_rng(0), pd.RangeIndex(40), pd.RangeIndex(30)
    scores, is_wanted = random.random((40, 30)), random.random((40, 30)) < 0.3
    answers = pd.DataFrame(np.argwhere(is_wanted), columns=["user_id", "listing_id"])
    lists = list_table(users, listings, np.argsort(-scores, axis=1), ("user_id", "listing_id"))
    found = TASKS["recommendations"](answers, lists[lists.user_id < 20])
    assert found == {"ndcg_10": pytest.approx(ndcg_score(is_wanted[:20], scores[:20], k=10) / 2)}


def test_a_missing_neighbor_an_unlabelled_one_and_the_row_itself_are_misses():
    ids = pd.Index(list("abcd"))
    answers = pd.DataFrame({"listing_id": ids[:3], "label": ["x", "x", "y"]})
    places = np.array([[-1, 1, 0], [0, 2, 3], [3, -1, -1], [0, 1, 2]])
    lists = list_table(ids, ids, places, ("listing_id", "similar_listing_id"))
    assert lists["rank"].tolist() == [1, 2, 1, 2, 3, 1, 1, 2, 3]
    assert TASKS["similar_listings"](answers, lists) == {"precision_5": pytest.approx(2 / 15)}


def test_prices_are_matched_by_id_and_none_may_be_missing():
    answers = pd.DataFrame({"listing_id": ["a", "b"], "price": np.expm1([1, 2])})
    suggestions = pd.DataFrame({"listing_id": ["c", "b", "a"], "suggested_price": np.expm1([9, 2, 3])})
    assert TASKS["price"](answers, suggestions) == {"rmse_log": pytest.approx(2**0.5)}
    with pytest.raises(ValueError, match="1 hidden rows"):
        TASKS["price"](answers, suggestions[:2])


def test_a_lead_is_a_lower_error_or_a_higher_score():
    assert lead({"rmse": 0.4}, {"rmse": 0.5}) == pytest.approx(0.2)
    assert lead({"ndcg_10": 0.4}, {"ndcg_10": 0.5}) == pytest.approx(-0.2)
