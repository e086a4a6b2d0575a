"""Each listing's suggested price for today and its market price when it was listed, with intervals and drivers."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.listing_model.model import BATCH_ROWS, as_columns
from stallwise.analyses.prices.suggestions.explanations import EXPLAINED, explained
from stallwise.analyses.prices.suggestions.model import PriceModel
from stallwise.runs.scorer import RowScorer, columns
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class ScorePrices:
    """The batch task."""

    model: PriceModel
    level: float
    currency: str | None

    def __call__(self, batch: pa.Table) -> pa.Table:
        scores = self.model.score(batch)
        results = as_columns(scores)
        prices = self.model.prices(results, self.level)
        drivers, rest = explained(
            scores["drivers"].combine_chunks(), prices["suggested_price"], prices["base_price"], self.currency
        )
        return pa.table(results | prices | {"drivers": drivers, "other_amount": rest})


@dataclass(frozen=True)
class SuggestedPrices(RowScorer[PriceModel]):
    # One row, with the code of the listings' currency or null.
    currency: Relation

    model_type = PriceModel
    id_column, batch_rows = "listing_id", BATCH_ROWS
    setting_names = ("interval_level",)
    schema = columns(
        string="listing_id",
        float64="suggested_price price_low price_high base_price other_amount price_when_listed "
        "market_price market_low market_high market_price_now",
        bool="is_new_shop has_comparables has_unfamiliar_word",
    ).append(pa.field("drivers", EXPLAINED))

    def task(self, model: PriceModel) -> ScorePrices:
        [(currency,)] = self.currency.fetchall()
        return ScorePrices(model, self.settings["interval_level"], currency)
