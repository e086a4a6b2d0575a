"""The listing model on ln(price) less its trend, with conformal intervals and a market price."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.analysis import MIN_TEST_ROWS, CrossFit, ListingAnalysis, cross_fit
from stallwise.analyses.listing_model.features import learn_features
from stallwise.analyses.listing_model.first_level import is_new_shop
from stallwise.analyses.listing_model.levels import SHOP
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.prices.suggestions import intervals
from stallwise.analyses.prices.suggestions.familiarity import learn_familiar_words
from stallwise.analyses.prices.suggestions.market import fit_market
from stallwise.analyses.prices.suggestions.model import PriceModel, listed_days
from stallwise.analyses.prices.suggestions.trend import fit_trends
from stallwise.numerics.arrays import Booleans, Floats, Integers
from stallwise.runs.analysis import Comparison, Metrics
from stallwise.runs.calendar import read_today
from stallwise.runtime.database import Relation

# The metrics are for this level, so that interval_level can change without a refit.
MEASURED_LEVEL = 0.95
GROUPS = ("", "_known_shop", "_new_shop")


@dataclass(frozen=True)
class PriceSuggestions(ListingAnalysis[PriceModel]):
    calendar: Relation

    name = "prices.suggestions"
    model_type = PriceModel
    baseline = "mean_price"
    metrics = {f"{name}{group}": name != "rmse_log" for name in ("rmse_log", "coverage_95") for group in GROUPS}
    target = "price"

    def measure(self, predictions: Floats, targets: Floats) -> Metrics:
        return {"rmse_log": float(np.sqrt(np.mean((predictions - targets) ** 2)))}

    def compare(self, rows: pa.Table, plan: ListingPlan, methods: list[str]) -> Comparison[PriceModel]:
        is_first_copy = rows["is_first_copy"].to_numpy()
        encoding, features = learn_features(rows, is_first_copy)
        targets, days, is_test = rows["target"].to_numpy(), listed_days(rows), self.is_test(rows)
        # The test rows are the latest, and are measured under the trend that the rows before them would have given.
        trend, earlier_trend = fit_trends(
            features, targets, days, [np.ones(len(rows), bool), ~is_test], plan.trend_rows
        )
        detrended = targets - trend.at(days)
        fit = cross_fit(encoding, features, rows, detrended, methods[0], plan, True, self.context.notes)
        errors = detrended - fit.stack.mean_target - fit.out_of_fold.centred
        # The two trends differ by a constant too, which the stack's intercept has taken up.
        foreseen = earlier_trend.at(days) + np.mean((trend.at(days) - earlier_trend.at(days))[~is_test])
        offsets = np.where(is_test, foreseen, trend.at(days))

        used, available = (
            intervals.training_rows(fit.out_of_fold.folds, 1, plan.interval_rows),
            fit.out_of_fold.folds % 2 == 0,
        )
        self.context.notes.sample(
            "each half's interval widths are learned", len(used), int(available.sum()), "listings"
        )
        level_count, is_new = len(encoding.levels), is_new_shop(encoding, fit.out_of_fold.tree_columns)
        scale_model, scales = intervals.fit_scales(
            fit.out_of_fold, features.levels, level_count, errors, plan.interval_rows
        )

        def final_model(_: str) -> PriceModel:
            factors, calibration = _calibrated(errors / scales, features.levels, level_count, is_new, is_first_copy)
            market = fit_market(encoding, features, rows, detrended, plan, fit.stack.first_level.penalty)
            market_folds = market.listing_folds["fold"].to_numpy() if market else fit.out_of_fold.folds
            model = PriceModel(
                *(encoding, fit.stack, fit.surrogate(plan), pa.table({})),
                scales=replace(scale_model, level_factors=factors),
                calibration=calibration,
                trend=trend,
                today=read_today(self.calendar),
                market=market,
                familiar_words=learn_familiar_words(features.title_words, market_folds),
            )
            return fit.with_known(model, rows)

        comparison = self.comparison(rows, fit, final_model, lambda predictions: predictions + offsets)
        if comparison.test_metrics:
            test_errors = errors + trend.at(days) - offsets
            comparison.test_metrics[methods[0]].update(self._interval_metrics(rows, fit, test_errors, scales))
        return comparison

    def _interval_metrics(self, rows: pa.Table, fit: CrossFit, errors: Floats, scales: Floats) -> Metrics:
        """Of intervals that are calibrated without the test rows."""
        is_test, is_new, levels = (
            self.is_test(rows),
            is_new_shop(fit.encoding, fit.out_of_fold.tree_columns),
            fit.features.levels,
        )
        is_used = ~is_test & rows["is_first_copy"].to_numpy()
        factors, calibration = _calibrated(errors / scales, levels, len(fit.encoding.levels), is_new, is_used)
        low, high = calibration.margins(scales * factors[levels].prod(axis=1), is_new, MEASURED_LEVEL)
        metrics, has_shops = {}, SHOP in fit.encoding.categorical_names
        for group, is_member in zip(GROUPS, (is_test, is_test & ~is_new, is_test & is_new), strict=True):
            if is_member.sum() >= MIN_TEST_ROWS and (has_shops or not group):
                metrics[f"rmse_log{group}"] = float(np.sqrt(np.mean(errors[is_member] ** 2)))
                metrics[f"coverage_95{group}"] = float(np.mean(((low <= errors) & (errors <= high))[is_member]))
        return metrics


def _calibrated(
    scaled_errors: Floats, levels: Integers, level_count: int, is_new: Booleans, is_used: Booleans
) -> tuple[Floats, intervals.Calibration]:
    """The level factors and the calibration. Copies err together, so only one of each should be used."""
    scaled_errors, levels = scaled_errors[is_used], levels[is_used]
    factors = intervals.fit_level_factors(scaled_errors, levels, level_count)
    return factors, intervals.calibrate(scaled_errors / factors[levels].prod(axis=1), is_new[is_used])
