"""A model's sources laid over today's listings, some of which it has not seen, and some of which are gone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.content import Content
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.traits import Traits
from stallwise.numerics.arrays import Booleans, Floats, Integers, positions
from stallwise.numerics.top_k import largest_in_rows

RECENT_DAYS, STRONGEST_LINKS = 30, 100
# Added to a user's score for what they have, which keeps it from being their candidate.
_EXCLUDED = np.float32(-1e9)


@dataclass(frozen=True)
class Catalog:
    """Everything is by today's listing numbers."""

    products: Integers
    # Those that may be recommended. Only these are the targets of links.
    is_offered: Booleans
    traits: Traits
    content: Content
    statistics: dict[str, Floats]
    mean_rating: float
    has_repeats: bool
    embeddings: dict[str, Floats]
    # By name, from listings or terms to listings. Below those rows is one for each listing, which excludes it.
    links: dict[str, sp.csr_matrix]
    # The autoencoder's, cut to each listing's strongest, if the signal `links` is used.
    strongest_links: sp.csr_matrix | None
    # The offered listings with any likes, in falling order of them, and then the others, the newest first.
    by_popularity: Integers
    # Those with recent likes, in falling order of them.
    by_trend: Integers

    @classmethod
    def of(cls, model: RecommenderModel, listings: pa.Table, content: Content) -> Self:
        """From the rows of int_recommendable_listings, in order."""
        sources, size = model.sources, len(listings)
        is_offered, products = listings["is_offered"].to_numpy(), listings["product_number"].to_numpy()
        listed_days = listings["listed_day"].to_numpy().astype(np.float32)
        stored = positions(listings["listing_id"], model.listings["listing_id"])
        numbers = positions(model.listings["listing_id"], listings["listing_id"])
        statistics = {name: _rows(values, stored, name) for name, values in sources.statistics.items()}
        embeddings = {name: _rows(vectors, stored, name) for name, vectors in sources.embeddings.items()}

        newest_first = np.argsort(-np.nan_to_num(listed_days), kind="stable")
        likes, recent = statistics["likes"], statistics.get("fast_interest", np.zeros(size))

        def in_order_of(values: Floats, is_kept: Booleans) -> Integers:
            order = newest_first[np.argsort(-values[newest_first], kind="stable")]
            order = order[is_kept[order]]
            return order[np.sort(np.unique(products[order], return_index=True)[1])]

        by_popularity = in_order_of(likes, is_offered)
        exclusions, links = _EXCLUDED * sp.eye(size, dtype=np.float32, format="csr"), {}

        def add_links(name: str, matrix: sp.csr_matrix) -> None:
            if matrix.nnz:
                links[name] = sp.vstack([matrix, exclusions], "csr")

        for name, learned in sources.links.items():
            add_links(name, _renumbered(learned, stored, numbers, is_offered))
        if content.kinds:
            # Popularity and then age only decide between listings that are much alike.
            age_shares = np.argsort(newest_first) / size
            # One listing stands for each product, whose variants would otherwise be all that is found.
            appeal = np.zeros(size)
            appeal[by_popularity] = (1 + 0.05 * np.log1p(likes) - 0.001 * age_shares)[by_popularity]
            add_links("content", content.index(appeal))
            is_new = (statistics["interest"] == 0) & (listed_days > model.today - RECENT_DAYS)
            add_links("new", content.index(appeal * is_new))

        return cls(
            products=products,
            is_offered=is_offered,
            traits=Traits.of(listings, statistics, embeddings),
            content=content,
            statistics=statistics,
            mean_rating=sources.mean_rating,
            has_repeats=sources.has_repeats,
            embeddings=embeddings,
            links=links,
            strongest_links=largest_in_rows(links["autoencoder"][:size], STRONGEST_LINKS)
            if "links" in model.signals and "autoencoder" in links
            else None,
            by_popularity=by_popularity,
            by_trend=in_order_of(recent, is_offered & (likes > 0) & (recent >= 1)),
        )

    def narrowed(self, is_kept: Booleans) -> Self:
        """With only these listings on offer."""
        by_popularity, by_trend = (order[is_kept[order]] for order in (self.by_popularity, self.by_trend))
        return replace(self, is_offered=self.is_offered & is_kept, by_popularity=by_popularity, by_trend=by_trend)

    def popularity(self, listings: Integers) -> Floats:
        """From -1 to below 0, so that a mere best seller's score is below any other entry's."""
        likes = self.statistics["likes"]
        return likes[listings] / (float(likes[self.by_popularity[:1]].sum()) + 1) - 1


def _rows(values: Floats, stored: Integers, name: str) -> Floats:
    """A listing that the model has not seen has nothing yet, but repeats as the others do."""
    found = values[stored]
    found[stored < 0] = np.median(values) if name in ("repeat_rate", "log_gap") else 0
    return found


def _renumbered(links: sp.csr_matrix, stored: Integers, numbers: Integers, is_offered: Booleans) -> sp.csr_matrix:
    """`stored` has the model's number of each of today's listings, and `numbers` the reverse. Either may be -1."""
    is_target = (numbers >= 0) & is_offered[numbers]
    # The row that -1 takes is an added, empty one.
    parts = (
        links.data * is_target[links.indices],
        np.maximum(numbers, 0)[links.indices],
        np.append(links.indptr, links.nnz),
    )
    renumbered = sp.csr_matrix(parts, (len(numbers) + 1, len(stored)))
    renumbered.eliminate_zeros()
    return renumbered[stored]
