"""The varying-intercept model: Stan samples four shared parameters, and each category follows from them exactly."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Model
from stallwise.prices.statistics import CategorySums
from stallwise.prices.toolchain import stan_program

PROGRAM = Path(__file__).with_suffix(".stan")
# Of the intercept and the slope, with ln(price) and the predictor standardised.
PRIOR_SD = 2.5
CHAINS, WARMUP, DRAWS = 4, 1000, 2000
# Listings beyond each category's first, which are what tells the noise from the categories' differences.
MIN_SPARE_LISTINGS = 10
# A spread below this is rounding error.
_NO_SPREAD = 1e-9


def fit(sums: CategorySums) -> Model:
    _require_enough(sums)
    (mean_x, mean_y), (sd_x, sd_y) = sums.overall_means(), sums.overall_deviations()
    has_slope = sd_x > _NO_SPREAD * abs(mean_x)
    per_x = 1 / sd_x if has_slope else 0.0
    data = {
        "categories": len(sums.count),
        "listings": sums.count,
        "mean_x": (sums.mean_x - mean_x) * per_x,
        "mean_y": (sums.mean_y - mean_y) / sd_y,
        "within_xx": sums.xx.sum() * per_x**2,
        "within_xy": sums.xy.sum() * per_x / sd_y,
        "within_yy": sums.yy.sum() / sd_y**2,
        "prior_sd": PRIOR_SD,
    }
    with stan_program(PROGRAM) as program, tempfile.TemporaryDirectory() as folder:
        sample = program.sample(
            data,
            chains=CHAINS,
            iter_warmup=WARMUP,
            iter_sampling=DRAWS,
            adapt_delta=0.98,
            inits=0.5,
            seed=SEED,
            sig_figs=12,
            output_dir=folder,
            show_progress=False,
        )
        standard, summary = sample.stan_variables(), sample.summary()
        divergences = int(sample.method_variables()["divergent__"].sum())

    slope = standard["slope"] * sd_y * per_x
    draws = {
        "intercept": mean_y + standard["intercept"] * sd_y - slope * mean_x,
        "slope": slope,
        "sigma": standard["sigma"] * sd_y,
        "sigma_intercept": standard["sigma_intercept"] * sd_y,
    }
    names = [name for name in draws if has_slope or name != "slope"]
    diagnostics = {
        "parameter": names,
        "r_hat": summary.loc[names, "R_hat"].to_numpy(),
        "ess_bulk": summary.loc[names, "ESS_bulk"].to_numpy(),
        "divergences": [divergences] * len(names),
    }
    model: Model = {
        "draws": pa.table(draws),
        "diagnostics": pa.table(diagnostics),
        "categories": pa.table(
            {"category": sums.categories, "listing_count": sums.count, "mean_x": sums.mean_x, "mean_y": sums.mean_y}
        ),
    }
    return model if has_slope else model | {"note": "no slope, as price_predictor is absent or never varies"}


def _require_enough(sums: CategorySums) -> None:
    if len(sums.count) < 2:
        raise TooLittleData("the priced listings are not in two or more categories")
    if sums.count.sum() - len(sums.count) < MIN_SPARE_LISTINGS:
        raise TooLittleData(
            f"{sums.count.sum():.0f} priced listings in {len(sums.count)} categories are too few: "
            f"the model needs {MIN_SPARE_LISTINGS} more listings than categories"
        )
    explained = sums.xy.sum() ** 2 / sums.xx.sum() if sums.xx.sum() > 0 else 0
    if sums.yy.sum() - explained <= _NO_SPREAD * sums.count.sum():
        raise TooLittleData("category and price_predictor fix the price exactly, so there is nothing to estimate")


def intercept_distribution(model: Model, category: int) -> tuple[Floats, Floats]:
    """The mean and standard deviation of one category's intercept, given each draw of the shared parameters."""
    intercept, slope, sigma, sigma_intercept = (
        model["draws"][name].to_numpy() for name in ("intercept", "slope", "sigma", "sigma_intercept")
    )
    count, mean_x, mean_y = (
        model["categories"][name][category].as_py() for name in ("listing_count", "mean_x", "mean_y")
    )
    own_weight = sigma_intercept**2 / (sigma_intercept**2 + sigma**2 / count)
    return intercept + own_weight * (mean_y - slope * mean_x - intercept), sigma * np.sqrt(own_weight / count)


def mean_intercepts(model: Model) -> Floats:
    return np.array([intercept_distribution(model, at)[0].mean() for at in range(len(model["categories"]))])
