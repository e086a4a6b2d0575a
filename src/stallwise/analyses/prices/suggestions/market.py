"""The market price: what other shops ask for such a listing.

Leaving out the shop's id would not do, since its wording gives it away. So a second, lighter stack is cross-fitted
with whole shops in each fold. Where there are no shops to tell apart, the suggestion is the market price.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.features import Encoding, Features
from stallwise.analyses.listing_model.levels import SHOP
from stallwise.analyses.listing_model.model import folds_in
from stallwise.analyses.listing_model.plan import ListingPlan
from stallwise.analyses.listing_model.stack import BLEND, NO_FOLD, Predictions, Stack, fit_stack
from stallwise.analyses.prices.suggestions.intervals import ScaleModel, fit_level_factors, fit_scales, sorted_errors
from stallwise.numerics.arrays import Booleans, Floats, Integers

MIN_MARKET_FOLDS = 3
# A shop needs this many listings to stand out as a whole, by this many robust deviations of the listings' errors.
MIN_SHOP_ROWS, OUTLYING_SHOP = 5, 2.5


@dataclass(frozen=True)
class Market:
    # On the encoding of the suggestions.
    stack: Stack
    scales: ScaleModel
    # The sorted scaled errors of the shops that are not dear or cheap as a whole.
    errors: Floats
    # listing_id and fold of the known listings, and for each level of the encoding, the fold of a shop that has one.
    listing_folds: pa.Table
    shop_folds: Integers

    def predict(self, encoding: Encoding, listings: pa.Table, features: Features) -> tuple[Predictions, Floats]:
        """The predictions, each by the fit that left out the listing's shop, and their scales."""
        folds = self.shop_folds[shops_of(encoding, features)]
        folds = np.where(folds == NO_FOLD, folds_in(self.listing_folds, listings), folds)
        features = without_shops(encoding, features)
        predictions = self.stack.predict(encoding, features, folds)
        return predictions, self.scales.predict(predictions, features.levels)


def fit_market(
    encoding: Encoding, features: Features, rows: pa.Table, targets: Floats, plan: ListingPlan, penalty: float
) -> Market | None:
    """`penalty` is that of the suggestions' ridge."""
    shops, given_folds = shops_of(encoding, features), rows["market_fold"].to_numpy()
    if len(np.unique(shops[shops >= 0])) < 2 or len(np.unique(given_folds // 2)) < MIN_MARKET_FOLDS:
        return None
    features, level_count = without_shops(encoding, features), len(encoding.levels)
    plan = replace(
        plan,
        fold_count=5,
        members=("ridge", "lightgbm"),
        has_neighbors=False,
        boosts_on_ridge=True,
        ridge_tolerance=2 * plan.ridge_tolerance,
    )
    stack, out_of_fold, _ = fit_stack(
        encoding, features, targets, given_folds, BLEND, plan, is_robust=True, penalty=penalty
    )
    errors = targets - stack.mean_target - out_of_fold.centred
    scale_model, scales = fit_scales(out_of_fold, features.levels, level_count, errors, plan.interval_rows // 3)
    is_ordinary = ~_is_of_outlying_shop(errors, shops) & rows["is_first_copy"].to_numpy()
    scaled, levels = (errors / scales)[is_ordinary], features.levels[is_ordinary]
    factors = fit_level_factors(scaled, levels, level_count)

    first, last = np.full(level_count + 1, np.iinfo(np.int8).max), np.full(level_count + 1, NO_FOLD)
    np.minimum.at(first, shops[shops >= 0], out_of_fold.folds[shops >= 0])
    np.maximum.at(last, shops[shops >= 0], out_of_fold.folds[shops >= 0])
    return Market(
        stack=stack,
        scales=replace(scale_model, level_factors=factors),
        errors=sorted_errors(scaled / factors[levels].prod(axis=1)),
        listing_folds=pa.table({"listing_id": rows["listing_id"], "fold": out_of_fold.folds.astype(np.int8)}),
        shop_folds=np.where(first == last, last, NO_FOLD),
    )


def shops_of(encoding: Encoding, features: Features) -> Integers:
    """Each listing's shop as a level of the encoding, or -1."""
    if SHOP not in encoding.categorical_names:
        return np.full(len(features), -1)
    return features.levels[:, encoding.categorical_names.index(SHOP)]


def without_shops(encoding: Encoding, features: Features) -> Features:
    return features.without(encoding.categorical_names.index(SHOP))


def _is_of_outlying_shop(errors: Floats, shops: Integers) -> Booleans:
    """A shop that charges double would otherwise widen the interval by which it is judged."""
    order = np.lexsort((errors, shops))
    _, starts, inverse, sizes = np.unique(shops[order], return_index=True, return_inverse=True, return_counts=True)
    medians = np.empty(len(errors))
    medians[order] = errors[order][starts + sizes // 2][inverse]
    shop_sizes = sizes[inverse][np.argsort(order)]
    deviation = 1.4826 * np.median(np.abs(errors - np.median(errors)))
    is_outlying = np.abs(medians - np.median(errors)) > OUTLYING_SHOP * deviation
    return is_outlying & (shops >= 0) & (shop_sizes >= MIN_SHOP_ROWS)
