"""Fitting one method on histories: an autoencoder on the head of the catalogue, and co-occurrence on its tail."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.linear import linear_links, tail_links
from stallwise.analyses.recommendations.model import ListingStatistics, RecommenderModel
from stallwise.analyses.recommendations.plan import RecommenderPlan
from stallwise.analyses.recommendations.ranking import UNTUNED
from stallwise.numerics.arrays import SEED, Floats, Integers, row_of_entry
from stallwise.runs.context import Notes

# A listing's mean rating is shrunk with a prior of this many ratings.
PRIOR_RATINGS = 5


def _neural_links(interactions: sp.csr_matrix) -> sp.csr_matrix:
    from stallwise.analyses.recommendations.neural import neural_links

    return neural_links(interactions)


def _blended_links(interactions: sp.csr_matrix) -> sp.csr_matrix:
    linear, neural = linear_links(interactions), _neural_links(interactions)
    return (linear + neural * np.float32(abs(linear).sum() / max(abs(neural).sum(), 1e-9))) / 2


AUTOENCODERS: dict[str, Callable[[sp.csr_matrix], sp.csr_matrix]] = {
    "linear": linear_links,
    "autoencoder": _neural_links,
    "blend": _blended_links,
}


@dataclass(frozen=True)
class Fitter:
    plan: RecommenderPlan
    today: float
    min_user_events: int
    min_listing_events: int

    def fit(self, method: str, histories: Histories, notes: Notes) -> RecommenderModel:
        """A method with no autoencoder, such as popularity, has no links."""
        size = len(histories.listings)
        links, is_tail = sp.csr_matrix((size, size), dtype=np.float32), np.zeros(size)
        if method in AUTOENCODERS:
            interactions = self._thinned(
                histories.interactions[histories.interactions.getnnz(1) >= max(2, self.min_user_events)], notes
            )
            learned = np.flatnonzero(interactions.getnnz(0) >= self.min_listing_events)
            by_users = learned[np.argsort(-interactions.getnnz(0)[learned], kind="stable")]
            head = np.sort(by_users[: self.plan.head_sizes[method]])
            if len(head) >= 2:
                links = _embedded(AUTOENCODERS[method](interactions[:, head]), head, size)
            if len(head) < len(learned):
                is_head = np.isin(learned, head)
                is_tail[learned] = ~is_head
                links += _embedded(tail_links(interactions[:, learned], is_head), learned, size)
                notes.add(
                    f"the autoencoder holds {len(head):,} of {len(learned):,} listings, and shared users link the rest"
                )
        ids = histories.listings.select(["listing_id"])
        return RecommenderModel(
            method, ids, _statistics(histories, is_tail), links, UNTUNED, histories.scales, self.today
        )

    def _thinned(self, interactions: sp.csr_matrix, notes: Notes) -> sp.csr_matrix:
        lengths, longest = interactions.getnnz(1), self.plan.longest_history
        if lengths.max(initial=0) > longest:
            interactions.data *= (
                np.random.default_rng(SEED).random(interactions.nnz) * lengths[row_of_entry(interactions)] < longest
            )
            interactions.eliminate_zeros()
            notes.sample(
                "the longest histories are thinned, so links are learned", interactions.nnz, lengths.sum(), "events"
            )
        return interactions


def _statistics(histories: Histories, is_tail: Floats) -> ListingStatistics:
    interactions, user_counts = histories.interactions, histories.interactions.getnnz(0)

    def total(values: np.ndarray) -> Floats:
        return np.bincount(histories["listing_number"], values, interactions.shape[1]).astype(float)

    return ListingStatistics(
        like_counts=histories.liked.getnnz(0) + histories.listings["guest_sale_count"].to_numpy(),
        user_counts=user_counts,
        rating_lift=total(histories.rating_lifts) / (user_counts + PRIOR_RATINGS),
        user_activity=interactions.T @ np.log(np.maximum(interactions.getnnz(1), 1)) / np.maximum(user_counts, 1),
        trend=np.log((total(histories.recency > 0.9) + 1) / (user_counts / 10 + 1)) * histories.recency.any(),
        is_tail=is_tail,
    )


def _embedded(links: sp.csr_matrix, numbers: Integers, size: int) -> sp.csr_matrix:
    """Links among some listings, as a matrix over all of them."""
    return sp.csr_matrix((links.data, (numbers[row_of_entry(links)], numbers[links.indices])), (size, size))
