"""Deal probability as an analysis."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.learning.analysis import ListingAnalysis, score_listings
from stallwise.learning.drivers import DRIVERS
from stallwise.modelling.interface import Metrics
from stallwise.modelling.scoring import Scorer, Scoring, columns


class Deals(ListingAnalysis):
    name = "deals"
    baseline = "deal_rate"
    metrics = {"rmse": False, "mae": False}
    target = "outcome"
    advice = ": give deal_outcome, or listed_at and sold_at for listings older than deal_horizon_days"
    is_robust = False

    def measure(self, answers: Floats, targets: Floats) -> Metrics:
        errors = np.clip(answers, 0, 1) - targets
        return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}


def _probabilities(scoring: Scoring) -> Iterator[pa.Table]:
    # Least squares can leave the range of a probability, and no listing is certain either way.
    rate = scoring.model["mean"]
    ends = rate / 100, 1 - (1 - rate) / 100
    return (
        table.append_column("deal_probability", pa.array(np.clip(table["answer"].to_numpy(), *ends)))
        for table in score_listings(scoring)
    )


PROBABILITIES = Scorer(
    columns(string="listing_id", float64="deal_probability").append(pa.field("drivers", DRIVERS)), _probabilities
)
OVERALL_DRIVERS = Scorer(columns(string="driver word", float64="effect"), lambda scoring: [scoring.model["drivers"]])
