"""What the fits of price suggestions and deals share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import fit_surrogate
from stallwise.analyses.listing_model.features import features_of, learn_features
from stallwise.analyses.listing_model.first_level import penalty_rows
from stallwise.analyses.listing_model.model import BATCH_ROWS, ListingModel
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import BLEND, FIRST_TEST_FOLD, MEMBERS, NO_FOLD, Predictions, fit_stack
from stallwise.numerics.arrays import Floats, positions
from stallwise.runs.analysis import Analysis, Comparison, Metrics
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData
from stallwise.text.tokens import MAX_CHARACTERS

MIN_ROWS, MIN_TEST_ROWS = 50, 20
ROW_BYTES = f"""
    800 + 9 * (strlen(title) + least(strlen(description), {MAX_CHARACTERS})) + 80 * (len(numbers) + len(categoricals))
"""

Stored = TypeVar("Stored", bound=ListingModel)


@dataclass(frozen=True)
class ListingAnalysis(Analysis[pa.Table, ListingPlan, Stored]):
    # The known listings, in the columns of the macro listing_features, with `target` and `fold`.
    examples: Relation

    methods = (BLEND, *MEMBERS)
    # What the target is called, and what to do when there is none.
    target: ClassVar[str]
    advice: ClassVar[str]
    is_robust: ClassVar[bool]

    @abstractmethod
    def measure(self, predictions: Floats, targets: Floats) -> Metrics: ...

    @abstractmethod
    def complete(
        self, model: ListingModel, rows: pa.Table, out_of_fold: Predictions, plan: ListingPlan
    ) -> tuple[Stored, Metrics]:
        """The model with what else this analysis stores, and the test metrics of that."""

    def read(self) -> pa.Table:
        self.context.memory.require(f"Fitting {self.name}", self.examples, ROW_BYTES)
        listings = self.examples.order("listing_id").to_arrow_table()
        if not len(listings):
            raise TooLittleData(f"no listing has a known {self.target}{self.advice}")
        if len(listings) < MIN_ROWS:
            raise TooLittleData(f"{len(listings)} listings have a known {self.target}, and {MIN_ROWS} are needed")
        if np.ptp(listings["target"].to_numpy()) == 0:
            raise TooLittleData(f"every known {self.target} is the same")
        if len(np.unique(listings["fold"].to_numpy() // 2)) < 3:
            raise TooLittleData("the listings are too alike to hold some out")
        return listings

    def plan(self, rows: pa.Table) -> ListingPlan:
        return ListingPlan.for_size(len(rows))

    def candidates(self, rows: pa.Table, plan: ListingPlan) -> list[str]:
        """The blend's weights are the choice among its members."""
        return [BLEND]

    def compare(self, rows: pa.Table, plan: ListingPlan, methods: list[str]) -> Comparison[Stored]:
        """Cross-fitting gives the held-out metrics and the final model at once."""
        [method], targets, folds = methods, rows["target"].to_numpy(), rows["fold"].to_numpy()
        is_test = folds >= FIRST_TEST_FOLD
        sample_size = len(penalty_rows(is_test, plan))
        self.context.notes.sample("the ridge's penalty is chosen", sample_size, int(np.sum(~is_test)), "listings")
        encoding, features = learn_features(rows)
        stack, out_of_fold, by_member = fit_stack(encoding, features, targets, folds, method, plan, self.is_robust)
        penalty = stack.first_level.penalty
        surrogate = fit_surrogate(encoding, features, out_of_fold.centred, penalty, plan.ridge_tolerance)
        model, more_metrics = self.complete(ListingModel(stack, surrogate, pa.table({})), rows, out_of_fold, plan)
        known = model.results(rows, features, out_of_fold).append_column("fold", pa.array(out_of_fold.folds, pa.int8()))
        model = replace(model, known=known)

        metrics: dict[str, Metrics] = {}
        if is_test.sum() >= MIN_TEST_ROWS:
            metrics[self.baseline] = self.measure(np.full(is_test.sum(), targets[~is_test].mean()), targets[is_test])
            for name, centred in (by_member | {method: out_of_fold.centred}).items():
                metrics[name] = self.measure(stack.mean_target + centred[is_test], targets[is_test])
            metrics[method] |= more_metrics
        return Comparison(lambda _: model, test_metrics=metrics)

    def loss_differences(self, rows: pa.Table, in_use: Stored, refit: Stored) -> Floats | None:
        new = np.flatnonzero(positions(rows["listing_id"], in_use.known["listing_id"]) < 0)[:BATCH_ROWS]
        if not len(new):
            return None
        targets, stack = rows["target"].to_numpy()[new], in_use.stack
        earlier = stack.predict(features_of(stack.encoding, rows.take(new)), np.full(len(new), NO_FOLD)).centred
        errors = refit.known["prediction"].to_numpy()[new] - targets
        return errors**2 - (stack.mean_target + earlier - targets) ** 2
