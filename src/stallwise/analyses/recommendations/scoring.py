"""Every user's list, and every listing's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.content import Content
from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.histories import stream_histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.plan import LISTING_BYTES
from stallwise.analyses.recommendations.together import shared_orders
from stallwise.numerics.arrays import Integers, values_at
from stallwise.numerics.top_k import sparse_top_k
from stallwise.runs.analysis import Model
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

    model_type = RecommenderModel
    setting_names = ("list_length", "new_listing_places")
    schema = columns(
        int32="user_number rank listing_number because_number because_action_number", float64="score", string="source"
    )

    def results(self, model: RecommenderModel) -> Iterator[pa.Table]:
        self.context.memory.require("Making lists", self.listings, str(LISTING_BYTES))
        listings = self.listings.order("listing_number").to_arrow_table()
        length = self.settings["list_length"]
        task = replace(
            Recommender.of(model, Catalog.of(model, listings, Content.of(listings))),
            length=length,
            new_places=min(self.settings["new_listing_places"], length - 1),
        )
        batch_users = self.context.memory.batch_rows(BATCH_USERS)
        batches = (
            pa.table({"user_number": np.arange(users.start, users.stop), "history": histories.as_column()})
            for users, histories in stream_histories(
                self.context.session, self.interactions, len(self.users), batch_users
            )
        )
        return self.context.engine.map(task, batches)


@dataclass(frozen=True)
class RelatedListings(Scorer[RecommenderModel]):
    listings: Relation

    model_type = RecommenderModel
    setting_names = ("list_length",)
    schema = columns(int32="listing_number rank related_number", float64="score")

    def results(self, model: RecommenderModel) -> list[pa.Table]:
        listings, length = self.listings.order("listing_number").to_arrow_table(), self.settings["list_length"]
        catalog = Catalog.of(
            replace(model, sources=model.sources.only("autoencoder"), signals=[]), listings, Content.of(listings[:0])
        )
        best = catalog.by_popularity[:length]
        best = best[catalog.statistics["likes"][best] > 0]
        lists = [Entries(np.full(len(best), NO_LISTING), best, catalog.popularity(best), np.zeros(len(best), int))]
        if "autoencoder" in catalog.links:
            lists.append(_strongest(catalog.links["autoencoder"][: len(listings)], catalog.products, length))
        return [pa.table([each.owner, each.ranks(), each.listing, each.score], self.schema.names) for each in lists]


@dataclass(frozen=True)
class BoughtTogether(Scorer[Model]):
    """Counted from today's orders. The fit only tells that the analysis is on, so no part of its model is asked for."""

    orders: Relation
    listings: Relation

    model_type = Model
    setting_names = ("list_length",)
    schema = columns(int32="listing_number rank related_number order_count", float64="score")

    def results(self, model: Model) -> list[pa.Table]:
        listings = self.listings.order("listing_number").select("is_offered, product_number").to_arrow_table()
        is_offered, products = (column.to_numpy() for column in listings.columns)
        cosines, counts = shared_orders(self.orders.to_arrow_table()["listing_numbers"], is_offered)
        found = _strongest(cosines, products, self.settings["list_length"])
        order_counts = values_at(counts, found.owner, found.listing)
        return [pa.table([found.owner, found.ranks(), found.listing, order_counts, found.score], self.schema.names)]


def _strongest(links: sp.csr_matrix, products: Integers, length: int) -> Entries:
    """For each listing, the other products to which it has the strongest links."""
    identity = sp.eye(len(products), format="csr", dtype=np.float32)
    entries = Entries.from_top_k(Source.MODEL, *sparse_top_k(identity, links, 2 * length + 10))
    return entries[products[entries.listing] != products[entries.owner]].top_distinct(products, length)
