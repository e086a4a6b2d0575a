"""Category prices as an analysis, and the tables that summarise its posteriors."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats, positions
from stallwise.errors import TooLittleData
from stallwise.modelling.evaluation import Method, MethodChoice
from stallwise.modelling.interface import Metrics, Model
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.modelling.table_rows import TableRows
from stallwise.prices import sampling
from stallwise.prices.category_lines import CategoryLines, summarise
from stallwise.prices.hierarchy import SHAPES, Hierarchy, Shape
from stallwise.prices.statistics import CategorySums, by_category, require_enough

MIN_HIDDEN_LISTINGS = 20

# Each category's intercept and slope.
Lines = tuple[Floats, Floats]


def _fit_likeliest(name: str, rows: TableRows) -> Model:
    sums = require_enough(by_category(rows))
    hierarchy = Hierarchy(name, sums)
    lines = CategoryLines(hierarchy, sampling.likeliest(hierarchy))
    return {"categories": sums.categories, "intercepts": lines.at(0)[0][0], "slopes": lines.slopes()[0][0]}


def _fit_overall_mean(rows: TableRows) -> Model:
    if not len(rows):
        raise TooLittleData("no priced listings")
    mean = by_category(rows).overall_means()[1]
    return {"categories": pa.array([], pa.string()), "intercepts": np.array([mean]), "slopes": np.zeros(1)}


def _lines(model: Model, rows: TableRows) -> Lines:
    # Position -1 is the unseen category's.
    known = positions(by_category(rows).categories, model["categories"])
    return model["intercepts"][known], model["slopes"][known]


class CategoryPrices(MethodChoice[TableRows, Lines]):
    name = "prices"
    baseline = "overall_mean"
    metrics = {"rmse_log_price": False}
    methods = {name: Method(partial(_fit_likeliest, name), _lines) for name in SHAPES} | {
        baseline: Method(_fit_overall_mean, _lines)
    }

    def read(self) -> TableRows:
        rows = TableRows(self.inputs[0].order("category, split").to_arrow_table())
        if not len(rows):
            raise TooLittleData("no listing has a price")
        require_enough(by_category(rows))
        return rows

    def evaluate(self, predict: Callable[[TableRows], Lines], seen: TableRows, hidden: TableRows) -> Metrics:
        count = hidden["listing_count"].sum()
        if count < MIN_HIDDEN_LISTINGS:
            raise TooLittleData("too few held-out prices")
        return {"rmse_log_price": float(np.sqrt(by_category(hidden).squared_error(*predict(hidden)) / count))}

    def refit(self, rows: TableRows, chosen: str, candidates: list[str]) -> Model:
        return sample_models(by_category(rows), candidates)


def sample_models(sums: CategorySums, names: list[str]) -> Model:
    model: Model = {"sums": pa.table(vars(sums))}
    # Without a predictor several models are the same one.
    fits: dict[Shape, Model] = {}
    for name in names:
        hierarchy = Hierarchy(name, sums)
        fits[hierarchy.shape] = fits.get(hierarchy.shape) or sampling.sample(hierarchy)
        model |= {f"{name}/{part}": value for part, value in fits[hierarchy.shape].items()}
    if not Hierarchy("pooled", sums).shape.has_slope:
        model["note"] = "no slope, as price_predictor is absent or never varies"
    return model


def _fits(model: Model) -> Iterator[tuple[str, Hierarchy, Model]]:
    table = model["sums"]
    sums = CategorySums(table["categories"].combine_chunks(), *(column.to_numpy() for column in table.columns[1:]))
    for name in SHAPES:
        if fit := {
            part.removeprefix(f"{name}/"): value for part, value in model.items() if part.startswith(f"{name}/")
        }:
            yield name, Hierarchy(name, sums), fit


def parameter_summaries(model: Model, level: float) -> Iterator[pa.Table]:
    for name, _, fit in _fits(model):
        draws = np.array([column.to_numpy() for column in fit["draws"].columns])
        low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=1)
        found = {"model": [name] * len(draws), "mean": draws.mean(axis=1), "sd": draws.std(axis=1)}
        yield pa.table(fit["diagnostics"].to_pydict() | found | {"low": low, "high": high})


def category_summaries(model: Model, level: float) -> Iterator[pa.Table]:
    known = {"category": model["sums"]["categories"], "listing_count": model["sums"]["count"]}
    for name, hierarchy, fit in _fits(model):
        lines, count = CategoryLines(hierarchy, fit), len(model["sums"])
        intercepts = [values[:-1] for values in summarise(*lines.at(0), level)]
        has_slope = hierarchy.shape.has_slope
        slopes = [values[:-1] for values in summarise(*lines.slopes(), level)] if has_slope else [pa.nulls(count)] * 3
        yield pa.table(known | {"model": [name] * count} | dict(zip(_LINE.split(), intercepts + slopes, strict=True)))


def predictions(model: Model, level: float, predictor_values: list[float]) -> Iterator[pa.Table]:
    categories = [*model["sums"]["categories"].to_pylist(), None]
    for name, hierarchy, fit in _fits(model):
        lines = CategoryLines(hierarchy, fit)
        for value in predictor_values:
            price, low, high = np.exp(summarise(*lines.at(value, with_noise=True), level))
            keys = {"model": [name] * len(price), "category": categories, "predictor_value": [value] * len(price)}
            yield pa.table(keys | {"price": price, "low": low, "high": high})


def _predictions(scoring: Scoring) -> Iterator[pa.Table]:
    values = [value for (value,) in scoring.inputs[0].order("predictor_value").fetchall()]
    return predictions(scoring.model, scoring.settings["interval_level"], values)


_LINE = "intercept intercept_low intercept_high slope slope_low slope_high"
PARAMETERS = Scorer(
    columns(string="model parameter", float64="mean sd low high r_hat ess_bulk", int32="divergences"),
    lambda scoring: parameter_summaries(scoring.model, scoring.settings["interval_level"]),
    ("interval_level",),
)
CATEGORIES = Scorer(
    columns(string="model category", int64="listing_count", float64=_LINE),
    lambda scoring: category_summaries(scoring.model, scoring.settings["interval_level"]),
    ("interval_level",),
)
PREDICTIONS = Scorer(
    columns(string="model category", float64="predictor_value price low high"), _predictions, ("interval_level",)
)
