"""The stored model of price suggestions. Its stacks predict ln(price) less the trend."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.features import Features
from stallwise.analyses.listing_model.first_level import is_new_shop, seen_listings
from stallwise.analyses.listing_model.model import Columns, ListingModel
from stallwise.analyses.listing_model.stack import NO_FOLD, Predictions
from stallwise.analyses.prices.suggestions.familiarity import FamiliarWords
from stallwise.analyses.prices.suggestions.intervals import Calibration, ScaleModel, conformal_ends
from stallwise.analyses.prices.suggestions.market import Market
from stallwise.analyses.prices.suggestions.trend import Trend
from stallwise.numerics.arrays import Floats

# A price is judged only against this many other listings of its category, and with at most this share of unknown words.
MIN_COMPARABLES, MAX_UNFAMILIAR_SHARE = 5, 1 / 3


@dataclass(frozen=True)
class PriceModel(ListingModel):
    scales: ScaleModel
    calibration: Calibration
    trend: Trend
    # The day number for which it suggests, or NaN.
    today: float
    market: Market | None
    # By the folds of the market price.
    familiar_words: FamiliarWords

    def estimates(self, listings: pa.Table, predictions: Floats) -> Floats:
        return predictions + self.trend.at(listed_days(listings))

    def results(self, listings: pa.Table, features: Features, predictions: Predictions) -> Columns:
        scales = self.scales.predict(predictions, features.levels)
        market, market_scales, mean = predictions, scales, self.stack.mean_target
        if self.market:
            market, market_scales = self.market.predict(self.encoding, listings, features)
            mean = self.market.stack.mean_target
        unfamiliar = self.familiar_words.unfamiliar_shares(features.title_words, market.folds)
        comparables = seen_listings(self.encoding, market.tree_columns, "category", default=np.inf)
        days = listed_days(listings)
        # A new listing without a date, such as a draft, is listed today.
        days = np.where(np.isnan(days) & (predictions.folds == NO_FOLD), self.today, days)
        return super().results(listings, features, predictions) | {
            "scale": scales,
            "is_new_shop": is_new_shop(self.encoding, predictions.tree_columns),
            "trend_when_listed": self.trend.at(days),
            "trend_now": self.trend.at(np.fmax(days, self.today)),
            "market_prediction": mean + market.centred,
            "market_scale": market_scales,
            "has_unfamiliar_word": unfamiliar > 0,
            "has_comparables": (unfamiliar <= MAX_UNFAMILIAR_SHARE)
            & ((comparables >= MIN_COMPARABLES) | ~listings["has_category"].to_numpy()),
        }

    def prices(self, results: Columns, level: float) -> Columns:
        """The results in the listings' currency, with intervals at this level."""
        trend_today = self.trend.at(np.array([self.today]))
        today, market = results["prediction"] + trend_today, results["market_prediction"] + results["trend_when_listed"]
        low, high = market_low, market_high = self.calibration.margins(results["scale"], results["is_new_shop"], level)
        if self.market:
            market_low, market_high = conformal_ends(self.market.errors, level)[:, None] * results["market_scale"]
        log_prices = {
            "suggested_price": today,
            "price_low": today + low,
            "price_high": today + high,
            "base_price": np.full(len(today), self.stack.mean_target) + trend_today,
            "price_when_listed": results["prediction"] + results["trend_when_listed"],
            "market_price": market,
            "market_low": market + market_low,
            "market_high": market + market_high,
            "market_price_now": results["market_prediction"] + results["trend_now"],
        }
        return {name: np.exp(values) for name, values in log_prices.items()}


def listed_days(listings: pa.Table) -> Floats:
    return listings["listed_day"].to_numpy().astype(float)
