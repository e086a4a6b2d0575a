"""The stored listing model, and scoring with it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import Surrogate, listing_drivers
from stallwise.analyses.listing_model.features import Encoding, Features, features_of
from stallwise.analyses.listing_model.stack import NO_FOLD, Predictions, Stack
from stallwise.numerics.arrays import Floats, positions
from stallwise.runs.analysis import Model

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class ListingModel(Model):
    version = 2

    encoding: Encoding
    stack: Stack
    surrogate: Surrogate
    # The results of the listings that it learned from, out of fold, each with its `fold`.
    known: pa.Table

    def offsets(self, listings: pa.Table) -> Floats:
        """What was taken off the targets before the fit."""
        return np.zeros(len(listings))

    def results(self, listings: pa.Table, features: Features, predictions: Predictions) -> pa.Table:
        """A subclass may add columns."""
        return pa.table(
            {
                "listing_id": listings["listing_id"],
                "content_hash": listings["content_hash"],
                "prediction": self.stack.mean_target + predictions.centred,
                "drivers": listing_drivers(self.surrogate, self.encoding, features),
            }
        )

    def score(self, listings: pa.Table) -> pa.Table:
        """A known listing that has not changed has its result stored. One that has goes to the fit without its fold."""
        at = positions(listings["listing_id"], self.known["listing_id"])
        is_stored = (at >= 0) & (self.known["content_hash"].to_numpy()[at] == listings["content_hash"].to_numpy())
        stored = self.known.take(at[is_stored]).drop_columns("fold")
        if is_stored.all():
            return stored
        others, folds = listings.filter(~is_stored), np.where(at >= 0, self.known["fold"].to_numpy()[at], NO_FOLD)
        features = features_of(self.encoding, others)
        scored = self.results(others, features, self.stack.predict(self.encoding, features, folds[~is_stored]))
        return pa.concat_tables([stored, scored.cast(stored.schema)])


@dataclass(frozen=True)
class ScoreListings:
    """The batch task. A subclass of ListingModel needs its own, which names its type."""

    model: ListingModel

    def __call__(self, batch: pa.Table) -> pa.Table:
        return self.model.score(batch)
