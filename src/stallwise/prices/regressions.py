"""Ordinary least squares on ln(1 + price), for any list of formulas."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtrit

from stallwise.arrays import Floats, positions
from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.interface import Analysis, Metrics, Model, Trained
from stallwise.modelling.samples import note_sample
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.prices import simulation
from stallwise.warehouse import literal

MIN_SPARE_ROWS, MIN_HIDDEN_ROWS = 10, 20
MAX_TERMS = 2000
# A design with more cells than this is fitted on every nth listing.
MAX_CELLS = 50_000_000
FACTOR = pa.struct(
    {"attribute": pa.string(), "transform": pa.string(), "power": pa.float64(), "mean": pa.float64()}
    | {"levels": pa.list_(pa.string()), "level_values": pa.list_(pa.float64()), "usual_values": pa.list_(pa.float64())}
)
_TERMS = columns(string="formula term", int32="term_number", float64="estimate standardized_estimate std_error p_value")
_NESTED = {"factors": pa.list_(FACTOR), "covariances": pa.list_(pa.float64()), "spreads": pa.list_(pa.float64())}
_FITS = columns(
    string="formula",
    int64="listing_count",
    float64="r_squared mae mse aic sigma spare_rows simulated_coverage test_r_squared test_mae test_mse",
)


@dataclass(frozen=True)
class Priced:
    formulas: list[str]
    # The columns that the formulas read, under the names that they use.
    frame: Any
    targets: Floats
    splits: np.ndarray


class PriceRegressions(Analysis[Priced]):
    """Its inputs are int_priced_listings, int_price_columns and int_price_column_profiles."""

    name = "prices.regressions"
    methods = ()
    baseline = "no_terms"
    metrics = {"mse": False, "mae": False, "r_squared": True}
    setting_names = ("price_formulas",)

    def read(self) -> Priced:
        listings, values, profiles = self.inputs
        priced = listings.order("listing_id").to_arrow_table()
        if len(priced) <= MIN_SPARE_ROWS or np.ptp(priced["log_price"].to_numpy()) == 0:
            raise TooLittleData(f"a regression needs more than {MIN_SPARE_ROWS} prices that are not all the same")
        import pandas as pd

        from stallwise.prices.formulas import columns_of, default_formulas

        known = {row["name"]: row for row in profiles.to_arrow_table().to_pylist()}
        formulas = list(dict.fromkeys(self.settings["price_formulas"] or default_formulas(list(known.values()))))
        if not formulas:
            raise TooLittleData("the priced listings have no column to regress on")
        frame = pd.DataFrame(index=range(len(priced)))
        for name in sorted(set().union(*map(columns_of, formulas))):
            if name.lower() not in known:
                raise UserError(f"price_formulas names {name}. The priced listings have: {', '.join(sorted(known))}.")
            kind = known[name.lower()]["kind"]
            given = values.filter(f"name = {literal(name.lower())}").select(f"listing_id, {kind}").to_arrow_table()
            at = positions(priced["listing_id"], given["listing_id"])
            column = given[kind].take(pa.array(at, mask=at < 0)).to_pandas()
            frame[name] = column.astype("category") if kind == "label" else column
        return Priced(formulas, frame, priced["log_price"].to_numpy(), priced["split"].to_numpy())

    def train(self, rows: Priced, pinned: str | None) -> Trained:
        fits = {formula: fit for formula in rows.formulas if (fit := _fit(formula, rows))}
        notes = [f"too few listings have every column of {formula}" for formula in rows.formulas if formula not in fits]
        if not fits:
            raise TooLittleData("; ".join(notes))
        model: Model = {
            part: pa.concat_tables(fit[part] for fit in fits.values()) for part in ("terms", "fits", "checks")
        }
        if notes := notes + [fit["note"] for fit in fits.values() if fit["note"]]:
            model["note"] = "; ".join(notes)
        chosen = min(fits, key=lambda formula: fits[formula]["validation"].get("mse", np.inf))
        is_test = rows.splits == "test"
        metrics = {formula: fit["test"] for formula, fit in fits.items() if fit["test"]}
        if chosen not in metrics:
            return Trained(chosen, model, {})
        baseline = _measure(rows.targets[is_test], rows.targets[~is_test].mean())
        return Trained(chosen, model, {self.baseline: baseline} | metrics)


def _fit(formula: str, rows: Priced) -> dict[str, Any] | None:
    from statsmodels.regression.linear_model import OLS

    from stallwise.prices.formulas import design_matrix, term_factors

    width = len(design_matrix(formula, rows.frame[:: 1 + len(rows.frame) // 1000])[0].column_names)
    if width > MAX_TERMS:
        raise UserError(f"price_formulas has {formula}, with {width:,} terms. The limit is {MAX_TERMS:,}.")
    every = 1 + width * len(rows.frame) // MAX_CELLS
    info, frame = design_matrix(formula, rows.frame[::every])
    note_sample(f"the regression on {formula} is fitted", len(rows.frame[::every]), len(rows.frame), "listings")
    design, targets, splits = frame.to_numpy(), rows.targets[frame.index], rows.splits[frame.index]
    if len(design) < width + MIN_SPARE_ROWS or np.ptp(targets) == 0:
        return None
    # A level that only the dropped rows have leaves a column of zeros.
    kept = np.flatnonzero(design.any(axis=0))
    design, factors = design[:, kept], term_factors(info, rows.frame.loc[frame.index])
    fit = OLS(targets, design).fit()
    covariance, deviations = fit.cov_params(), design.std(axis=0)
    terms = {
        "formula": [formula] * len(kept),
        "term": frame.columns[kept].tolist(),
        "term_number": np.arange(len(kept)) + 1,
        "estimate": fit.params,
        "standardized_estimate": np.where(deviations > 0, fit.params * deviations, fit.fittedvalues.mean()),
        "std_error": fit.bse,
        "p_value": fit.pvalues,
        "factors": [factors[at] for at in kept],
        "covariances": list(covariance),
        "spreads": list(np.atleast_2d(np.cov(design.T)) * np.outer(fit.params, fit.params)),
    }
    sample = slice(None, None, 1 + len(design) // simulation.MAX_LISTINGS)
    simulated = simulation.simulate(design[sample], fit.params, covariance, fit.scale**0.5, fit.df_resid)
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0, method="weibull")
    test = _held_out(design, targets, splits != "test", splits == "test")
    summary = _measure(targets, fit.fittedvalues) | {f"test_{name}": value for name, value in test.items()}
    summary |= {"aic": fit.aic, "sigma": fit.scale**0.5, "spare_rows": fit.df_resid, "listing_count": len(design)}
    summary["simulated_coverage"] = np.mean((low <= targets[sample]) & (targets[sample] <= high))
    checks = simulation.predictive_check(targets, fit.fittedvalues, simulated)
    return {
        "terms": pa.table(terms, pa.schema([*_TERMS, *_NESTED.items()])),
        "fits": pa.Table.from_pylist([{"formula": formula, **summary}], _FITS),
        "checks": checks.append_column("formula", pa.repeat(formula, len(checks))),
        "validation": _held_out(design, targets, splits == "train", splits == "validation"),
        "test": test,
        "note": every > 1 and f"{formula} is fitted on one listing in {every}",
    }


def _held_out(design: Floats, targets: Floats, seen: np.ndarray, hidden: np.ndarray) -> Metrics:
    if hidden.sum() < MIN_HIDDEN_ROWS:
        return {}
    # Columns of very different sizes would cost the normal equations their precision.
    scaled = design[seen] / (sizes := np.abs(design).max(axis=0))
    estimates = np.linalg.lstsq(scaled.T @ scaled, scaled.T @ targets[seen])[0] / sizes
    return _measure(targets[hidden], design[hidden] @ estimates)


def _measure(targets: Floats, fitted: Floats) -> Metrics:
    mse = float(np.mean((targets - fitted) ** 2))
    return {
        "mse": mse,
        "mae": float(np.mean(np.abs(targets - fitted))),
        "r_squared": 1 - mse / max(targets.var(), 1e-12),
    }


def _terms(scoring: Scoring) -> Iterator[pa.Table]:
    terms, fits = scoring.model["terms"], scoring.model["fits"]
    spare_rows = pc.take(fits["spare_rows"], positions(terms["formula"], fits["formula"])).to_numpy()
    yield terms.append_column("t_value", pa.array(stdtrit(spare_rows, (1 + scoring.settings["interval_level"]) / 2)))


TERMS = Scorer(pa.schema([*_TERMS, *_NESTED.items(), ("t_value", pa.float64())]), _terms, ("interval_level",))
FITS = Scorer(_FITS, lambda scoring: [scoring.model["fits"]])
CHECKS = Scorer(
    columns(string="formula", float64="log_price observed_density fitted_density simulated_density"),
    lambda scoring: [scoring.model["checks"]],
)
