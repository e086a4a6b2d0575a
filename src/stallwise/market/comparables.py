"""The listings of a draft's product or category that are most like it, sold or not.

Similarity is a weighted mean over what the draft has: the TF-IDF cosine of each text, and Gower's similarity of each
attribute. An attribute weighs as much as it moves prices.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.listing_model.features import given_numbers
from stallwise.analyses.listing_model.levels import SHOP, level_index
from stallwise.analyses.listing_model.model import ListingModel
from stallwise.analyses.listing_model.surrogate import driver_of
from stallwise.market.build import Build
from stallwise.market.categories import Categories, paths_of
from stallwise.market.cleaning import CleanDrafts
from stallwise.market.files import COMPARABLES
from stallwise.market.quotes import Quotes
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.text.search import TextSearch

SHOWN = ["listing_id", "title", "price", "known_outcome", "is_active", "listed_on", "category"]
# A title says what the thing is. The attributes share their weight.
TEXT_WEIGHTS, ATTRIBUTES_WEIGHT = {"title": 0.6, "description": 0.15}, 0.25


class Comparables:
    def __init__(self, build: Build) -> None:
        # Among equals, the latest come first.
        listings = build.table(COMPARABLES).sort_by([("listed_on", "descending"), ("listing_id", "ascending")])
        self._listings = listings.select([*SHOWN, "product_id"]).combine_chunks()
        self._texts = {name: TextSearch(listings[name]) for name in TEXT_WEIGHTS}
        self._categories = Categories(listings["category"])
        model = build.loaded(Quotes).prices
        self._attributes = _Attributes(model, listings) if model else None

    def find(self, draft: CleanDrafts, count: int) -> pd.DataFrame:
        features = draft.features("price")
        matches = {name: search.match(features[name]) for name, search in self._texts.items()}
        is_other = ~self._has("listing_id", features["listing_id"])
        is_copy = matches["title"].is_same & matches["description"].is_same & any(m.has_words for m in matches.values())
        is_product, is_category = self._has("product_id", draft.rows["product_id"]), self._in_category(draft, is_other)
        has_product = bool(np.any(is_product & is_other))
        is_grouped = has_product or is_category.any()
        rows = np.flatnonzero((is_copy | is_product | is_category | (not is_grouped)) & is_other)

        parts = [(TEXT_WEIGHTS[name], match.cosines[rows]) for name, match in matches.items() if match.has_words]
        parts += self._attributes.similarities(features, rows) if self._attributes else []
        likeness = np.zeros(len(rows))
        for weight, part in parts:
            likeness += part * weight / sum(weight for weight, _ in parts)
        # The same product is closer than any other, whatever its words.
        similarity = np.where(is_copy[rows], 1, (likeness + is_product[rows]) / (1 + has_product)).round(6).clip(0, 1)
        order = np.lexsort((~matches["title"].is_same[rows], -likeness.round(6), -similarity, ~is_copy[rows]))[:count]
        order = order[is_grouped | (similarity[order] > 0)]
        found = self._listings.select(SHOWN).take(rows[order]).to_pandas(date_as_object=False)
        found.insert(0, "rank", np.arange(1, len(order) + 1))
        return found.assign(similarity=similarity[order], is_copy=is_copy[rows[order]])

    def _has(self, column: str, value: pa.ChunkedArray) -> Booleans:
        return pc.equal(self._listings[column], value[0].as_py()).fill_null(False).to_numpy()

    def _in_category(self, draft: CleanDrafts, is_other: Booleans) -> Booleans:
        """The draft's category and those below it, or else the nearest above it that has a listing."""
        [path] = paths_of(draft.rows["category"])
        for depth in range(len(path), 0, -1):
            if np.any((is_within := self._categories.within(path[:depth])) & is_other):
                return is_within
        return np.zeros(len(is_other), bool)


class _Attributes:
    def __init__(self, model: ListingModel, listings: pa.Table) -> None:
        self._encoding = model.encoding
        self._levels, self._numbers = level_index(model.encoding.levels).of(listings), given_numbers(listings)
        effects = {row["driver"]: row["effect"] for row in model.surrogate.overall.to_pylist() if row["word"] is None}
        numbers = [name for name in self._numbers if name in self._encoding.number_names]
        drivers = [driver_of(self._encoding, name) for name in [*self._encoding.categorical_names, *numbers]]
        # A driver's features, such as the two coordinates of a place, share its effect.
        weights = {
            name: effects.get(driver, 0) / drivers.count(driver)
            for name, driver in zip([*self._encoding.categorical_names, *numbers], drivers, strict=True)
            if driver not in (SHOP, "category")
        }
        # Attributes that hardly move prices do not get all of their weight for being the only ones.
        total = max(sum(weights.values()), sum(effects.get(name, 0) for name in TEXT_WEIGHTS))
        self._weights = {name: ATTRIBUTES_WEIGHT * weight / total for name, weight in weights.items() if weight}

    def similarities(self, draft: pa.Table, rows: Integers) -> Iterator[tuple[float, Floats]]:
        """Each attribute's weight, and how close these listings are in it."""
        [levels] = level_index(self._encoding.levels).of(draft)
        for at, name in enumerate(self._encoding.categorical_names):
            if levels[at] >= 0 and name in self._weights:
                yield self._weights[name], (self._levels[rows, at] == levels[at]).astype(float)
        for name, [number] in given_numbers(draft).items():
            if name in self._weights and name in self._encoding.number_names:
                lowest, low, *_, high, highest = self._encoding.knots[self._encoding.number_names.index(name)]
                distances = np.abs(self._numbers[name][rows] - number) / (high - low or highest - lowest or 1)
                yield self._weights[name], np.nan_to_num(np.maximum(1 - distances, 0))
