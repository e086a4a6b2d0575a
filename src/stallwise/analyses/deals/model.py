"""The stored deal model: a listing model that does not see the price, and a demand curve that does."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import logit

from stallwise.analyses.deals.demand import DemandCurve, Offers
from stallwise.analyses.listing_model.features import Features, features_of
from stallwise.analyses.listing_model.model import Columns, ListingModel
from stallwise.numerics.arrays import Floats
from stallwise.text.tokens import Tokens

# Beside its features, the model reads a listing's `price` and these results of price suggestions, which may be null.
MARKET_COLUMNS = ("market_price", "market_price_now", "price_when_listed")

NO_MARKET_PRICE = "there is no market price to hold a price against"
NO_EFFECT = "the data shows no effect of the price on a sale"
TOO_LOW = "the lowest price that the data covers earns about as much as any, or more"
TOO_HIGH = "the highest price that the data covers earns about as much as any, or more"


@dataclass(frozen=True)
class DealModel(ListingModel):
    demand: DemandCurve
    # The geometric mean of the known listings' prices, which stands in for a missing market price.
    usual_price: float

    def features(self, listings: pa.Table, tokens: dict[str, Tokens] | None = None) -> Features:
        return features_of(self.encoding, listings, tokens, market_numbers(listings))

    def estimates(self, listings: pa.Table, predictions: Floats) -> Floats:
        return self.demand.chances(self._offers(listings, predictions))

    def outlook(self, listings: pa.Table, predictions: Floats) -> Columns:
        """The chance at each listing's own price, and its best price today or why it has none."""
        offers, market_prices = self._offers(listings, predictions), _column(listings, "market_price_now")
        best, reasons = np.full(len(listings), np.nan), np.full(len(listings), NO_EFFECT, object)
        if self.demand.has_effect:
            best = self.demand.best_prices(offers)
            reasons = np.array([None, TOO_LOW, TOO_HIGH])[np.isinf(best) * np.where(best < 0, 1, 2)]
        reasons[np.isnan(market_prices)] = NO_MARKET_PRICE
        has_best = ~reasons.astype(bool)
        best = np.where(has_best, best, np.nan)
        return {
            "deal_probability": self.demand.chances(offers),
            "best_price": market_prices * np.exp(best),
            "best_price_probability": np.where(has_best, self.demand.chances(offers.at(best)), np.nan),
            "best_price_reason": reasons,
            "price_against_market": np.exp(offers.relative_price),
            "price_effect": price_effects(self.demand, offers),
        }

    def curve(self, listing: pa.Table, prediction: Floats, prices: Floats) -> Columns:
        """Of one listing, if it were listed today at each of these prices."""
        market_price = np.nan_to_num(_column(listing, "market_price_now"), nan=self.usual_price)
        offers = self._offers(listing, prediction)[np.zeros(len(prices), int)].at(np.log(prices / market_price))
        chances = self.demand.chances(offers)
        return {
            "price": prices,
            "deal_probability": chances,
            "expected_revenue": prices * chances,
            "is_supported": self.demand.is_supported(offers.relative_price),
        }

    def _offers(self, listings: pa.Table, predictions: Floats) -> Offers:
        return offers_of(listings, predictions, self.stack.mean_target, self.usual_price)


def market_numbers(listings: pa.Table) -> dict[str, Floats]:
    """Dear things may sell more slowly at any price."""
    return {"log_market_price": np.log(_column(listings, "market_price"))}


def offers_of(listings: pa.Table, predictions: Floats, deal_rate: float, usual_price: float) -> Offers:
    market_prices = np.nan_to_num(_column(listings, "market_price"), nan=usual_price)
    prices = _column(listings, "price")
    return Offers(
        # Least squares can leave the range of a probability, and no listing is certain either way.
        appeal=logit(np.clip(predictions, deal_rate / 100, 1 - (1 - deal_rate) / 100)),
        markup=np.nan_to_num(np.log(_column(listings, "price_when_listed") / market_prices)),
        relative_price=np.log(np.where(prices > 0, prices, np.nan) / market_prices),
    )


def price_effects(demand: DemandCurve, offers: Offers) -> Floats:
    """Each listing's chance less what it would be at the market price."""
    return demand.chances(offers) - demand.chances(offers.at(np.zeros(len(offers.appeal))))


def _column(listings: pa.Table, name: str) -> Floats:
    return listings[name].to_numpy().astype(float)
