"""The listing model, fitted to the outcomes, and the demand curve, fitted on its out-of-fold predictions."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stallwise.analyses.deals.demand import DemandCurve, Offers
from stallwise.analyses.deals.demand_fit import fit_demand
from stallwise.analyses.deals.model import NO_EFFECT, DealModel, market_numbers, offers_of, price_effects
from stallwise.analyses.listing_model.analysis import ListingAnalysis, cross_fit
from stallwise.analyses.listing_model.features import learn_features
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.runs.analysis import Comparison, Metrics
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class Deals(ListingAnalysis[DealModel]):
    # One row, which says where the outcomes come from.
    source: Relation

    name = "deals"
    model_type = DealModel
    baseline = "deal_rate"
    metrics = {"rmse": False, "mae": False}
    target = "outcome"

    def why_none_is_known(self) -> str:
        if self.source.fetchall() == [("sold_listings_only",)]:
            return "the export holds sold listings only, which cannot tell what sells: add the unsold ones"
        advice = "give deal_outcome, or listed_at and sold_at for listings older than deal_horizon_days"
        return f"{super().why_none_is_known()}: {advice}"

    def measure(self, predictions: Floats, targets: Floats) -> Metrics:
        errors = predictions - targets
        return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}

    def compare(self, rows: pa.Table, plan: ListingPlan, methods: list[str]) -> Comparison[DealModel]:
        outcomes, is_first_copy, notes = rows["target"].to_numpy(), rows["is_first_copy"].to_numpy(), self.context.notes
        encoding, features = learn_features(rows, is_first_copy, market_numbers(rows))
        fit = cross_fit(encoding, features, rows, outcomes, methods[0], plan, False, notes)
        prices = rows["price"].to_numpy()
        usual_price = float(np.exp(np.log(prices[prices > 0]).mean())) if np.any(prices > 0) else 1.0

        def offers_by(predictions: Floats) -> Offers:
            return offers_of(rows, predictions, fit.stack.mean_target, usual_price)

        offers = offers_by(fit.stack.mean_target + fit.out_of_fold.centred)

        def demand_on(is_used: Booleans) -> DemandCurve:
            used = np.flatnonzero(is_used)
            used = used[:: 1 + len(used) // plan.demand_rows]
            return fit_demand(offers[used], outcomes[used])

        def final_model(_: str) -> DealModel:
            demand, surrogate = demand_on(is_first_copy), fit.surrogate(plan)
            if demand.has_effect:
                effect = float(np.abs(price_effects(demand, offers)).mean())
                row = pa.Table.from_pylist(
                    [{"driver": "price_against_market", "effect": effect}], surrogate.overall.schema
                )
                surrogate = replace(surrogate, overall=pa.concat_tables([surrogate.overall, row]))
            elif len(demand.knots):
                notes.add(NO_EFFECT)
            return fit.with_known(DealModel(encoding, fit.stack, surrogate, pa.table({}), demand, usual_price), rows)

        earlier = demand_on(is_first_copy & ~self.is_test(rows))
        return self.comparison(rows, fit, final_model, lambda predictions: earlier.chances(offers_by(predictions)))
