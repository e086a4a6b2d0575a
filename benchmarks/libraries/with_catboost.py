"""Prices and deals by CatBoost, which is given categories and texts as they are, and encodes them itself."""

from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor, Pool

from libraries.tables import Tables

TEXTS = ("title", "description")
VALIDATION_SHARE, PATIENCE = 0.1, 100
# Of the features that are tried at a split. Texts give thousands, and trying all is slower and no better.
FEATURE_SHARE = 0.1
# The default tokenizer only splits at spaces, so it would tell "New," from "new".
TOKENIZER = {
    "tokenizer_id": "Sense",
    "separator_type": "BySense",
    "lowercasing": "true",
    "token_types": ["Word", "Number"],
}
DICTIONARIES = [
    {"dictionary_id": name, "gram_order": order, "max_dictionary_size": "50000", "occurrence_lower_bound": "3"}
    for name, order in (("Word", "1"), ("BiGram", "2"))
]


def prices(listings: pd.DataFrame, stops_early: bool) -> Tables:
    log_prices = _predictions(listings.drop(columns="price"), np.log1p(listings["price"]), stops_early)
    return {"price_suggestions": listings[["listing_id"]].assign(suggested_price=np.expm1(log_prices.clip(0)))}


def deals(listings: pd.DataFrame, stops_early: bool) -> Tables:
    chances = _predictions(listings.drop(columns="deal_outcome"), listings["deal_outcome"], stops_early)
    return {"deal_probabilities": listings[["listing_id"]].assign(deal_probability=chances.clip(0, 1))}


def _text_processing(is_classifier: bool) -> dict[str, Any]:
    """The default features: bags of words and of pairs, and naive Bayes, which only a classifier can have."""
    features = {"BoW": ["BiGram", "Word"]} | ({"NaiveBayes": ["Word"]} if is_classifier else {})
    steps = [
        {"tokenizers_names": ["Sense"], "dictionaries_names": dictionaries, "feature_calcers": [name]}
        for name, dictionaries in features.items()
    ]
    return {"tokenizers": [TOKENIZER], "dictionaries": DICTIONARIES, "feature_processing": {"default": steps}}


def _predictions(listings: pd.DataFrame, target: pd.Series, stops_early: bool) -> Any:
    """A target of only 0 and 1 gets the classifier."""
    features = listings.drop(columns="listing_id")
    if "category" in features:
        parents = features["category"].str.split("/", expand=True).iloc[:, :-1]
        features = features.join(parents.add_prefix("category_level_"))
    strings = list(features.select_dtypes(exclude=["number", "bool"]))
    features[strings] = features[strings].astype("string").fillna("")
    texts = [name for name in strings if name in TEXTS]
    kinds = {"text_features": texts, "cat_features": [name for name in strings if name not in TEXTS]}

    def pool(is_kept: pd.Series) -> Any:
        return Pool(features[is_kept], target[is_kept], **kinds)

    is_binary = target.dropna().isin([0, 1]).all()
    is_validation = target.notna() & stops_early & (np.random.default_rng(0).random(len(target)) < VALIDATION_SHARE)
    options: dict[str, Any] = {
        "random_seed": 0,
        "verbose": False,
        "allow_writing_files": False,
        "text_processing": _text_processing(is_binary),
    }
    options["rsm"] = FEATURE_SHARE if texts else 1
    model = (CatBoostClassifier if is_binary else CatBoostRegressor)(**options)
    stopping = {"eval_set": pool(is_validation), "early_stopping_rounds": PATIENCE} if stops_early else {}
    model.fit(pool(target.notna() & ~is_validation), **stopping)
    everything = Pool(features, **kinds)
    return model.predict_proba(everything)[:, 1] if is_binary else model.predict(everything)
