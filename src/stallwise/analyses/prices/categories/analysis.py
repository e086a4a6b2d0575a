"""Comparing the category models at their posterior modes, and sampling them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.prices.categories import sampling
from stallwise.analyses.prices.categories.category_lines import CategoryLines
from stallwise.analyses.prices.categories.hierarchy import SHAPES, Hierarchy, Shape
from stallwise.analyses.prices.categories.statistics import CategorySums, by_category, require_enough
from stallwise.numerics.arrays import Floats, positions
from stallwise.runs.analysis import Analysis, Comparison, Metrics, Model, Plan
from stallwise.runs.evaluation import compare_on_splits
from stallwise.runs.table_rows import TableRows
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData

MIN_HIDDEN_LISTINGS = 20


@dataclass(frozen=True)
class CategoryModels(Model):
    version = 1

    # The fields of CategorySums.
    sums: pa.Table
    # By the name of the model.
    posteriors: dict[str, sampling.Posterior]

    def category_sums(self) -> CategorySums:
        categories, *columns = self.sums.columns
        return CategorySums(categories.combine_chunks(), *(column.to_numpy() for column in columns))

    def hierarchies(self) -> dict[str, Hierarchy]:
        return {name: Hierarchy(name, self.category_sums()) for name in SHAPES if name in self.posteriors}


@dataclass(frozen=True)
class PointEstimates:
    """The last intercept and slope are those of an unseen category."""

    categories: pa.Array
    intercepts: Floats
    slopes: Floats


@dataclass(frozen=True)
class CategoryPrices(Analysis[TableRows, Plan, CategoryModels]):
    statistics: Relation

    name = "prices"
    model_type = CategoryModels
    methods = tuple(SHAPES)
    baseline = "overall_mean"
    metrics = {"rmse_log_price": False}

    def read(self) -> TableRows:
        rows = TableRows(self.statistics.order("category, split").to_arrow_table())
        if not len(rows):
            raise TooLittleData("no listing has a price")
        require_enough(by_category(rows))
        return rows

    def plan(self, rows: TableRows) -> Plan:
        return Plan()

    def compare(self, rows: TableRows, plan: Plan, methods: list[str]) -> Comparison[CategoryModels]:
        """Every candidate is sampled and published. The choice only says which predicts best."""
        sums = by_category(rows)
        if not Hierarchy("pooled", sums).shape.has_slope:
            self.context.notes.add("no slope, as price_predictor is absent or never varies")

        def fit(method: str, seen: TableRows) -> PointEstimates:
            return _overall_mean(seen) if method == self.baseline else _at_mode(method, seen)

        return compare_on_splits(rows, methods, self.baseline, fit, _evaluate, lambda _: sample_models(sums, methods))


def sample_models(sums: CategorySums, names: list[str]) -> CategoryModels:
    hierarchies = {name: Hierarchy(name, sums) for name in names}
    # Without a predictor several models are the same one.
    by_shape: dict[Shape, sampling.Posterior] = {}
    for hierarchy in hierarchies.values():
        if hierarchy.shape not in by_shape:
            by_shape[hierarchy.shape] = sampling.sample(hierarchy)
    return CategoryModels(pa.table(vars(sums)), {name: by_shape[each.shape] for name, each in hierarchies.items()})


def _at_mode(name: str, rows: TableRows) -> PointEstimates:
    sums = require_enough(by_category(rows))
    hierarchy = Hierarchy(name, sums)
    lines = CategoryLines(hierarchy, sampling.posterior_mode(hierarchy))
    return PointEstimates(sums.categories, lines.at(0)[0][0], lines.slopes()[0][0])


def _overall_mean(rows: TableRows) -> PointEstimates:
    if not len(rows):
        raise TooLittleData("no priced listings")
    return PointEstimates(pa.array([], pa.string()), np.array([by_category(rows).overall_means()[1]]), np.zeros(1))


def _evaluate(fit: PointEstimates, seen: TableRows, hidden: TableRows) -> Metrics:
    count = hidden["listing_count"].sum()
    if count < MIN_HIDDEN_LISTINGS:
        raise TooLittleData("too few held-out prices")
    sums = by_category(hidden)
    at = positions(sums.categories, fit.categories)
    return {"rmse_log_price": float(np.sqrt(sums.squared_errors(fit.intercepts[at], fit.slopes[at]).sum() / count))}
