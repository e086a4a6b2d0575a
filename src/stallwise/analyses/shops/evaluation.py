"""Whether held-out buyers who use a shop also use its neighbors."""

import numpy as np

from stallwise.analyses.shops.buyers import Buyers
from stallwise.numerics.arrays import Integers
from stallwise.numerics.top_k import LIST_LENGTH
from stallwise.runs.evidence import Gain

USEFUL_CORRELATION = 0.01


def largest_other_shops(buyers: Buyers) -> Integers:
    """The baseline: every shop's neighbors are the ten others with the most buyers."""
    largest = np.argsort(-buyers.visits.getnnz(0), kind="stable")[: LIST_LENGTH + 1]
    is_self = largest == np.arange(len(buyers.shops))[:, None]
    return largest[np.argsort(is_self, axis=1, kind="stable")[:, :-1]]


def gain_on_largest_shops(neighbors: Integers, seen: Buyers, hidden: Buyers) -> Gain | None:
    """Among few shops only the nearest count, since the ten nearest are nearly all of them."""
    shop_count = len(neighbors)
    count = min(neighbors.shape[1], shop_count // 4)
    if count < 2:
        return None
    # With a buyer's number of shops held fixed, unrelated shops correlate at -1 / (shops - 1) on average, and small
    # ones nearer to zero. So neighbors that do not even correlate positively must be usefully above that average.
    correlation, unrelated = buyer_correlation(neighbors[:, :count], hidden), -1 / (shop_count - 1)
    least = unrelated if correlation > 0 else min(unrelated + USEFUL_CORRELATION, 0)
    reference = max(buyer_correlation(largest_other_shops(seen)[:, :count], hidden), least)
    # Each correlation of unrelated shops has the variance 1 / buyers, and a pair may be counted both ways.
    standard_error = np.sqrt(2 / (hidden.visits.shape[0] * shop_count * count))
    return Gain(correlation - reference, standard_error, USEFUL_CORRELATION)


def buyer_correlation(neighbors: Integers, hidden: Buyers) -> float:
    """The mean partial correlation between buying from a shop and from its neighbor, given a buyer's number of shops.

    Those who buy everywhere would make any two large shops correlate. So each shop's 0/1 vector of buyers is regressed
    on a constant and that number. The residuals' products follow from the projections, and are never made dense.
    """
    bought = hidden.visits.T.tocsr()
    buyer_count = bought.shape[1]
    shop_counts = bought.getnnz(0) - bought.nnz / buyer_count
    constant = np.full(buyer_count, buyer_count**-0.5)
    orthonormal_regressors = np.column_stack([constant, shop_counts / (np.linalg.norm(shop_counts) or 1)])
    projections = bought @ orthonormal_regressors
    residual_norms = np.sqrt(np.maximum(bought.getnnz(1) - (projections**2).sum(axis=1), 1e-6))
    correlations = []
    for neighbor in neighbors.T:
        shared_buyers = bought.multiply(bought[neighbor]).getnnz(1)
        residual_products = shared_buyers - (projections * projections[neighbor]).sum(axis=1)
        correlations.append(residual_products / (residual_norms * residual_norms[neighbor]))
    return float(np.mean(correlations))
