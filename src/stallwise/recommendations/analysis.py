"""Recommendations as an analysis."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Analysis, Method, Metrics, Model
from stallwise.recommendations.histories import Histories, read_histories
from stallwise.recommendations.lists import Recommender
from stallwise.recommendations.methods import fit_autoencoder, fit_popularity
from stallwise.top_k import LIST_LENGTH
from stallwise.warehouse import Relation

MIN_HIDDEN_USERS, MAX_HIDDEN_USERS = 20, 10_000

SCHEMA = pa.schema(
    dict.fromkeys(["user_number", "rank", "listing_number"], pa.int32())
    | {"score": pa.float64(), "source": pa.string()}
)


class Recommendations(Analysis[Histories, Recommender]):
    name = "recommendations"
    baseline = "popularity"

    def __init__(self, interactions: Relation, listings: Relation, users: Relation) -> None:
        self._relations = interactions, listings, users
        self.metrics = {"ndcg_10": True, "recall_10": True}
        self.methods = {
            "autoencoder": Method(fit_autoencoder, Recommender),
            self.baseline: Method(fit_popularity, Recommender),
        }

    def read(self) -> Histories:
        histories = read_histories(*self._relations)
        if not len(histories):
            raise TooLittleData("no rating or purchase has both a user_id and a listing_id")
        return histories

    def evaluate(self, predict: Callable[[Histories], Recommender], seen: Histories, hidden: Histories) -> Metrics:
        """On users who have a history, and who went on to like listings that can be recommended."""
        wanted = hidden.liked.multiply(hidden.listings["is_active"].to_numpy()).tocsr()
        wanted.eliminate_zeros()
        users = np.flatnonzero((wanted.getnnz(1) > 0) & (seen.liked.getnnz(1) > 0))
        if len(users) < MIN_HIDDEN_USERS:
            raise TooLittleData("too few users with held-out likes")
        users = np.sort(np.random.default_rng(SEED).permutation(users)[:MAX_HIDDEN_USERS])

        lists = pa.concat_tables(predict(seen).lists(users))
        user, rank, listing = (lists[name].to_numpy() for name in ("user_number", "rank", "listing_number"))
        is_hit = np.asarray(wanted[user, listing]).ravel()
        discounts = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
        possible = np.minimum(wanted.getnnz(1)[user], LIST_LENGTH)
        return {
            "ndcg_10": float(np.sum(is_hit * discounts[rank - 1] / discounts.cumsum()[possible - 1]) / len(users)),
            "recall_10": float(np.sum(is_hit / possible) / len(users)),
        }


def every_list(model: Model, histories: Histories) -> Iterator[pa.Table]:
    return Recommender(model, histories).lists(np.arange(histories.user_count))
