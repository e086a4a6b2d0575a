"""Every user's list, and every listing's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.content import Content
from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.histories import Histories, stream_histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.plan import LISTING_BYTES
from stallwise.analyses.recommendations.rankings import RANKING, fit_day_serves, has_only_known_listings, history_keys
from stallwise.analyses.recommendations.together import shared_orders
from stallwise.analyses.recommendations.user_lists import MakeLists
from stallwise.numerics.arrays import Integers, positions, values_at
from stallwise.numerics.lookup import Index
from stallwise.numerics.top_k import sparse_top_k
from stallwise.runs.analysis import Model
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation
from stallwise.runtime.parallel import in_parallel

BATCH_USERS = 32_768
# The rankings that are kept may take this share of the memory, at so many bytes for each place of a list.
KEPT_MEMORY_SHARE, PLACE_BYTES = 0.1, 50
# The listing number under which the best sellers go among the related listings.
NO_LISTING = -1
ORDER_BYTES = "20 + 25 * len(listing_numbers)"


@dataclass(frozen=True)
class UserLists(Scorer[RecommenderModel]):
    interactions: Relation
    listings: Relation
    users: Relation

    model_type = RecommenderModel
    setting_names = ("list_length", "new_listing_places")
    schema = columns(
        int32="user_number rank listing_number because_number because_action_number",
        float64="score",
        string="source",
        int64="history_key",
    ).append(pa.field("ranking", RANKING))

    def results(self, model: RecommenderModel) -> Iterator[pa.Table]:
        return self._lists(model, self.schema.empty_table())

    def updated(self, model: RecommenderModel, previous: Relation) -> Iterator[pa.Table]:
        affordable = KEPT_MEMORY_SHARE * self.context.memory.work_bytes / PLACE_BYTES / self.settings["list_length"]
        kept = previous.filter("history_key is not null").select("history_key, ranking").limit(max(int(affordable), 0))
        return self._lists(model, kept.to_arrow_table())

    def _lists(self, model: RecommenderModel, kept: pa.Table) -> Iterator[pa.Table]:
        self.context.memory.require("Making lists", self.listings, str(LISTING_BYTES))
        listings = self.listings.order("listing_number").to_arrow_table()
        has_keys, then = fit_day_serves(model, listings), model.fit_day_listings
        days = [listings, then] if has_keys and not listings.equals(then) else [listings]
        today, *fit_day = in_parallel(lambda of_day: self._recommender(model, of_day), days)
        stored = positions(listings["listing_id"], model.listings["listing_id"])
        numbers = positions(model.listings["listing_id"], listings["listing_id"])
        kept_keys, kept_rankings = Index(kept["history_key"]), kept["ranking"].cast(RANKING).combine_chunks()

        def batch(users: slice, histories: Histories) -> pa.Table:
            keys = pa.nulls(histories.user_count, pa.int64())
            rankings = pa.nulls(histories.user_count, RANKING)
            if has_keys:
                renumbered = replace(histories, listing=stored[histories.listing])
                hashes, is_known = history_keys(renumbered), has_only_known_listings(renumbered)
                keys, at = pa.array(hashes, mask=~is_known), kept_keys.positions(pa.array(hashes))
                rankings = kept_rankings.take(pa.array(at, mask=at < 0))
            return pa.table(
                [np.arange(users.start, users.stop), histories.as_column(), keys, rankings],
                ["user_number", "history", "history_key", "ranking"],
            )

        batch_users = self.context.memory.batch_rows(BATCH_USERS)
        histories = stream_histories(self.context.session, self.interactions, len(self.users), batch_users)
        task = MakeLists(today, next(iter(fit_day), None), stored, numbers)
        return self.context.engine.map(task, starmap(batch, histories))

    def _recommender(self, model: RecommenderModel, listings: pa.Table) -> Recommender:
        length = self.settings["list_length"]
        return replace(
            Recommender.of(model, Catalog.of(model, listings, Content.of(listings))),
            length=length,
            new_places=min(self.settings["new_listing_places"], length - 1),
        )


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
        self.context.memory.require("Counting what is bought together", self.orders, ORDER_BYTES)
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
