"""A stored model laid over today's listings, some of which it has not seen, and some of which are no longer active."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.model import ListingStatistics, RecommenderModel
from stallwise.numerics.arrays import Booleans, Floats, Integers, positions, row_of_entry, scale_columns
from stallwise.numerics.top_k import LIST_LENGTH, sparse_top_k

RECENT_DAYS = 30
# On the diagonal, this keeps what a user has from being their candidate.
_EXCLUDED = np.float32(-1e9)


@dataclass(frozen=True)
class Catalog:
    """Everything is by today's listing numbers."""

    method: str
    products: Integers
    is_recent: Booleans
    statistics: ListingStatistics
    # To active listings only.
    links: sp.csr_matrix
    # The same, with a mild discount on popularity, which gives the less popular a chance among the candidates.
    candidate_links: sp.csr_matrix
    # From a listing to those that read like it and that nobody has yet.
    new_listing_links: sp.csr_matrix
    # The active listings in falling order of likes, one for each product.
    best_sellers: Integers
    # Below zero, so that a best seller's score is below any other entry's.
    popularity: Floats

    @classmethod
    def of(cls, model: RecommenderModel, listings: pa.Table, new_listing_links: pa.Table | None = None) -> Self:
        """From the rows of int_recommendable_listings, in order, and of int_new_listing_links."""
        shape = (len(listings), len(listings))
        products, is_active = listings["product_number"].to_numpy(), listings["is_active"].to_numpy()
        statistics = model.statistics.take(positions(listings["listing_id"], model.listings["listing_id"]))

        numbers = positions(model.listings["listing_id"], listings["listing_id"])
        sources, targets = numbers[row_of_entry(model.links)], numbers[model.links.indices]
        is_kept = (sources >= 0) & (targets >= 0) & is_active[targets]
        links = sp.csr_matrix((model.links.data[is_kept], (sources[is_kept], targets[is_kept])), shape)
        discounted = scale_columns(links, np.maximum(statistics.user_counts, 1).astype(np.float32) ** -0.1)

        to_new = sp.csr_matrix(shape, dtype=np.float32)
        if new_listing_links:
            places = new_listing_links["listing_number"].to_numpy(), new_listing_links["new_number"].to_numpy()
            to_new = sp.csr_matrix((new_listing_links["similarity"].to_numpy().astype(np.float32), places), shape)

        likes = statistics.like_counts
        by_likes = np.flatnonzero(is_active)[np.argsort(-likes[is_active], kind="stable")]
        return cls(
            method=model.method,
            products=products,
            is_recent=listings["listed_day"].to_numpy() >= model.today - RECENT_DAYS + 1,
            statistics=statistics,
            links=links,
            candidate_links=(discounted + _EXCLUDED * sp.eye(len(listings), dtype=np.float32)).tocsr(),
            new_listing_links=to_new,
            best_sellers=by_likes[np.sort(np.unique(products[by_likes], return_index=True)[1])],
            popularity=likes / (likes.max() + 1) - 1,
        )

    def related(self) -> Entries:
        """For each listing, the other products to which it has the strongest links."""
        identity = sp.eye(len(self.products), format="csr", dtype=np.float32)
        listings, weights = sparse_top_k(identity, self.links, 2 * LIST_LENGTH)
        is_other = np.isfinite(weights) & (self.products[listings] != self.products[:, None])
        return Entries.from_top_k(Source.MODEL, listings, weights, is_other).top_distinct(self.products)
