"""The summaries of each listing's and shop's posterior."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.ratings.analysis import RatingPriors
from stallwise.analyses.ratings.posterior import expected_rating, rating_quantile
from stallwise.analyses.ratings.tallies import LEVELS, read_tallies
from stallwise.numerics.arrays import SEED, Floats, Integers, as_column
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation

ADJUSTED_QUANTILE = 0.05


@dataclass(frozen=True)
class AdjustedRatings(Scorer[RatingPriors]):
    tallies: Relation
    scale: Relation

    model_type = RatingPriors
    setting_names = ("interval_level",)
    schema = columns(
        string="level rated_id",
        int64="rating_count",
        float64="mean_rating expected_rating adjusted_rating rating_low rating_high",
    ).append(pa.field("posterior_votes", pa.list_(pa.float64())))

    def results(self, model: RatingPriors) -> list[pa.Table]:
        tallies = read_tallies(self.tallies, self.scale)
        alphas, counts = model.posterior_votes(tallies), tallies.votes.sum(axis=1)
        found = {
            "level": pa.array(LEVELS).take(tallies.levels),
            "rated_id": tallies.ids,
            "rating_count": counts,
            "mean_rating": tallies.votes @ tallies.stars / counts,
            "expected_rating": expected_rating(alphas, tallies.stars),
            "posterior_votes": as_column(alphas),
        }
        # Most listings share their tally with many others.
        distinct, row = _distinct_rows(alphas)
        tail = (1 - self.settings["interval_level"]) / 2
        for name, share in {"adjusted_rating": ADJUSTED_QUANTILE, "rating_low": tail, "rating_high": 1 - tail}.items():
            found[name] = rating_quantile(distinct, tallies.stars, share)[row]
        return [pa.table(found)]


def _distinct_rows(matrix: Floats) -> tuple[Floats, Integers]:
    """As np.unique along the rows, with its inverse, but on a 64-bit multilinear hash, which sorts far faster."""
    bits = matrix.view(np.uint64) ^ (matrix.view(np.uint64) >> np.uint64(32))
    odd_multipliers = 2 * np.random.default_rng(SEED).integers(2**63, size=matrix.shape[1], dtype=np.uint64) + 1
    _, first, inverse = np.unique(bits @ odd_multipliers, return_index=True, return_inverse=True)
    return matrix[first], inverse
