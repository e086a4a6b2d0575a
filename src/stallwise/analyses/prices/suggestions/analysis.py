"""The listing model on ln(1 + price), with conformal intervals."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.analysis import MIN_TEST_ROWS, ListingAnalysis
from stallwise.analyses.listing_model.features import Encoding, Features
from stallwise.analyses.listing_model.first_level import ColumnLayout
from stallwise.analyses.listing_model.model import ListingModel
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import FIRST_TEST_FOLD, Predictions
from stallwise.analyses.prices.suggestions.intervals import Calibration, ScaleModel, calibrate, fit_scales, scale_rows
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.runs.analysis import Metrics

# The metrics are for this level, so that interval_level can change without a refit.
MEASURED_LEVEL = 0.95
GROUPS = ("", "_known_shop", "_new_shop")


@dataclass(frozen=True)
class PriceModel(ListingModel):
    scales: ScaleModel
    calibration: Calibration

    def results(self, listings: pa.Table, features: Features, predictions: Predictions) -> pa.Table:
        table = super().results(listings, features, predictions)
        table = table.append_column("scale", pa.array(self.scales.predict(predictions)))
        return table.append_column("is_new_shop", pa.array(_is_new_shop(self.stack.encoding, predictions)))


class PriceSuggestions(ListingAnalysis[PriceModel]):
    name = "prices.suggestions"
    model_type = PriceModel
    baseline = "mean_price"
    metrics = {f"{name}{group}": name != "rmse_log" for name in ("rmse_log", "coverage_95") for group in GROUPS}
    target, advice = "price", ""
    is_robust = True

    def measure(self, predictions: Floats, targets: Floats) -> Metrics:
        return {"rmse_log": float(np.sqrt(np.mean((predictions - targets) ** 2)))}

    def complete(
        self, model: ListingModel, rows: pa.Table, out_of_fold: Predictions, plan: ListingPlan
    ) -> tuple[PriceModel, Metrics]:
        errors, folds = rows["target"].to_numpy() - model.stack.mean_target - out_of_fold.centred, out_of_fold.folds
        used, available = len(scale_rows(folds, 1, plan.interval_rows)), int(np.sum(folds % 2 == 0))
        self.context.notes.sample("each half's interval widths are learned", used, available, "listings")
        scale_model = fit_scales(out_of_fold, errors, plan.interval_rows)
        scales, is_new = scale_model.predict(out_of_fold), _is_new_shop(model.stack.encoding, out_of_fold)

        is_test = rows["fold"].to_numpy() >= FIRST_TEST_FOLD
        before_test = calibrate((errors / scales)[~is_test], is_new[~is_test])
        low, high = before_test.margins(scales, is_new, MEASURED_LEVEL)
        metrics, has_shops = {}, "shop" in model.stack.encoding.categorical_names
        for group, is_member in zip(GROUPS, (is_test, is_test & ~is_new, is_test & is_new), strict=True):
            if is_member.sum() >= MIN_TEST_ROWS and (has_shops or not group):
                metrics[f"rmse_log{group}"] = float(np.sqrt(np.mean(errors[is_member] ** 2)))
                metrics[f"coverage_95{group}"] = float(np.mean(((low <= errors) & (errors <= high))[is_member]))
        calibration = calibrate(errors / scales, is_new)
        return PriceModel(model.stack, model.surrogate, model.known, scale_model, calibration), metrics


def _is_new_shop(encoding: Encoding, predictions: Predictions) -> Booleans:
    """Whether the fit that gave the prediction saw no listing of the shop."""
    if "shop" not in encoding.categorical_names:
        return np.ones(len(predictions.folds), bool)
    column = ColumnLayout.of(encoding).level_counts[encoding.categorical_names.index("shop")]
    return predictions.tree_columns[:, column] == 0
