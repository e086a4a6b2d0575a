"""What the fits of price suggestions and deals share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.features import Encoding, Features
from stallwise.analyses.listing_model.first_level import penalty_rows
from stallwise.analyses.listing_model.model import BATCH_ROWS, ListingModel
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import BLEND, FIRST_TEST_FOLD, MEMBERS, Predictions, Stack, fit_stack
from stallwise.analyses.listing_model.surrogate import Surrogate, fit_surrogate
from stallwise.numerics.arrays import Booleans, Floats, positions
from stallwise.runs.analysis import Analysis, Comparison, Metrics
from stallwise.runs.context import Notes
from stallwise.runs.evidence import Gain, Verdict
from stallwise.runs.sampling import HashSample
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData
from stallwise.text.tokens import MAX_CHARACTERS

MIN_ROWS, MIN_TEST_ROWS = 50, 20
# The least share of the baseline's squared error that a useful model removes.
USEFUL_SHARE = 0.02
ROW_BYTES = f"""
    800 + 9 * (strlen(title) + least(strlen(description), {MAX_CHARACTERS})) + 80 * (len(numbers) + len(categoricals))
    + 9 * strlen(phrases::varchar)
"""
# The vocabularies and their coefficients grow with the first few hundred thousand listings, and then level off.
TERM_SHARE, MOST_TERM_BYTES = 0.45, 5e8

Stored = TypeVar("Stored", bound=ListingModel)


@dataclass(frozen=True)
class CrossFit:
    """One fit of the stack, which gives the held-out metrics and the final model at once."""

    method: str
    encoding: Encoding
    features: Features
    stack: Stack
    out_of_fold: Predictions
    # Each member's centred out-of-fold predictions.
    by_member: dict[str, Floats]

    def surrogate(self, plan: ListingPlan) -> Surrogate:
        penalty = self.stack.first_level.penalty
        return fit_surrogate(self.encoding, self.features, self.out_of_fold.centred, penalty, plan.ridge_tolerance)

    def with_known(self, model: Stored, rows: pa.Table) -> Stored:
        known = model.described(rows, self.features, self.out_of_fold)
        return replace(model, known=known.append_column("fold", pa.array(self.out_of_fold.folds, pa.int8())))


def cross_fit(
    encoding: Encoding,
    features: Features,
    rows: pa.Table,
    targets: Floats,
    method: str,
    plan: ListingPlan,
    is_robust: bool,
    notes: Notes,
) -> CrossFit:
    folds = rows["fold"].to_numpy()
    is_test = folds >= FIRST_TEST_FOLD
    notes.sample("the ridge's penalty is chosen", len(penalty_rows(is_test, plan)), int(np.sum(~is_test)), "listings")
    return CrossFit(method, encoding, features, *fit_stack(encoding, features, targets, folds, method, plan, is_robust))


@dataclass(frozen=True)
class ListingAnalysis(Analysis[pa.Table, ListingPlan, Stored]):
    # The known listings: the columns of the macro listing_features, `target`, `fold`, `copy_hash` and `is_first_copy`.
    examples: Relation

    methods = (BLEND, *MEMBERS)
    predicts = True
    # What the target is called.
    target: ClassVar[str]

    @abstractmethod
    def measure(self, predictions: Floats, targets: Floats) -> Metrics: ...

    def read(self) -> pa.Table:
        memory = self.context.memory
        for_terms = min(MOST_TERM_BYTES, TERM_SHARE * memory.work_bytes)
        sample = HashSample(memory.affordable_share(f"Fitting {self.name}", self.examples, ROW_BYTES, for_terms))
        listings = self.examples.filter(sample.holds("copy_hash")).order("listing_id").to_arrow_table()
        if not sample.is_whole:
            self.context.notes.memory_sample(len(listings), len(self.examples), "listings")
        if not len(listings):
            raise TooLittleData(self.why_none_is_known())
        if len(listings) < MIN_ROWS:
            raise TooLittleData(f"{len(listings)} listings have a known {self.target}, and {MIN_ROWS} are needed")
        if np.ptp(listings["target"].to_numpy()) == 0:
            raise TooLittleData(f"every known {self.target} is the same")
        if len(np.unique(listings["fold"].to_numpy() // 2)) < 3:
            raise TooLittleData("the listings are too alike to hold some out")
        return listings

    def why_none_is_known(self) -> str:
        return f"no listing has a known {self.target}"

    def plan(self, rows: pa.Table) -> ListingPlan:
        return ListingPlan.for_size(len(rows))

    def candidates(self, rows: pa.Table, plan: ListingPlan) -> list[str]:
        """The blend's weights are the choice among its members."""
        return [BLEND]

    @staticmethod
    def is_test(rows: pa.Table) -> Booleans:
        return rows["fold"].to_numpy() >= FIRST_TEST_FOLD

    def comparison(
        self, rows: pa.Table, fit: CrossFit, final_model: Callable[[str], Stored], estimates: Callable[[Floats], Floats]
    ) -> Comparison[Stored]:
        """`estimates` turns the stack's predictions into those of the targets, having learned from no test row."""
        targets, is_test = rows["target"].to_numpy(), self.is_test(rows)
        if is_test.sum() < MIN_TEST_ROWS:
            return Comparison(final_model)
        centred = fit.by_member | {fit.method: fit.out_of_fold.centred}
        predictions = {self.baseline: np.full(len(rows), targets[~is_test].mean())}
        predictions |= {name: estimates(fit.stack.mean_target + values) for name, values in centred.items()}
        metrics = {name: self.measure(values[is_test], targets[is_test]) for name, values in predictions.items()}

        # Every row's prediction is out of fold, so all of them are evidence, unless the test rows speak against it.
        gains = (predictions[self.baseline] - targets) ** 2 - (predictions[fit.method] - targets) ** 2
        on_test, gain = Gain.paired(gains[is_test], useful=0), Gain.paired(gains, USEFUL_SHARE * targets.var())
        gain = on_test if on_test.verdict is Verdict.NO_BETTER else gain
        return Comparison(final_model, test_metrics=metrics, gain=lambda _: gain)

    def loss_differences(self, rows: pa.Table, in_use: Stored, refit: Stored) -> Floats | None:
        """Like with like: on each side one fold's fit, which with dates has seen none of its latest fifth of rows."""
        new = np.flatnonzero(positions(rows["listing_id"], in_use.known["listing_id"]) < 0)[:BATCH_ROWS]
        if not len(new):
            return None
        listings, last_fold = rows.take(new), in_use.known["fold"].to_numpy().max()
        features = in_use.features(listings)
        earlier = in_use.stack.predict(in_use.encoding, features, np.full(len(new), last_fold)).centred
        targets = listings["target"].to_numpy()
        earlier_errors = in_use.estimates(listings, in_use.stack.mean_target + earlier) - targets
        errors = refit.estimates(listings, refit.known["prediction"].to_numpy()[new]) - targets
        return errors**2 - earlier_errors**2
