"""Each shop's recent votes against its earlier ones, and the shops that have clearly got worse."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.special import betainc, betaincinv, ndtr, roots_hermitenorm

from stallwise.analyses.ratings.analysis import RatingPriors
from stallwise.analyses.ratings.tallies import read_tallies
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation

# Both periods start from so many votes, shared out as in the shop's own posterior. The marketplace's prior would draw
# a good shop's few recent votes further down than its many earlier ones, and so show a fall where there is none.
PRIOR_VOTES = 3
FALSE_DISCOVERY_RATE = 0.05
# As a share of the scale. A very large shop can show for certain a fall too small to act on.
MIN_FALL = 0.05
QUADRATURE_NODES = 12


@dataclass(frozen=True)
class ShopTrends(Scorer[RatingPriors]):
    tallies: Relation
    scale: Relation

    model_type = RatingPriors
    schema = columns(
        string="shop_id",
        int64="earlier_count recent_count",
        float64="earlier_rating recent_rating probability_worse",
        bool="is_declining",
    )

    def results(self, model: RatingPriors) -> list[pa.Table]:
        earlier, recent = (read_tallies(self.tallies, self.scale, name) for name in ("earlier_count", "recent_count"))
        posterior = model.posterior_votes(replace(earlier, votes=earlier.votes + recent.votes))
        found = {"shop_id": earlier.ids} | compare_periods(earlier.votes, recent.votes, posterior, model.stars)
        return [pa.table({name: pa.array(values, from_pandas=True) for name, values in found.items()})]


def compare_periods(earlier: Floats, recent: Floats, posterior: Floats, stars: Floats) -> dict[str, np.ndarray]:
    """The matrices are shops by stars. What a shop lacks the votes for is NaN."""
    found = {}
    for period, votes in {"earlier": earlier, "recent": recent}.items():
        counts = found[f"{period}_count"] = votes.sum(axis=1)
        found[f"{period}_rating"] = votes @ stars / np.where(counts, counts, np.nan)
    fall = (found["earlier_rating"] - found["recent_rating"]) / np.ptp(stars)
    has_both = ~np.isnan(fall)
    prior = PRIOR_VOTES * posterior[has_both] / posterior[has_both].sum(axis=1, keepdims=True)
    worse, is_clear = np.full(len(fall), np.nan), np.zeros(len(fall), bool)
    worse[has_both] = probability_lower(prior + recent[has_both], prior + earlier[has_both])
    # With so weak a prior, centred on no change, the posterior's tail serves as a one-sided p-value.
    is_clear[has_both] = benjamini_hochberg(1 - worse[has_both], FALSE_DISCOVERY_RATE)
    return found | {"probability_worse": worse, "is_declining": is_clear & (fall >= MIN_FALL)}


def probability_lower(first: Floats, second: Floats) -> Floats:
    """That the mean rating under the first Dirichlet is below that under the second.

    Among many shops the far tails decide, where `posterior.probability_below` has too few digits. So each mean is taken
    as the Beta with its moments, and the wider is integrated over the narrower by Gauss-Hermite quadrature.
    """
    (first_shapes, first_variance), (second_shapes, second_variance) = _matching_beta(first), _matching_beta(second)
    is_first_wider = first_variance > second_variance
    wide, narrow = np.where(is_first_wider, [first_shapes, second_shapes], [second_shapes, first_shapes])
    nodes, weights = roots_hermitenorm(QUADRATURE_NODES)
    wide_is_lower = weights @ betainc(*wide, betaincinv(*narrow, ndtr(nodes)[:, None])) / weights.sum()
    return np.clip(np.where(is_first_wider, wide_is_lower, 1 - wide_is_lower), 0, 1)


def benjamini_hochberg(p_values: Floats, rate: float) -> Booleans:
    """The discoveries, of which about `rate` at most are false."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= passing.max(initial=-1)


def _matching_beta(alphas: Floats) -> tuple[Floats, Floats]:
    """The two shape parameters and the variance of the mean rating, on a scale from 0 to 1."""
    steps, total = np.linspace(0, 1, alphas.shape[1]), alphas.sum(axis=1)
    mean = alphas @ steps / total
    variance = (alphas * (steps - mean[:, None]) ** 2).sum(axis=1) / total / (total + 1)
    return np.array([mean, 1 - mean]) * (mean * (1 - mean) / variance - 1), variance
