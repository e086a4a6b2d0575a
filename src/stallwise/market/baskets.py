"""Recommendations for a basket or an anonymous visitor, by the recommender of the build."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.content import Content
from stallwise.analyses.recommendations.histories import Action, Histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.market.build import Build
from stallwise.market.categories import Categories, paths_of
from stallwise.market.files import RECOMMENDABLE, RECOMMENDER
from stallwise.runtime.errors import UserError

# Most of a basket's candidates lie outside any one category, so this many times as many are sought.
CATEGORY_DEPTH = 8
KEPT_CATEGORIES = 64


class Baskets:
    def __init__(self, build: Build) -> None:
        model, listings = build.model(RECOMMENDER, RecommenderModel), build.table(RECOMMENDABLE)
        listings = listings.sort_by("listing_number")
        self._everything = Recommender.of(model, Catalog.of(model, listings, Content.of(listings)))
        self._ids = listings["listing_id"].to_numpy()
        self._numbers = {listing_id: number for number, listing_id in enumerate(self._ids)}
        self._categories = Categories(listings["category"])
        self._within = lru_cache(KEPT_CATEGORIES)(self._for_category)
        # The trees are read on their first use.
        self.recommend(list(self._ids[:1]), None, [], 1)

    def recommend(self, listing_ids: list[str], category: str | None, exclude: list[str], count: int) -> pd.DataFrame:
        """The basket is one visit today at which its listings were liked. What is excluded was had and not liked."""
        weights = {self._numbers[each]: 0.0 for each in exclude if each in self._numbers}
        weights |= {self._numbers[each]: 1.0 for each in listing_ids if each in self._numbers}
        recommender, size = self._within(category) if category else self._everything, len(weights)
        listings = sorted(weights)
        history = Histories(
            starts=np.array([0, size]),
            listing=np.array(listings, np.int32),
            day=np.full(size, recommender.today if "fast_trend" in recommender.catalog.statistics else 0, np.int32),
            action=np.full(size, Action.RATED),
            weight=np.array([weights[listing] for listing in listings], np.float32),
            rating_share=np.full(size, np.nan, np.float32),
            is_choice=np.ones(size, bool),
        )
        days = np.array([recommender.today])
        found = replace(recommender, length=count).lists(recommender.profiles(history, days), days)
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(found.listing) + 1),
                "listing_id": pd.array(self._ids[found.listing], "str"),
                "score": found.score.astype(float),
            },
            copy=False,
        )

    def _for_category(self, category: str) -> Recommender:
        is_within = self._categories.within(*paths_of(pa.array([category])))
        if not is_within.any():
            raise UserError(f"No listing is in the category {category!r:.80}.")
        catalog = self._everything.catalog.narrowed(is_within)
        return replace(self._everything, catalog=catalog, depth_factor=CATEGORY_DEPTH)
