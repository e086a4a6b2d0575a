"""Measuring lists against the events that were held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.numerics.arrays import SEED, Booleans, Floats, Integers
from stallwise.numerics.top_k import LIST_LENGTH
from stallwise.runs.analysis import Metrics


@dataclass(frozen=True)
class HiddenLikes:
    # Those who have a history and went on to like listings that can be recommended.
    users: Integers
    # All users by listings.
    relevant: sp.csr_matrix

    @classmethod
    def of(cls, seen: Histories, hidden: Histories, most_users: int) -> Self:
        is_active = hidden.listings["is_active"].to_numpy()
        relevant = hidden.matrix(hidden["is_liked"] & is_active[hidden["listing_number"]])
        users = np.flatnonzero((relevant.getnnz(1) > 0) & (seen.liked.getnnz(1) > 0))
        return cls(np.sort(np.random.default_rng(SEED).permutation(users)[:most_users]), relevant)

    def is_hit(self, users: Integers, listings: Integers) -> Booleans:
        if not listings.size:
            return np.zeros(listings.shape, bool)
        found = self.relevant[np.broadcast_to(users, listings.shape).ravel(), listings.ravel()]
        return np.asarray(found).reshape(listings.shape) > 0


def measure(recommender: Recommender, seen: Histories, hidden: HiddenLikes) -> tuple[Metrics, Floats]:
    """The metrics, and each user's NDCG."""
    lists = recommender(seen.of_users(hidden.users))
    user, rank, listing = (lists[name].to_numpy() for name in ("user_number", "rank", "listing_number"))
    is_hit, popularity = hidden.is_hit(user, listing), seen.interactions.getnnz(0) + 1
    discounts = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    possible = np.minimum(hidden.relevant.getnnz(1)[user], LIST_LENGTH)
    gains = is_hit * discounts[rank - 1] / discounts.cumsum()[possible - 1]
    ndcg = np.bincount(np.searchsorted(hidden.users, user), gains, len(hidden.users)).astype(float)
    liked_popularity = popularity[hidden.relevant[hidden.users].indices].mean()
    return {
        "ndcg_10": float(ndcg.mean()),
        "recall_10": float(np.sum(is_hit / possible) / len(hidden.users)),
        "catalog_coverage": len(np.unique(listing)) / seen.listings["is_active"].to_numpy().sum(),
        "popularity_bias": float(popularity[listing].sum() / max(len(listing), 1) / liked_popularity),
    }, ndcg
