"""Every user's list, and every listing's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.fitting import AUTOENCODERS
from stallwise.analyses.recommendations.histories import read_histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.numerics.arrays import slices
from stallwise.numerics.top_k import LIST_LENGTH
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation

BATCH_USERS = 32_768
# The listing number under which the best sellers go among the related listings.
NO_LISTING = -1


@dataclass(frozen=True)
class UserLists(Scorer[RecommenderModel]):
    interactions: Relation
    listings: Relation
    users: Relation
    new_listing_links: Relation

    model_type = RecommenderModel
    setting_names = ("new_listing_places",)
    schema = columns(int32="user_number rank listing_number because_number", float64="score", string="source")

    def results(self, model: RecommenderModel) -> Iterator[pa.Table]:
        histories = read_histories(self.interactions, self.listings, self.users, self.context.memory)
        histories = replace(histories, stored_scales=model.event_scales)
        if model.method not in AUTOENCODERS:
            model = replace(model, links=sp.csr_matrix(model.links.shape, dtype=np.float32))
        catalog = Catalog.of(model, histories.listings, self.new_listing_links.to_arrow_table())
        task = Recommender(catalog, model.ranking_weights, self.settings["new_listing_places"], with_reasons=True)
        parts = slices(histories.user_count, self.context.memory.batch_rows(BATCH_USERS))
        return self.context.engine.map(task, (histories.of_users(np.arange(part.start, part.stop)) for part in parts))


@dataclass(frozen=True)
class RelatedListings(Scorer[RecommenderModel]):
    listings: Relation

    model_type = RecommenderModel
    schema = columns(int32="listing_number rank related_number", float64="score")

    def results(self, model: RecommenderModel) -> list[pa.Table]:
        catalog = Catalog.of(model, self.listings.order("listing_number").to_arrow_table())
        best = catalog.best_sellers[:LIST_LENGTH]
        popular = Entries.of(Source.POPULARITY, np.full(len(best), NO_LISTING), best, catalog.popularity[best])
        return [
            pa.table([entries.owner, entries.ranks(), entries.listing, entries.score], self.schema.names)
            for entries in (catalog.related(), popular)
        ]
