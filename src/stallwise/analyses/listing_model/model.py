"""The stored listing model, and scoring with it."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.drivers import listing_drivers
from stallwise.analyses.listing_model.features import Encoding, Features, features_of
from stallwise.analyses.listing_model.stack import NO_FOLD, Predictions, Stack
from stallwise.analyses.listing_model.surrogate import Surrogate
from stallwise.numerics.arrays import Floats, Integers
from stallwise.numerics.lookup import index_of, once_per_object
from stallwise.runs.analysis import Model
from stallwise.text.tokens import Tokens

BATCH_ROWS = 100_000

# By name, with a value for each listing.
Columns: TypeAlias = dict[str, np.ndarray]


@dataclass(frozen=True)
class ListingModel(Model):
    version = 4

    encoding: Encoding
    stack: Stack
    surrogate: Surrogate
    # The listings that it learned from, as `described` gives them out of fold, each with its `fold`.
    known: pa.Table

    def features(self, listings: pa.Table, tokens: dict[str, Tokens] | None = None) -> Features:
        return features_of(self.encoding, listings, tokens)

    def estimates(self, listings: pa.Table, predictions: Floats) -> Floats:
        """Of the target, from the stack's predictions."""
        return predictions

    def results(self, listings: pa.Table, features: Features, predictions: Predictions) -> Columns:
        """A subclass may add columns."""
        return {"prediction": self.stack.mean_target + predictions.centred}

    def predictions(self, listings: pa.Table, features: Features) -> Predictions:
        """A known listing goes to the fit without its fold."""
        return self.stack.predict(self.encoding, features, folds_in(self.known, listings))

    def predict(self, listings: pa.Table, features: Features) -> Columns:
        return self.results(listings, features, self.predictions(listings, features))

    def drivers(self, features: Features) -> pa.Array:
        return listing_drivers(self.surrogate, self.encoding, features)

    def described(self, listings: pa.Table, features: Features, predictions: Predictions) -> pa.Table:
        keys = {name: listings[name] for name in ("listing_id", "content_hash")}
        return pa.table(keys | self.results(listings, features, predictions) | {"drivers": self.drivers(features)})

    def score(self, listings: pa.Table) -> pa.Table:
        """As `described`, in the listings' order. A known listing that has not changed has its result stored."""
        at = index_of(self.known).positions(listings["listing_id"])
        is_stored = (at >= 0) & (self.known["content_hash"].to_numpy()[at] == listings["content_hash"].to_numpy())
        stored = self.known.take(at[is_stored]).drop_columns("fold")
        if is_stored.all():
            return stored
        others = listings.filter(~is_stored)
        features = self.features(others)
        scored = self.described(others, features, self.predictions(others, features))
        order = np.argsort(np.argsort(~is_stored, kind="stable"))
        return pa.concat_tables([stored, scored.cast(stored.schema)]).take(order)


def folds_in(known: pa.Table, listings: pa.Table) -> Integers:
    """Each listing's `fold` in a table that begins with listing_id, or NO_FOLD."""
    if listings["listing_id"].null_count == len(listings):
        return np.full(len(listings), NO_FOLD)
    return _folds(known)[index_of(known).positions(listings["listing_id"])]


@once_per_object
def _folds(known: pa.Table) -> Integers:
    return np.append(known["fold"].to_numpy(), NO_FOLD)


def as_columns(table: pa.Table) -> Columns:
    """Those that are not nested."""
    return {field.name: table[field.name].to_numpy() for field in table.schema if not pa.types.is_nested(field.type)}
