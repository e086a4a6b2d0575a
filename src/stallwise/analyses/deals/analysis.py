"""The listing model, fitted to the outcomes."""

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.analysis import ListingAnalysis
from stallwise.analyses.listing_model.model import ListingModel
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import Predictions
from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Metrics


class Deals(ListingAnalysis[ListingModel]):
    name = "deals"
    model_type = ListingModel
    baseline = "deal_rate"
    metrics = {"rmse": False, "mae": False}
    target = "outcome"
    advice = ": give deal_outcome, or listed_at and sold_at for listings older than deal_horizon_days"
    is_robust = False

    def measure(self, predictions: Floats, targets: Floats) -> Metrics:
        errors = np.clip(predictions, 0, 1) - targets
        return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}

    def complete(
        self, model: ListingModel, rows: pa.Table, out_of_fold: Predictions, plan: ListingPlan
    ) -> tuple[ListingModel, Metrics]:
        return model, {}
