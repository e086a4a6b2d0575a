"""What price suggestions and deals share as analyses: the stack, its metrics, and scoring with it."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats, Integers, positions
from stallwise.engines.batches import map_batches
from stallwise.engines.memory import require_memory
from stallwise.errors import TooLittleData
from stallwise.learning.drivers import fit_drivers, listing_drivers
from stallwise.learning.features import Features, features_of, learn_features
from stallwise.learning.stack import BLEND, FIRST_TEST_FOLD, MEMBERS, HeldOut, fit_stack, predict_stack
from stallwise.modelling.interface import Analysis, Metrics, Model, Trained
from stallwise.modelling.scoring import Scoring
from stallwise.text.tokens import MAX_CHARACTERS

MIN_ROWS, MIN_TEST_ROWS = 50, 20
BATCH_ROWS = 100_000
ROW_BYTES = (
    f"800 + 9 * (strlen(title) + least(strlen(description), {MAX_CHARACTERS})) + 80 * (len(numbers) + len(labels))"
)

# More result columns, from the model, the features, the answers, the trees' columns and the folds.
Extras = Callable[[Model, Features, Floats, Floats, Integers], dict[str, Floats]]


class ListingAnalysis(Analysis[pa.Table]):
    """Its input has the columns of the macro listing_features, with `target` and `fold`, for the known listings."""

    methods = (BLEND, *MEMBERS)
    # What the target is called, and what to do when there is none.
    target: ClassVar[str]
    advice: ClassVar[str]
    is_robust: ClassVar[bool]

    @abstractmethod
    def measure(self, answers: Floats, targets: Floats) -> Metrics:
        """The metrics of one method's answers."""

    def complete(
        self, model: Model, features: Features, held_out: HeldOut, listings: pa.Table, answers: Floats
    ) -> tuple[dict[str, Floats], Metrics]:
        """Add to the model what else it needs. Returns more result columns, and more metrics."""
        return {}, {}

    def read(self) -> pa.Table:
        require_memory(f"Fitting {self.name}", self.inputs[0], ROW_BYTES)
        listings = self.inputs[0].order("listing_id").to_arrow_table()
        if not len(listings):
            raise TooLittleData(f"no listing has a known {self.target}{self.advice}")
        if len(listings) < MIN_ROWS:
            raise TooLittleData(f"{len(listings)} listings have a known {self.target}, and {MIN_ROWS} are needed")
        if np.ptp(listings["target"].to_numpy()) == 0:
            raise TooLittleData(f"every known {self.target} is the same")
        if len(np.unique(listings["fold"].to_numpy() // 2)) < 3:
            raise TooLittleData("the listings are too alike to hold some out")
        return listings

    def train(self, rows: pa.Table, pinned: str | None) -> Trained:
        method, targets, folds = pinned or BLEND, rows["target"].to_numpy(), rows["fold"].to_numpy()
        encoding, features = learn_features(rows)
        model, held_out = fit_stack(encoding, features, targets, folds, method, self.is_robust)
        answers = held_out.members[method]
        model |= fit_drivers(model, features, answers)
        extras, extra_metrics = self.complete(model, features, held_out, rows, answers)
        results = _results(model, rows, features, answers, extras)
        model["known"] = results.append_column("fold", pa.array(held_out.folds, pa.int8()))

        is_test = folds >= FIRST_TEST_FOLD
        if is_test.sum() < MIN_TEST_ROWS:
            return Trained(method, model, {})
        tested = {self.baseline: np.full(len(rows), targets[~is_test].mean() - model["mean"])} | held_out.members
        metrics = {
            name: self.measure(model["mean"] + found[is_test], targets[is_test]) for name, found in tested.items()
        }
        return Trained(method, model, metrics | {method: metrics[method] | extra_metrics})

    def extra_losses(self, rows: pa.Table, in_use: Model, refit: Model) -> Floats | None:
        new = np.flatnonzero(positions(rows["listing_id"], in_use["known"]["listing_id"]) < 0)[:BATCH_ROWS]
        if not len(new):
            return None
        targets = rows["target"].to_numpy()[new]
        earlier, _ = predict_stack(in_use, features_of(in_use, rows.take(new)), np.full(len(new), -1))
        return (refit["known"]["answer"].to_numpy()[new] - targets) ** 2 - (in_use["mean"] + earlier - targets) ** 2


def score_listings(scoring: Scoring, extras: Extras = lambda *_: {}) -> Iterator[pa.Table]:
    """A known listing that has not changed has its result in the model. One that has goes to the fold that lacks it."""
    return map_batches(partial(_listing_scores, extras), scoring.model, scoring.batches(BATCH_ROWS))


def _listing_scores(extras: Extras, model: Model) -> Callable[[pa.Table], pa.Table]:
    known = model["known"]
    contents, known_folds = known["content_hash"].to_numpy(), known["fold"].to_numpy()

    def of_batch(batch: pa.Table) -> pa.Table:
        at = positions(batch["listing_id"], known["listing_id"])
        is_stored = (at >= 0) & (contents[at] == batch["content_hash"].to_numpy())
        stored = known.take(at[is_stored]).drop_columns("fold")
        if is_stored.all():
            return stored
        listings, folds = batch.filter(~is_stored), np.where(at >= 0, known_folds[at], -1)[~is_stored]
        features = features_of(model, listings)
        answers, columns = predict_stack(model, features, folds)
        scored = _results(model, listings, features, answers, extras(model, features, answers, columns, folds))
        return pa.concat_tables([stored, scored.cast(stored.schema)])

    return of_batch


def _results(
    model: Model, listings: pa.Table, features: Features, answers: Floats, more: dict[str, Floats]
) -> pa.Table:
    keys = {name: listings[name] for name in ("listing_id", "content_hash")}
    return pa.table(keys | {"answer": model["mean"] + answers, "drivers": listing_drivers(model, features)} | more)
