"""Reading the columns of the formulas, and fitting each. The formulas are this fit's methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from stallwise.analyses.prices.regressions.least_squares import MIN_SPARE_ROWS, Priced, fit_formula, measure
from stallwise.numerics.arrays import positions
from stallwise.runs.analysis import Analysis, Comparison, Model, Plan
from stallwise.runs.sampling import HashSample
from stallwise.runtime.database import Relation, literal
from stallwise.runtime.errors import TooLittleData, UserError

MAX_TERMS = 2000
# With the default formulas' design matrices, of which least squares holds several copies.
ROW_BYTES = "1200"


@dataclass(frozen=True)
class RegressionPlan(Plan):
    # A design with more cells than this is fitted on every nth listing.
    design_cells: int = 50_000_000
    simulated_rows: int = 10_000


@dataclass(frozen=True)
class Regressions(Model):
    version = 1

    terms: pa.Table
    fits: pa.Table
    checks: pa.Table


@dataclass(frozen=True)
class PriceRegressions(Analysis[Priced, RegressionPlan, Regressions]):
    listings: Relation
    # One row for each listing and column, and one for each column.
    values: Relation
    profiles: Relation

    name = "prices.regressions"
    model_type = Regressions
    baseline = "no_terms"
    metrics = {"mse": False, "mae": False, "r_squared": True}
    setting_names = ("price_formulas",)

    def read(self) -> Priced:
        share = self.context.memory.affordable_share("Fitting the regressions", self.listings, ROW_BYTES)
        listings = self.listings.filter(HashSample(share).holds("copy_hash")).set_alias("sampled")
        priced = listings.select("listing_id, log_price, split").order("listing_id").to_arrow_table()
        self.context.notes.memory_sample(len(priced), len(self.listings), "listings")
        if len(priced) <= MIN_SPARE_ROWS or np.ptp(priced["log_price"].to_numpy()) == 0:
            raise TooLittleData(f"a regression needs more than {MIN_SPARE_ROWS} prices that are not all the same")
        import pandas as pd

        from stallwise.analyses.prices.regressions.formulas import columns_of, default_formulas, design_matrix

        known = {row["name"]: row for row in self.profiles.to_arrow_table().to_pylist()}
        formulas = self.settings["price_formulas"] or default_formulas(list(known.values()))
        if not formulas:
            raise TooLittleData("the priced listings have no column to regress on")
        frame, values = pd.DataFrame(index=range(len(priced))), self.values.join(listings, "listing_id", "semi")
        for name in sorted(set().union(*map(columns_of, formulas))):
            if name.lower() not in known:
                raise UserError(f"price_formulas names {name}. The priced listings have: {', '.join(sorted(known))}.")
            frame[name] = _column(values, name.lower(), known[name.lower()]["kind"], priced["listing_id"])
        sample = frame[:: 1 + len(frame) // 1000]
        widths = {formula: len(design_matrix(formula, sample)[0].column_names) for formula in formulas}
        for formula, width in widths.items():
            if width > MAX_TERMS:
                raise UserError(f"price_formulas has {formula}, with {width:,} terms. The limit is {MAX_TERMS:,}.")
        return Priced(widths, frame, priced["log_price"].to_numpy(), priced["split"].to_numpy())

    def plan(self, rows: Priced) -> RegressionPlan:
        return RegressionPlan()

    def candidates(self, rows: Priced, plan: RegressionPlan) -> list[str]:
        return list(rows.formulas)

    def compare(self, rows: Priced, plan: RegressionPlan, methods: list[str]) -> Comparison[Regressions]:
        """Every formula is published. The choice only says which predicts best."""
        fits, count, notes = {}, len(rows.frame), self.context.notes
        for formula in methods:
            stride = 1 + rows.formulas[formula] * count // plan.design_cells
            if fit := fit_formula(formula, rows, stride, plan.simulated_rows):
                fits[formula] = fit
                notes.sample(f"the regression on {formula} is fitted", -(-count // stride), count, "listings")
            else:
                notes.add(f"too few listings have every column of {formula}")
        if not fits:
            raise TooLittleData("; ".join(notes.lines))
        model = Regressions(
            terms=pa.concat_tables(fit.terms for fit in fits.values()),
            fits=pa.concat_tables(fit.summary for fit in fits.values()),
            checks=pa.concat_tables(fit.checks for fit in fits.values()),
        )
        losses = {formula: fit.validation.get("mse", np.inf) for formula, fit in fits.items()}
        metrics, is_test = {formula: fit.test for formula, fit in fits.items() if fit.test}, rows.splits == "test"
        if metrics:
            metrics = {self.baseline: measure(rows.targets[is_test], rows.targets[~is_test].mean())} | metrics
        return Comparison(lambda _: model, losses, metrics)


def _column(values: Relation, name: str, kind: str, listing_ids: pa.ChunkedArray) -> Any:
    given = values.filter(f"name = {literal(name)}").select(f"listing_id, {kind}").to_arrow_table()
    at = positions(listing_ids, given["listing_id"])
    column = given[kind].take(pa.array(at, mask=at < 0)).to_pandas()
    return column.astype("category") if kind == "label" else column
