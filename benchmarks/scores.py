"""Scoring a task's tables on a case's hidden answers. A result that is missing is an error, or in a list a miss."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

# By metric, the main one first.
Scores = dict[str, float]


def score_tables(case: Path, tables: list[pd.DataFrame]) -> Scores:
    task = json.loads((case / "case.json").read_text())["task"]
    return TASKS[task](pd.read_parquet(case / "answers.parquet"), *tables)


def lead(ours: Scores, theirs: Scores) -> float:
    """On the main metric: the share of their error that is removed, or of their score that is added."""
    metric = next(iter(ours))
    return (ours[metric] / theirs[metric] - 1) * (-1 if metric.startswith("rmse") else 1)


def _rmse(answers: pd.Series, predictions: pd.Series) -> float:
    if predictions.isna().any():
        raise ValueError(f"{predictions.isna().sum()} hidden rows have no result")
    return float(np.sqrt(np.mean((answers - predictions) ** 2)))


def _prices(answers: pd.DataFrame, suggestions: pd.DataFrame) -> Scores:
    suggested = answers["listing_id"].map(suggestions.set_index("listing_id")["suggested_price"]).astype(float)
    return {"rmse_log": _rmse(np.log1p(answers["price"]), np.log1p(suggested))}


def _deals(answers: pd.DataFrame, probabilities: pd.DataFrame) -> Scores:
    predicted = answers["listing_id"].map(probabilities.set_index("listing_id")["deal_probability"])
    return {"rmse": _rmse(answers["deal_outcome"], predicted)}


def _recommendations(answers: pd.DataFrame, lists: pd.DataFrame, depth: int = 10) -> Scores:
    """The mean over the users who have answers."""
    wanted, discounts = answers[["user_id", "listing_id"]].drop_duplicates(), 1 / np.log2(np.arange(depth) + 2)
    ideals = wanted["user_id"].value_counts().map(lambda count: discounts[:count].sum())
    hits = wanted.merge(lists[lists["rank"] <= depth].drop_duplicates(["user_id", "listing_id"]))
    return {f"ndcg_{depth}": np.sum(discounts[hits["rank"] - 1] / hits["user_id"].map(ideals)) / len(ideals)}


def _precision(labels: pd.Series, lists: pd.DataFrame, entry: str, depth: int) -> Scores:
    """The share of each labelled row's first places that hold another row with its label."""
    owner = labels.index.name
    top = lists[(lists["rank"] <= depth) & (lists[owner] != lists[entry])]
    return {f"precision_{depth}": top[owner].map(labels).eq(top[entry].map(labels)).sum() / depth / len(labels)}


def _similar_listings(answers: pd.DataFrame, lists: pd.DataFrame) -> Scores:
    return _precision(answers.set_index("listing_id")["label"], lists, "similar_listing_id", 5)


def _shops(answers: pd.DataFrame, neighbors: pd.DataFrame, segments: pd.DataFrame) -> Scores:
    """The shops that are in no segment count as one more."""
    from sklearn.metrics import adjusted_mutual_info_score

    found = answers["shop_id"].map(segments.set_index("shop_id")["segment_id"]).factorize()[0]
    precision = _precision(answers.set_index("shop_id")["label"], neighbors, "neighbor_shop_id", 10)
    return precision | {"segment_ami": adjusted_mutual_info_score(answers["label"], found)}


TASKS: dict[str, Callable[..., Scores]] = {
    "price": _prices,
    "deals": _deals,
    "recommendations": _recommendations,
    "similar_listings": _similar_listings,
    "shops": _shops,
}
