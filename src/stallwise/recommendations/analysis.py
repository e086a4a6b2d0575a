"""Recommendations as an analysis."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.arrays import Integers, slices
from stallwise.engines.batches import map_batches
from stallwise.engines.memory import batch_rows
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Analysis, Metrics, Model, Trained
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.recommendations import ranking
from stallwise.recommendations.fitting import LINKERS, fit_method
from stallwise.recommendations.histories import Histories, read_histories
from stallwise.recommendations.lists import Recommender
from stallwise.top_k import LIST_LENGTH

MIN_HIDDEN_USERS, MAX_HIDDEN_USERS = 20, 6000
BATCH_USERS = 32_768
# With less than this share of the events held out, fitting again on all of them would gain nothing.
REFIT_SHARE = 0.01


class Recommendations(Analysis[Histories]):
    """Its inputs are int_interactions, int_recommendable_listings and int_users."""

    name = "recommendations"
    baseline = "popularity"
    methods = (*LINKERS, baseline)
    metrics = {"ndcg_10": True, "recall_10": True, "catalog_coverage": True, "popularity_bias": False}
    setting_names = ("recommendations_min_user_events", "recommendations_min_listing_events")

    def read(self) -> Histories:
        histories = read_histories(*self.inputs)
        if not len(histories):
            raise TooLittleData("no rating or purchase has both a user_id and a listing_id")
        if not histories.liked.nnz:
            raise TooLittleData("no user has bought a listing or rated one well")
        return histories

    def train(self, rows: Histories, pinned: str | None) -> Trained:
        chosen, seen = pinned or "linear", rows.only("train")
        validation, test = hidden_likes(seen, rows.only("validation")), hidden_likes(seen, rows.only("test"))
        if min(len(validation[0]), len(test[0])) < MIN_HIDDEN_USERS:
            return Trained(chosen, fit_method(chosen, rows, self.settings), {})
        models = {name: fit_method(name, seen, self.settings) for name in dict.fromkeys([self.baseline, chosen])}
        recommenders = {name: Recommender(model, rows.listings) for name, model in models.items()}
        listings, is_candidate, signals = recommenders[chosen].candidates(seen.of_users(validation[0]))
        is_hit = is_candidate & _is_wanted(validation[1], validation[0][:, None], listings)
        models[chosen]["ranking"] = weights = ranking.tune(signals, is_candidate, is_hit)
        if not pinned:
            chosen = max(reversed(models), key=lambda name: measure(recommenders[name], seen, *validation)["ndcg_10"])
        metrics = {name: measure(recommender, seen, *test) for name, recommender in recommenders.items()}
        recommenders.clear()
        model: Model = models.pop(chosen)
        if len(seen) < (1 - REFIT_SHARE) * len(rows):
            model = fit_method(chosen, rows, self.settings) | {"ranking": weights}
        return Trained(chosen, model, metrics)


def hidden_likes(seen: Histories, hidden: Histories) -> tuple[Integers, sp.csr_matrix]:
    """The users who have a history and went on to like listings that can be recommended, and those listings."""
    wanted = hidden.matrix(hidden["is_liked"] & hidden.listings["is_active"].to_numpy()[hidden["listing_number"]])
    users = np.flatnonzero((wanted.getnnz(1) > 0) & (seen.liked.getnnz(1) > 0))
    return np.sort(np.random.default_rng(SEED).permutation(users)[:MAX_HIDDEN_USERS]), wanted


def measure(recommender: Recommender, seen: Histories, users: Integers, wanted: sp.csr_matrix) -> Metrics:
    lists = recommender.lists(seen.of_users(users), with_reasons=False)
    user, rank, listing = (lists[name].to_numpy() for name in ("user_number", "rank", "listing_number"))
    is_hit, events = _is_wanted(wanted, user, listing), seen.had.getnnz(0) + 1
    discounts = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    possible = np.minimum(wanted.getnnz(1)[user], LIST_LENGTH)
    return {
        "ndcg_10": float(np.sum(is_hit * discounts[rank - 1] / discounts.cumsum()[possible - 1]) / len(users)),
        "recall_10": float(np.sum(is_hit / possible) / len(users)),
        "catalog_coverage": len(np.unique(listing)) / seen.listings["is_active"].to_numpy().sum(),
        "popularity_bias": float(events[listing].sum() / max(len(listing), 1) / events[wanted[users].indices].mean()),
    }


def _is_wanted(wanted: sp.csr_matrix, users: Integers, listings: Integers) -> np.ndarray:
    if not listings.size:
        return np.zeros(listings.shape, bool)
    return (
        np.asarray(wanted[np.broadcast_to(users, listings.shape).ravel(), listings.ravel()]).reshape(listings.shape) > 0
    )


def _every_list(scoring: Scoring) -> Iterator[pa.Table]:
    *inputs, similar = scoring.inputs
    histories = read_histories(*inputs)
    shared = scoring.model | {"catalog": histories.listings, "similar": similar.to_arrow_table()}
    parts = slices(histories.user_count, batch_rows(BATCH_USERS))
    batches = (histories.of_users(np.arange(part.start, part.stop)) for part in parts)
    return map_batches(partial(_lists, scoring.settings["new_listing_places"]), shared, batches)


def _lists(new_places: int, shared: Model) -> Callable[[pa.Table], pa.Table]:
    return Recommender(shared, shared["catalog"], shared["similar"], new_places).lists


def _related(scoring: Scoring) -> Iterator[pa.Table]:
    """Best sellers go under the listing number -1."""
    recommender = Recommender(scoring.model, scoring.inputs[0].order("listing_number").to_arrow_table())
    best = recommender.best_sellers[:LIST_LENGTH]
    places = {"listing_number": np.full(len(best), -1), "rank": np.arange(len(best)) + 1}
    return iter(
        [recommender.related(), pa.table(places | {"related_number": best, "score": recommender.popularity[best]})]
    )


LISTS = Scorer(
    columns(int32="user_number rank listing_number because_number", float64="score", string="source"),
    _every_list,
    ("new_listing_places",),
)
RELATED = Scorer(columns(int32="listing_number rank related_number", float64="score"), _related)
