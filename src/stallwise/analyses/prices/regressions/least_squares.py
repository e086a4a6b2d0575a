"""One formula's least squares fit, with its held-out metrics and its predictive check."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from stallwise.analyses.prices.regressions import simulation
from stallwise.numerics.arrays import Booleans, Floats
from stallwise.runs.analysis import Metrics
from stallwise.runs.scorer import columns

MIN_SPARE_ROWS, MIN_HIDDEN_ROWS = 10, 20
_NUMBERS = pa.list_(pa.float64())
_FACTOR = pa.struct(
    {"attribute": pa.string(), "transform": pa.string(), "power": pa.float64(), "mean": pa.float64()}
    | {"levels": pa.list_(pa.string()), "level_values": _NUMBERS, "usual_values": _NUMBERS}
)
TERMS = pa.schema(
    [
        *columns(
            string="formula term", int32="term_number", float64="estimate standardized_estimate std_error p_value"
        ),
        *{"factors": pa.list_(_FACTOR), "covariances": _NUMBERS, "spreads": _NUMBERS}.items(),
    ]
)
FITS = columns(
    string="formula",
    int64="listing_count",
    float64="r_squared mae mse aic sigma spare_rows simulated_coverage test_r_squared test_mae test_mse",
)


@dataclass(frozen=True)
class Priced:
    # By formula, its number of terms.
    formulas: dict[str, int]
    # A DataFrame of the columns that the formulas read, under the names that they use.
    frame: Any
    targets: Floats
    splits: np.ndarray


@dataclass(frozen=True)
class FormulaFit:
    terms: pa.Table
    summary: pa.Table
    checks: pa.Table
    # Each is empty where its rows are too few.
    validation: Metrics
    test: Metrics


def fit_formula(formula: str, rows: Priced, stride: int, simulated_rows: int) -> FormulaFit | None:
    """On every `stride`th listing. None if too few of those have all of the formula's columns."""
    from statsmodels.regression.linear_model import OLS

    from stallwise.analyses.prices.regressions.formulas import design_matrix, term_factors

    info, frame = design_matrix(formula, rows.frame[::stride])
    design, targets, splits = frame.to_numpy(), rows.targets[frame.index], rows.splits[frame.index]
    if len(design) < rows.formulas[formula] + MIN_SPARE_ROWS or np.ptp(targets) == 0:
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
    sample = slice(None, None, 1 + len(design) // simulated_rows)
    simulated = simulation.simulate(design[sample], fit.params, covariance, fit.scale**0.5, fit.df_resid)
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0, method="weibull")
    test = _held_out(design, targets, splits != "test", splits == "test")
    summary = measure(targets, fit.fittedvalues) | {f"test_{name}": value for name, value in test.items()}
    summary |= {"aic": fit.aic, "sigma": fit.scale**0.5, "spare_rows": fit.df_resid, "listing_count": len(design)}
    summary["simulated_coverage"] = np.mean((low <= targets[sample]) & (targets[sample] <= high))
    checks = simulation.predictive_check(targets, fit.fittedvalues, simulated)
    return FormulaFit(
        terms=pa.table(terms, TERMS),
        summary=pa.Table.from_pylist([{"formula": formula, **summary}], FITS),
        checks=checks.append_column("formula", pa.repeat(formula, len(checks))),
        validation=_held_out(design, targets, splits == "train", splits == "validation"),
        test=test,
    )


def measure(targets: Floats, fitted: Floats) -> Metrics:
    mse, mae = float(np.mean((targets - fitted) ** 2)), float(np.mean(np.abs(targets - fitted)))
    return {"mse": mse, "mae": mae, "r_squared": 1 - mse / max(targets.var(), 1e-12)}


def _held_out(design: Floats, targets: Floats, is_seen: Booleans, is_hidden: Booleans) -> Metrics:
    if is_hidden.sum() < MIN_HIDDEN_ROWS:
        return {}
    # Columns of very different sizes would cost the normal equations their precision.
    scaled = design[is_seen] / (sizes := np.abs(design).max(axis=0))
    estimates = np.linalg.lstsq(scaled.T @ scaled, scaled.T @ targets[is_seen])[0] / sizes
    return measure(targets[is_hidden], design[is_hidden] @ estimates)
