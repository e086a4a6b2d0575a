"""Category prices as an analysis, and the tables that summarise its posterior."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats, positions
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Analysis, Method, Metrics, Model
from stallwise.modelling.table_rows import TableRows
from stallwise.prices import varying_intercept
from stallwise.prices.statistics import by_category
from stallwise.warehouse import Relation

MIN_HIDDEN_LISTINGS = 20

# Each category's intercept, and the slope.
Lines = tuple[Floats, float]

PARAMETER_SCHEMA = pa.schema(
    dict.fromkeys(["model", "parameter"], pa.string())
    | dict.fromkeys(["mean", "sd", "low", "high", "r_hat", "ess_bulk"], pa.float64())
    | {"divergences": pa.int32()}
)
CATEGORY_SCHEMA = pa.schema(
    {"model": pa.string(), "category": pa.string(), "listing_count": pa.int64()}
    | dict.fromkeys(["intercept", "intercept_low", "intercept_high"], pa.float64())
)


def _category_lines(model: Model, rows: TableRows) -> Lines:
    # Position -1, an unseen category, takes the overall intercept.
    intercepts = np.append(varying_intercept.mean_intercepts(model), np.mean(model["draws"]["intercept"].to_numpy()))
    known = positions(by_category(rows).categories, model["categories"]["category"])
    return intercepts[known], float(np.mean(model["draws"]["slope"].to_numpy()))


def _fit_overall_mean(rows: TableRows) -> Model:
    if not len(rows):
        raise TooLittleData("no priced listings")
    return {"mean": np.float64(by_category(rows).overall_means()[1])}


def _flat_lines(model: Model, rows: TableRows) -> Lines:
    return np.full(len(by_category(rows).count), model["mean"]), 0.0


class Prices(Analysis[TableRows, Lines]):
    name = "prices"
    baseline = "overall_mean"

    def __init__(self, statistics: Relation) -> None:
        self._statistics = statistics
        self.metrics = {"rmse_log_price": False}
        self.methods = {
            "varying_intercept": Method(lambda rows: varying_intercept.fit(by_category(rows)), _category_lines),
            self.baseline: Method(_fit_overall_mean, _flat_lines),
        }

    def read(self) -> TableRows:
        rows = TableRows(self._statistics.order("category, split").to_arrow_table())
        if not len(rows):
            raise TooLittleData("no listing has a price")
        return rows

    def evaluate(self, predict: Callable[[TableRows], Lines], seen: TableRows, hidden: TableRows) -> Metrics:
        count = hidden["listing_count"].sum()
        if count < MIN_HIDDEN_LISTINGS:
            raise TooLittleData("too few held-out prices")
        return {"rmse_log_price": float(np.sqrt(by_category(hidden).squared_error(*predict(hidden)) / count))}


def _interval(draws: Floats, level: float) -> Floats:
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])


def parameter_summaries(method: str, model: Model, interval_level: float) -> Iterator[pa.Table]:
    summaries = []
    for diagnostics in model["diagnostics"].to_pylist():
        draws = model["draws"][diagnostics["parameter"]].to_numpy()
        low, high = _interval(draws, interval_level)
        summaries.append(
            diagnostics | {"model": method, "mean": draws.mean(), "sd": draws.std(), "low": low, "high": high}
        )
    yield pa.Table.from_pylist(summaries)


def category_summaries(method: str, model: Model, interval_level: float) -> Iterator[pa.Table]:
    noise = np.random.default_rng(SEED).standard_normal(len(model["draws"]))
    summaries = []
    for at, category in enumerate(model["categories"].to_pylist()):
        means, deviations = varying_intercept.intercept_distribution(model, at)
        low, high = _interval(means + deviations * noise, interval_level)
        summaries.append(
            category | {"model": method, "intercept": means.mean(), "intercept_low": low, "intercept_high": high}
        )
    yield pa.Table.from_pylist(summaries)
