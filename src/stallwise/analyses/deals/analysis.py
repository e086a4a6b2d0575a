"""The listing model, fitted to the outcomes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.analysis import ListingAnalysis, cross_fit
from stallwise.analyses.listing_model.features import learn_features
from stallwise.analyses.listing_model.model import ListingModel
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Comparison, Metrics
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class Deals(ListingAnalysis[ListingModel]):
    # One row, which says where the outcomes come from.
    source: Relation

    name = "deals"
    model_type = ListingModel
    baseline = "deal_rate"
    metrics = {"rmse": False, "mae": False}
    target = "outcome"

    def why_none_is_known(self) -> str:
        if self.source.fetchall() == [("sold_listings_only",)]:
            return "the export holds sold listings only, which cannot tell what sells: add the unsold ones"
        advice = "give deal_outcome, or listed_at and sold_at for listings older than deal_horizon_days"
        return f"{super().why_none_is_known()}: {advice}"

    def measure(self, predictions: Floats, targets: Floats) -> Metrics:
        errors = np.clip(predictions, 0, 1) - targets
        return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}

    def compare(self, rows: pa.Table, plan: ListingPlan, methods: list[str]) -> Comparison[ListingModel]:
        encoding, features = learn_features(rows, rows["is_first_copy"].to_numpy())
        fit = cross_fit(
            encoding, features, rows, rows["target"].to_numpy(), methods[0], plan, False, self.context.notes
        )

        def final_model(_: str) -> ListingModel:
            return fit.with_known(ListingModel(encoding, fit.stack, fit.surrogate(plan), pa.table({})), rows)

        return self.comparison(rows, fit, final_model)
