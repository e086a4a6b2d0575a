"""Each listing's probability of a deal, its best price, and what drives them."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.deals.model import DealModel
from stallwise.analyses.listing_model.drivers import DRIVERS
from stallwise.analyses.listing_model.model import BATCH_ROWS
from stallwise.analyses.listing_model.surrogate import OVERALL_DRIVERS
from stallwise.runs.scorer import RowScorer, Scorer, columns


@dataclass(frozen=True)
class ScoreDeals:
    """The batch task."""

    model: DealModel

    def __call__(self, batch: pa.Table) -> pa.Table:
        scores = self.model.score(batch)
        for name, values in self.model.outlook(batch, scores["prediction"].to_numpy()).items():
            column = pa.array(values, DealProbabilities.schema.field(name).type, from_pandas=True)
            scores = scores.append_column(name, column)
        return scores


@dataclass(frozen=True)
class DealProbabilities(RowScorer[DealModel]):
    model_type = DealModel
    id_column, batch_rows = "listing_id", BATCH_ROWS
    schema = columns(
        string="listing_id best_price_reason",
        float64="deal_probability best_price best_price_probability price_against_market price_effect",
    ).append(pa.field("drivers", DRIVERS))

    def task(self, model: DealModel) -> ScoreDeals:
        return ScoreDeals(model)


class OverallDrivers(Scorer[DealModel]):
    model_type = DealModel
    schema = OVERALL_DRIVERS

    def results(self, model: DealModel) -> list[pa.Table]:
        return [model.surrogate.overall]
