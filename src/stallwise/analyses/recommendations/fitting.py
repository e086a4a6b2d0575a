"""Learning one method's sources from histories."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.cooccurrence import next_links, shared_links
from stallwise.analyses.recommendations.graph import Graph, Neighborhood
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.holdout import Trials
from stallwise.analyses.recommendations.linear import Tuning, linear_links
from stallwise.analyses.recommendations.model import Sources
from stallwise.analyses.recommendations.plan import RecommenderPlan
from stallwise.analyses.recommendations.statistics import listing_statistics, mean_rating
from stallwise.analyses.recommendations.tuning import tune
from stallwise.numerics.arrays import SEED, Floats, Integers, row_of_entry
from stallwise.runs.context import Notes


@dataclass(frozen=True)
class Fitter:
    histories: Histories
    # For each listing.
    guest_sales: Integers
    has_repeats: bool
    plan: RecommenderPlan
    min_user_events: int
    min_listing_events: int
    notes: Notes
    # Of all events to those in these histories, so that counts mean the same in a trial and in the final fit.
    count_scale: float

    def tune(self, trials: Trials) -> Tuning:
        if len(self._learned) < 2:
            return Tuning()
        had = trials.histories.matrix(trials.histories.weight, len(self.guest_sales)).minimum(1)
        return tune(self._graph, self._neighborhoods, had[:, self._learned], trials.wanted[:, self._learned])

    def fit(self, method: str, tuning: Tuning, signals: Collection[str]) -> Sources:
        """What the signals need, and the autoencoder's links in any case. Popularity needs the statistics alone."""
        links, embeddings = {}, {}
        if method != "popularity" and len(self._learned) >= 2:
            embeddings["graph"] = self._for_all(self._spectrum, self._learned)
            if "shared" in signals:
                links["shared"] = self._among_all(shared_links(self._graph), self._learned)
            if method != "autoencoder":
                own_links = linear_links(self._graph, self._neighborhoods, tuning, self.plan.link_count)
                links["autoencoder"] = self._among_all(own_links, self._learned)
            if method != "linear":
                from stallwise.analyses.recommendations.neural import neural_embeddings, neural_links

                by_users = np.argsort(-self._likes.getnnz(0), kind="stable")
                head = np.sort(by_users[: min(self.plan.neural_listings, len(self._learned))])
                vectors = neural_embeddings(self._likes[:, head].sign())
                embeddings["neural"] = self._for_all(vectors, head)
                if method == "autoencoder":
                    links["autoencoder"] = self._among_all(neural_links(vectors), head)
            if self.histories.day.any() and {"recent", "next"} & {*signals}:
                links["next"] = next_links(self._thinned, len(self.guest_sales))
        return Sources(self._statistics, mean_rating(self.histories), self.has_repeats, links, embeddings)

    @cached_property
    def _statistics(self) -> dict[str, Floats]:
        return listing_statistics(self.histories, self.guest_sales, self.has_repeats, self.count_scale)

    @cached_property
    def _thinned(self) -> Histories:
        """The work grows with the square of a history's length."""
        rows, lengths = self.histories, np.diff(self.histories.starts)
        is_kept = (lengths >= self.min_user_events)[rows.user]
        if lengths.max(initial=0) > self.plan.longest_history:
            total = int(is_kept.sum())
            is_kept &= np.random.default_rng(SEED).random(len(is_kept)) * lengths[rows.user] < self.plan.longest_history
            self.notes.sample("the longest histories are thinned, so links are learned", is_kept.sum(), total, "events")
        return rows.where(is_kept)

    @cached_property
    def _likes(self) -> sp.csr_matrix:
        """It takes a user with two to link listings."""
        likes = self._thinned.matrix(self._thinned.weight, len(self.guest_sales)).minimum(1)
        return likes[likes.getnnz(1) >= max(2, self.min_user_events)]

    @cached_property
    def _learned(self) -> Integers:
        return np.flatnonzero(self._likes.getnnz(0) >= self.min_listing_events)

    @cached_property
    def _graph(self) -> Graph:
        return Graph.of(self._likes[:, self._learned])

    @cached_property
    def _spectrum(self) -> Floats:
        return self._graph.spectrum(self.plan.spectrum_rank)

    @cached_property
    def _neighborhoods(self) -> list[Neighborhood]:
        return self._graph.neighborhoods(self._spectrum, self.plan.neighborhood_size)

    def _for_all(self, vectors: Floats, listings: Integers) -> Floats:
        rows = np.zeros((len(self.guest_sales), vectors.shape[1]), np.float32)
        rows[listings] = vectors
        return rows

    def _among_all(self, links: sp.csr_matrix, listings: Integers) -> sp.csr_matrix:
        places = listings[row_of_entry(links)], listings[links.indices]
        return sp.csr_matrix((links.data, places), (len(self.guest_sales),) * 2, np.float32)
