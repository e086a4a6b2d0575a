"""Choosing the linear autoencoder's penalty and its discount on popularity, on validation trials."""

from functools import cache
from operator import itemgetter

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.graph import Graph, Neighborhood
from stallwise.analyses.recommendations.linear import Tuning, gram_matrix, precision_matrix
from stallwise.numerics.top_k import ndcg, top_k

DISCOUNTS = (0.0, 0.12, 0.25)
STEP, MOST_STEPS = 2.5, 4
# A step must raise the score by this share, or noise would lead the search along a plateau.
MIN_GAIN = 0.005
MIN_TRIALS, MOST_TRIALS, MOST_LISTINGS = 100, 2000, 2500
# Deeper than a list, since the ranker reorders the candidates.
DEPTH = 30


def tune(graph: Graph, neighborhoods: list[Neighborhood], had: sp.csr_matrix, wanted: sp.csr_matrix) -> Tuning:
    """By hill climbing on NDCG, within the neighborhood that holds the most of what the trials want."""
    counts = wanted.getnnz(0)
    listings = max((each.listings for each in neighborhoods), key=lambda listings: counts[listings].sum())
    listings = listings[np.argsort(-graph.degrees[listings], kind="stable")[:MOST_LISTINGS]]
    whole = Neighborhood(listings, len(listings))
    had, wanted = had[:, listings], wanted[:, listings]
    wanted = wanted - wanted.multiply(had > 0)
    trials = np.flatnonzero((had.getnnz(1) > 0) & (wanted.getnnz(1) > 0))[:MOST_TRIALS]
    if len(trials) < MIN_TRIALS:
        return Tuning()
    had, wanted, gram = had[trials], wanted[trials], gram_matrix(graph, whole)

    is_wanted = wanted.toarray() > 0

    @cache
    def best(steps: int) -> tuple[float, Tuning]:
        penalty = Tuning.penalty * STEP**steps
        rows, diagonal = precision_matrix(gram.copy(), graph, whole, penalty)
        scores = had @ rows / -diagonal
        scores[had.nonzero()] = -np.inf

        def measured(tuning: Tuning) -> tuple[float, Tuning]:
            places = top_k(scores * tuning.discounts(graph)[listings], DEPTH)[0]
            return float(ndcg(np.take_along_axis(is_wanted, places, axis=1), wanted.getnnz(1)).mean()), tuning

        return max((measured(Tuning(penalty, discount)) for discount in DISCOUNTS), key=itemgetter(0))

    direction, steps = 1 if best(1)[0] > best(0)[0] else -1, 0
    while abs(steps) < MOST_STEPS and best(steps + direction)[0] > (1 + MIN_GAIN) * best(steps)[0]:
        steps += direction
    return best(steps)[1]
