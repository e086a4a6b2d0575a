"""What stallwise.open returns."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stallwise.market.build import Build
from stallwise.market.cleaning import CleanDrafts, Cleaner
from stallwise.market.comparables import Comparables
from stallwise.market.drafts import Draft, DraftColumns, Drafts, as_columns, as_text
from stallwise.market.files import DRAFT_RULES, FILE
from stallwise.market.quotes import Quotes
from stallwise.market.sql_functions import register_functions
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError

Ids = str | int | Iterable[str | int] | None
MOST_RECOMMENDED, MOST_COMPARABLES = 1000, 1_000_000


class Market:
    """Answers from one published build, until `refresh` moves on to a newer one. Threads may share it.

    A draft is a mapping with any of the columns of the listings. Bad input raises stallwise.UserError.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder).expanduser().absolute()
        self.folder = path.parent if path.name == FILE else path
        self._refreshing = threading.Lock()
        self._stamp = self._file_stamp()
        self._build = _warmed_up(Build.latest(self.folder))

    @property
    def currency(self) -> str | None:
        """The code of the currency that all prices are in, or None if the listings name none."""
        return self._build.loaded(Cleaner).rules["currency"]

    def refresh(self) -> bool:
        """Moves on to a newer build, if there is one with other models, and says whether it did.

        While nothing is new it costs one look at a file. While one thread loads a build, others answer from the old.
        """
        if (stamp := self._file_stamp()) in (self._stamp, None) or not self._refreshing.acquire(blocking=False):
            return False
        try:
            # A build that cannot be loaded is reported once, and the old one stays in use.
            self._stamp = stamp
            latest = Build.latest(self.folder)
            if is_new := latest.manifest != self._build.manifest:
                self._build = _warmed_up(latest).like(self._build)
            return is_new
        finally:
            self._refreshing.release()

    def quote(self, drafts: Drafts) -> pd.DataFrame:
        """One row for each draft, in order, with the index of a DataFrame of drafts.

        suggested_price, price_low, price_high, market_price, deal_probability, best_price and best_price_probability
        are as in the marts, and reason says why any of them is null. has_comparables is false where the model knows
        little of such things.
        """
        build = self._build
        quotes = build.loaded(Quotes).quote(build.loaded(Cleaner).clean(as_columns(drafts)))
        return quotes.set_axis(drafts.index) if isinstance(drafts, pd.DataFrame) else quotes

    def price_curve(self, draft: Draft, prices: Iterable[float]) -> pd.DataFrame:
        """One row for each price, in order: price, deal_probability, expected_revenue and is_supported."""
        build = self._build
        return build.loaded(Quotes).price_curve(_one(build, draft), _as_prices(prices))

    def comparables(self, draft: Draft, count: int = 10) -> pd.DataFrame:
        """The closest listings of the draft's product or category, exact copies first.

        rank, listing_id, title, price, known_outcome, is_active, listed_on, category, similarity and is_copy.
        """
        build = self._build
        return build.loaded(Comparables).find(_one(build, draft), _as_count(count, MOST_COMPARABLES))

    def explain(self, draft: Draft) -> pd.DataFrame:
        """A base price, drivers and the rest, which add up to the suggestion: driver, value, amount, explanation."""
        build = self._build
        return build.loaded(Quotes).explain(_one(build, draft))

    def recommend(
        self, listing_ids: Ids = (), category: str | None = None, exclude: Ids = (), count: int = 10
    ) -> pd.DataFrame:
        """What goes with a basket, or without one the best sellers: rank, listing_id and score.

        An id that the build does not know is passed over, since it may have been listed since.
        """
        from stallwise.market.baskets import Baskets

        if not isinstance(category, str | None):
            raise UserError(f"category must be text, not {category!r:.50}.")
        baskets = self._build.loaded(Baskets)
        return baskets.recommend(_as_ids(listing_ids), category, _as_ids(exclude), _as_count(count, MOST_RECOMMENDED))

    def moderate(self, texts: str | Iterable[str | None]) -> pd.DataFrame:
        """One row for each text and label: position (from 0), label, probability, is_flagged and reason."""
        from stallwise.market.moderation import Moderation

        return self._build.loaded(Moderation).moderate(_as_texts(texts))

    def read_drafts(self, file: str | os.PathLike[str]) -> DraftColumns:
        """Drafts for `quote`, from a file in any format that a build reads."""
        from stallwise.market.draft_files import read_drafts

        cleaner = self._build.loaded(Cleaner)
        return read_drafts(Path(file), cleaner.headers.matcher, cleaner.rules["encoding"])

    def register(self, connection: Session) -> None:
        """Gives a DuckDB connection the functions stallwise_quote, stallwise_price_curve and so on."""
        register_functions(connection, self)

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = (self.folder / FILE).stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns


def _warmed_up(build: Build) -> Build:
    """Trees are read and vocabularies indexed on their first use, which should not be a seller's."""
    if build.has(DRAFT_RULES):
        draft = {"title": "a b", "description": "a b", "category": "?"}
        build.loaded(Quotes).quote(build.loaded(Cleaner).clean(as_columns(draft)))
    return build


def _one(build: Build, draft: Draft) -> CleanDrafts:
    cleaned = build.loaded(Cleaner).clean(as_columns(draft))
    if len(cleaned) != 1:
        raise UserError(f"This takes one draft, not {len(cleaned)}.")
    if problem := cleaned.problems[0]:
        raise UserError(f"The draft cannot be answered: {problem}.")
    return cleaned


def _as_count(count: int, most: int) -> int:
    if not isinstance(count, int | np.integer) or not 1 <= count <= most:
        raise UserError(f"count must be a whole number from 1 to {most:,}, not {count!r}.")
    return int(count)


def _as_ids(ids: Ids) -> list[str]:
    given: list[Any] = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return [text.strip() for each in given if (text := as_text(each, "listing_id"))]


def _as_prices(prices: Iterable[float]) -> np.ndarray:
    try:
        numbers = np.array(
            list(prices) if isinstance(prices, Iterable) and not isinstance(prices, str) else [prices], float
        )
    except (TypeError, ValueError) as error:
        raise UserError(f"prices must be a list of numbers: {error}.") from None
    if numbers.ndim != 1 or not np.all(np.isfinite(numbers) & (numbers > 0)):
        raise UserError("prices must be a list of numbers above zero.")
    return numbers


def _as_texts(texts: str | Iterable[str | None]) -> list[str | None]:
    is_one = isinstance(texts, str | bytes | dict | pd.DataFrame) or not isinstance(texts, Iterable)
    given: list[Any] = [texts] if is_one else list(texts)
    for text in given:
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise UserError(f"A comment is text, not a {type(text).__name__}.")
    return [text if isinstance(text, str) else None for text in given]
