"""A draft's prices, its chance of a deal, its demand curve and its explanation, by the models of a build."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from stallwise.analyses.deals.model import MARKET_COLUMNS, DealModel
from stallwise.analyses.listing_model.features import tokenize_texts
from stallwise.analyses.listing_model.levels import level_index
from stallwise.analyses.listing_model.model import Columns
from stallwise.analyses.prices.suggestions.explanations import Money, explained
from stallwise.analyses.prices.suggestions.model import PriceModel
from stallwise.market.build import Build
from stallwise.market.cleaning import CleanDrafts, Cleaner
from stallwise.market.files import DEALS, PRICES
from stallwise.numerics.arrays import Floats, slices
from stallwise.runtime.errors import UserError
from stallwise.runtime.parallel import CORES, in_parallel, in_this_thread

OF_PRICES = ("suggested_price", "price_low", "price_high", "market_price")
OF_DEALS = ("deal_probability", "best_price", "best_price_probability")
# Each core scores a batch of its own. Few drafts are not worth a thread, and the most bound the memory.
FEW_DRAFTS, MOST_DRAFTS = 200, 5000


@dataclass(frozen=True)
class _Scored:
    # Empty without a price model.
    prices: Columns
    # What the deal model read and predicted, or None without one.
    deal: tuple[pa.Table, Floats] | None


class Quotes:
    def __init__(self, build: Build) -> None:
        self._rules, needed = build.loaded(Cleaner).rules, ["listing_id", "fold"]
        self.prices = build.model(PRICES, PriceModel, known=needed) if build.has(PRICES) else None
        self._deals = build.model(DEALS, DealModel, known=needed) if build.has(DEALS) else None
        self._missing = {
            name: f"there is no {model} model, since {build.why_missing(name)}"
            for name, model in ((PRICES, "price"), (DEALS, "deal"))
            if not build.has(name)
        }

    def quote(self, drafts: CleanDrafts) -> pd.DataFrame:
        size = min(max(-(-len(drafts) // CORES), FEW_DRAFTS), MOST_DRAFTS)
        with in_this_thread() if len(drafts) <= size else nullcontext():
            parts = in_parallel(self._quote_batch, [drafts[rows] for rows in slices(len(drafts), size)])
        columns = {name: np.concatenate([empty, *(part[name] for part in parts)]) for name, empty in _nulls(0).items()}
        return pd.DataFrame(columns | {"reason": pd.array(columns["reason"], "str")})

    def price_curve(self, draft: CleanDrafts, prices: Floats) -> pd.DataFrame:
        with in_this_thread():
            deal = self._score(draft).deal
        if not self._deals or not deal:
            raise UserError(f"There is no demand curve: {self._missing[DEALS]}.")
        return pd.DataFrame(self._deals.curve(*deal, prices))

    def explain(self, draft: CleanDrafts) -> pd.DataFrame:
        if not self.prices:
            raise UserError(f"There is no price to explain: {self._missing[PRICES]}.")
        listing, currency = draft.features("price"), self._rules["currency"]
        with in_this_thread():
            features = self.prices.features(listing)
            prices = self.prices.prices(self.prices.predict(listing, features), self._rules["interval_level"])
        drivers, [rest] = explained(
            self.prices.drivers(features), prices["suggested_price"], prices["base_price"], currency
        )
        [base], money = prices["base_price"], Money(currency)
        rows = [
            {"driver": "base_price", "amount": base, "explanation": f"A typical listing: {money.plain(base)}"},
            *drivers[0].as_py(),
            {"driver": "other", "amount": rest, "explanation": f"Everything else: {money.signed(rest)}"},
        ]
        return pd.DataFrame(rows, columns=["driver", "value", "amount", "explanation"])

    def _quote_batch(self, drafts: CleanDrafts) -> Columns:
        scored, found = self._score(drafts), _nulls(len(drafts))
        found |= {name: values for name, values in scored.prices.items() if name in found}
        if self.prices and level_index(self.prices.encoding.levels).count("category") > len(self.prices.known) / 2:
            # The model has learned to lean on the category, and makes little of a title without it.
            found["has_comparables"] &= drafts.rows["category"].is_valid().to_numpy()
        found["reason"][:] = "; ".join(self._missing.values()) or None
        if self._deals and scored.deal:
            outlook = self._deals.outlook(*scored.deal)
            found |= {name: outlook[name] for name in OF_DEALS}
            for why in set(outlook["best_price_reason"]) - {None}:
                reason = "; ".join([*self._missing.values(), f"no best price: {why}"])
                found["reason"][outlook["best_price_reason"] == why] = reason
        unanswered = _nulls(len(drafts)) | {"reason": np.array(drafts.problems, object)}
        has_problem = unanswered["reason"].astype(bool)
        return {name: np.where(has_problem, unanswered[name], values) for name, values in found.items()}

    def _score(self, drafts: CleanDrafts) -> _Scored:
        """In the order of a build: int_deal_features joins the price model's results to the deal model's features."""
        listings, prices = drafts.features("price"), Columns()
        tokens = tokenize_texts(listings)
        if self.prices:
            results = self.prices.predict(listings, self.prices.features(listings, tokens))
            prices = results | self.prices.prices(results, self._rules["interval_level"])
        if not self._deals:
            return _Scored(prices, None)
        listings = drafts.features("deal").append_column("price", drafts.rows["price"])
        for name in MARKET_COLUMNS:
            listings = listings.append_column(name, pa.array(prices.get(name, np.full(len(drafts), np.nan))))
        results = self._deals.predict(listings, self._deals.features(listings, tokens))
        return _Scored(prices, (listings, results["prediction"]))


def _nulls(count: int) -> Columns:
    numbers = {name: np.full(count, np.nan) for name in (*OF_PRICES, *OF_DEALS)}
    return numbers | {"has_comparables": np.zeros(count, bool), "reason": np.full(count, None)}
