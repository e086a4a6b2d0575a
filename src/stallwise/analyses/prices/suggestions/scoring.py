"""Each listing's suggested price for today and its market price when it was listed, with their intervals."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import DRIVERS
from stallwise.analyses.listing_model.model import BATCH_ROWS, ScoreListings
from stallwise.analyses.prices.suggestions.intervals import conformal_ends
from stallwise.analyses.prices.suggestions.model import PriceModel
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class ScorePrices(ScoreListings):
    model: PriceModel


@dataclass(frozen=True)
class SuggestedPrices(Scorer[PriceModel]):
    features: Relation

    model_type = PriceModel
    setting_names = ("interval_level",)
    schema = columns(
        string="listing_id",
        float64="suggested_price price_low price_high price_when_listed market_price market_low market_high",
        bool="is_new_shop has_comparables has_unfamiliar_word",
    ).append(pa.field("drivers", DRIVERS))

    def results(self, model: PriceModel) -> Iterator[pa.Table]:
        tables = self.context.engine.map(ScorePrices(model), self.batches(self.features, BATCH_ROWS))
        return (self._in_currency(model, table) for table in tables)

    def _in_currency(self, model: PriceModel, table: pa.Table) -> pa.Table:
        def column(name: str) -> np.ndarray:
            return table[name].to_numpy()

        level, today = self.settings["interval_level"], column("prediction") + model.trend.at(np.array([model.today]))
        low, high = market_low, market_high = model.calibration.margins(column("scale"), column("is_new_shop"), level)
        if model.market:
            market_low, market_high = conformal_ends(model.market.errors, level)[:, None] * column("market_scale")
        market = column("market_prediction") + column("trend_when_listed")
        log_prices = {
            "suggested_price": today,
            "price_low": today + low,
            "price_high": today + high,
            "price_when_listed": column("prediction") + column("trend_when_listed"),
            "market_price": market,
            "market_low": market + market_low,
            "market_high": market + market_high,
        }
        for name, values in log_prices.items():
            table = table.append_column(name, pa.array(np.exp(values)))
        return table
