"""The listings that are worth ranking for each user, from every source that the data allows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.profiles import Profiles
from stallwise.numerics.arrays import Booleans, Floats, Integers, row_of_entry
from stallwise.numerics.top_k import largest_in_rows, sparse_top_k

# By name, with a value for each candidate.
Features = dict[str, Floats]
# The most candidates from each source, unless the lists are long.
DEPTHS = {"taste": 80, "shared": 50, "recent": 40, "next": 40, "content": 40, "own": 60, "popular": 10, "trending": 20}
# The sources that follow links: the user's weights in Profiles, and the links in Catalog.
LINKED = {
    "taste": ("taste", "autoencoder"),
    "shared": ("taste", "shared"),
    "recent": ("recent", "autoencoder"),
    "next": ("recent", "next"),
    "content": ("terms", "content"),
}


@dataclass(frozen=True)
class Candidates:
    """Flat arrays, in order of user and listing."""

    user: Integers
    listing: Integers
    # By linked source, 0 where it did not propose the listing.
    scores: dict[str, Floats]
    # By source, from 1. Infinite where it did not propose the listing.
    ranks: dict[str, Floats]

    def __getitem__(self, chosen: Integers | Booleans) -> Self:
        scores, ranks = ({name: each[chosen] for name, each in part.items()} for part in (self.scores, self.ranks))
        return type(self)(self.user[chosen], self.listing[chosen], scores, ranks)


def follow(profiles: Profiles, weights: sp.csr_matrix, links: str, depth: int) -> tuple[Integers, Floats]:
    """As top_k: the listings to which each user's weights lead most strongly, less those that they have."""
    return sparse_top_k(sp.hstack([weights, profiles.owned], "csr"), profiles.catalog.links[links], depth)


def find_candidates(profiles: Profiles, signals: list[str], depth_factor: float) -> Candidates:
    catalog = profiles.catalog
    # Each is the users, listings, ranks and scores of one source.
    found: dict[str, tuple[Integers, Integers, Integers, Floats | None]] = {}
    for source in (source for source in DEPTHS if source in signals):
        depth = int(DEPTHS[source] * depth_factor)
        if source in LINKED:
            weights, links = LINKED[source]
            if links in catalog.links and (weights != "recent" or "next" in catalog.links):
                listings, scores = follow(profiles, getattr(profiles, weights), links, depth)
                users, places = np.nonzero(np.isfinite(scores))
                found[source] = users, listings[users, places], places + 1, scores[users, places]
        elif source == "own":
            own = largest_in_rows(profiles.repeatable.multiply(profiles.taste) + profiles.viewed, depth)
            found[source] = row_of_entry(own), own.indices, np.ones(own.nnz, int), None
        else:
            best = (catalog.by_trend if source == "trending" else catalog.by_popularity)[:depth]
            best = best[catalog.statistics["likes"][best] > 0]
            users, places = np.nonzero(np.ones((len(profiles), len(best)), bool))
            found[source] = users, best[places], places + 1, None

    keys = np.concatenate([users.astype(np.int64) << 32 | listings for users, listings, *_ in found.values()])
    distinct, slots = np.unique(keys, return_inverse=True)
    candidates = Candidates(distinct >> 32, distinct & (2**32 - 1), {}, {})
    for source, (_, _, ranks, source_scores) in found.items():
        own_slots, slots = slots[: len(ranks)], slots[len(ranks) :]
        candidates.ranks[source] = np.full(len(distinct), np.inf, np.float32)
        candidates.ranks[source][own_slots] = ranks
        if source_scores is not None:
            candidates.scores[source] = np.zeros(len(distinct), np.float32)
            candidates.scores[source][own_slots] = source_scores
    return candidates[profiles.may_have(candidates.user, candidates.listing)]
