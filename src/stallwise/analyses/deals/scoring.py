"""Each listing's probability of a deal, and what drives it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import DRIVERS, OVERALL_DRIVERS
from stallwise.analyses.listing_model.model import BATCH_ROWS, ListingModel, ScoreListings
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class DealProbabilities(Scorer[ListingModel]):
    features: Relation

    model_type = ListingModel
    schema = columns(string="listing_id", float64="deal_probability").append(pa.field("drivers", DRIVERS))

    def results(self, model: ListingModel) -> Iterator[pa.Table]:
        # Least squares can leave the range of a probability, and no listing is certain either way.
        rate = model.stack.mean_target
        ends = rate / 100, 1 - (1 - rate) / 100
        return (
            table.append_column("deal_probability", pa.array(np.clip(table["prediction"].to_numpy(), *ends)))
            for table in self.context.engine.map(ScoreListings(model), self.batches(self.features, BATCH_ROWS))
        )


class OverallDrivers(Scorer[ListingModel]):
    model_type = ListingModel
    schema = OVERALL_DRIVERS

    def results(self, model: ListingModel) -> list[pa.Table]:
        return [model.surrogate.overall]
