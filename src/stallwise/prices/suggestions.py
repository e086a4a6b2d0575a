"""A price for every listing from its text, category and attributes, on the scale of ln(1 + price)."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats, Integers
from stallwise.learning.analysis import MIN_TEST_ROWS, ListingAnalysis, score_listings
from stallwise.learning.drivers import DRIVERS
from stallwise.learning.features import Features, label_keys
from stallwise.learning.stack import FIRST_TEST_FOLD, HeldOut
from stallwise.modelling.interface import Metrics, Model
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.prices import intervals

# The metrics are for this level, so that interval_level can change without a refit.
MEASURED_LEVEL = 0.95
# The central half of the prices asked for such a listing is fair.
FAIR_LEVEL = 0.5
GROUPS = ("", "_known_shop", "_new_shop")


class PriceSuggestions(ListingAnalysis):
    name = "prices.suggestions"
    baseline = "mean_price"
    metrics = {f"{name}{group}": name != "rmse_log" for name in ("rmse_log", "coverage_95") for group in GROUPS}
    target, advice = "price", ""
    is_robust = True

    def measure(self, answers: Floats, targets: Floats) -> Metrics:
        return {"rmse_log": float(np.sqrt(np.mean((answers - targets) ** 2)))}

    def complete(
        self, model: Model, features: Features, held_out: HeldOut, listings: pa.Table, answers: Floats
    ) -> tuple[dict[str, Floats], Metrics]:
        errors = listings["target"].to_numpy() - model["mean"] - answers
        model |= intervals.fit_spreads(held_out.columns, answers, errors, held_out.folds)
        more = _spread_and_shop(model, features, answers, held_out.columns, held_out.folds)
        spread, is_new = more["spread"], more["is_new_shop"].astype(bool)
        model |= intervals.calibrate(errors / spread, is_new)

        is_test = listings["fold"].to_numpy() >= FIRST_TEST_FOLD
        before_test = intervals.calibrate((errors / spread)[~is_test], is_new[~is_test])
        low, high = intervals.margins(before_test, spread, is_new, MEASURED_LEVEL)
        metrics = {}
        for group, rows in zip(GROUPS, (is_test, is_test & ~is_new, is_test & is_new), strict=True):
            if rows.sum() >= MIN_TEST_ROWS and (not group or "shop" in label_keys(model)):
                metrics[f"rmse_log{group}"] = self.measure(errors[rows], np.zeros(1))["rmse_log"]
                metrics[f"coverage_95{group}"] = float(np.mean(((low <= errors) & (errors <= high))[rows]))
        return more, metrics


def _spread_and_shop(
    model: Model, features: Features, answers: Floats, tree_columns: Floats, folds: Integers
) -> dict[str, np.ndarray]:
    keys = label_keys(model)
    # The trees' third group of columns counts each label's other priced listings.
    is_new = tree_columns[:, 2 * len(keys) + keys.index("shop")] == 0 if "shop" in keys else np.ones(len(answers), bool)
    return {"spread": intervals.spreads(model, tree_columns, answers, folds), "is_new_shop": is_new}


def _suggestions(scoring: Scoring) -> Iterator[pa.Table]:
    def priced(table: pa.Table) -> pa.Table:
        answers, spread, is_new = (table[name].to_numpy() for name in ("answer", "spread", "is_new_shop"))
        wide = intervals.margins(scoring.model, spread, is_new, scoring.settings["interval_level"])
        fair = intervals.margins(scoring.model, spread, is_new, FAIR_LEVEL)
        for name, margin in zip(_PRICES.split(), (0, *wide, *fair), strict=True):
            table = table.append_column(name, pa.array(np.expm1(np.maximum(answers + margin, 0))))
        return table

    return map(priced, score_listings(scoring, _spread_and_shop))


_PRICES = "suggested_price price_low price_high fair_low fair_high"
SUGGESTIONS = Scorer(
    columns(string="listing_id", float64=_PRICES, bool="is_new_shop").append(pa.field("drivers", DRIVERS)),
    _suggestions,
    ("interval_level",),
)
