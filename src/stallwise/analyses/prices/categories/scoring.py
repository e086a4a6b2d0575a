"""The tables that summarise the category models' posteriors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.prices.categories.analysis import CategoryModels
from stallwise.analyses.prices.categories.category_lines import CategoryLines, summarise
from stallwise.analyses.prices.categories.noise import noise_variances
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation

_LINE = "intercept intercept_low intercept_high slope slope_low slope_high typical_price typical_low typical_high"


class ParameterSummaries(Scorer[CategoryModels]):
    model_type = CategoryModels
    setting_names = ("interval_level",)
    schema = columns(string="model parameter", float64="mean sd low high r_hat ess_bulk", int32="divergences")

    def results(self, model: CategoryModels) -> Iterator[pa.Table]:
        level = self.settings["interval_level"]
        for name in model.hierarchies():
            posterior = model.posteriors[name]
            draws = np.array([column.to_numpy() for column in posterior.draws.columns])
            low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=1)
            found = {"model": [name] * len(draws), "mean": draws.mean(axis=1), "sd": draws.std(axis=1)}
            yield pa.table(posterior.diagnostics.to_pydict() | found | {"low": low, "high": high})


class CategorySummaries(Scorer[CategoryModels]):
    model_type = CategoryModels
    setting_names = ("interval_level",)
    schema = columns(string="model category", int64="listing_count", float64=_LINE)

    def results(self, model: CategoryModels) -> Iterator[pa.Table]:
        level, count = self.settings["interval_level"], len(model.sums)
        keys = {"category": model.sums["categories"], "listing_count": model.sums["count"]}
        for name, hierarchy in model.hierarchies().items():
            lines, slopes = CategoryLines(hierarchy, model.posteriors[name]), [pa.nulls(count)] * 3
            intercepts = [values[:-1] for values in summarise(*lines.at(0), level)]
            own_means = np.append(model.sums["mean_x"].to_numpy(), 0)
            typical = [np.exp(values[:-1]) for values in summarise(*lines.at(own_means), level)]
            if hierarchy.shape.has_slope:
                slopes = [values[:-1] for values in summarise(*lines.slopes(), level)]
            yield pa.table(
                keys | {"model": [name] * count} | dict(zip(_LINE.split(), intercepts + slopes + typical, strict=True))
            )


@dataclass(frozen=True)
class CategoryPredictions(Scorer[CategoryModels]):
    predictor_values: Relation

    model_type = CategoryModels
    setting_names = ("interval_level",)
    schema = columns(string="model category", float64="predictor_value price low high")

    def results(self, model: CategoryModels) -> list[pa.Table]:
        values = [value for (value,) in self.predictor_values.order("predictor_value").fetchall()]
        level = self.settings["interval_level"]
        categories, tables = [*model.sums["categories"].to_pylist(), None], []
        for name, hierarchy in model.hierarchies().items():
            lines = CategoryLines(hierarchy, model.posteriors[name])
            intercepts, slopes = (means.mean(axis=0)[:-1] for means, _ in (lines.at(0), lines.slopes()))
            noise = noise_variances(model.category_sums(), intercepts, slopes, level)
            for value in values:
                price, low, high = np.exp(summarise(*lines.at(value, noise), level))
                keys = {"model": [name] * len(price), "category": categories, "predictor_value": [value] * len(price)}
                tables.append(pa.table(keys | {"price": price, "low": low, "high": high}))
        return tables
