"""Each listing's suggested price and intervals, in the user's currency."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import DRIVERS
from stallwise.analyses.listing_model.model import BATCH_ROWS, ScoreListings
from stallwise.analyses.prices.suggestions.analysis import PriceModel
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation

# The central half of the prices asked for such a listing is fair.
FAIR_LEVEL = 0.5
PRICES = "suggested_price price_low price_high fair_low fair_high"


@dataclass(frozen=True)
class ScorePrices(ScoreListings):
    model: PriceModel


@dataclass(frozen=True)
class SuggestedPrices(Scorer[PriceModel]):
    features: Relation

    model_type = PriceModel
    setting_names = ("interval_level",)
    schema = columns(string="listing_id", float64=PRICES, bool="is_new_shop").append(pa.field("drivers", DRIVERS))

    def results(self, model: PriceModel) -> Iterator[pa.Table]:
        def priced(table: pa.Table) -> pa.Table:
            predictions, scales, is_new = (table[name].to_numpy() for name in ("prediction", "scale", "is_new_shop"))
            wide = model.calibration.margins(scales, is_new, self.settings["interval_level"])
            fair = model.calibration.margins(scales, is_new, FAIR_LEVEL)
            for name, margin in zip(PRICES.split(), (0, *wide, *fair), strict=True):
                table = table.append_column(name, pa.array(np.expm1(np.maximum(predictions + margin, 0))))
            return table

        return map(priced, self.context.engine.map(ScorePrices(model), self.batches(self.features, BATCH_ROWS)))
