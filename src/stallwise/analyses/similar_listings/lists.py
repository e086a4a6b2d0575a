"""Today's lists. Those of the fit's day stay, but for the ones that a new, changed or lost text touches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.similar_listings.model import LISTS, FitDayLists, SimilarityModel
from stallwise.analyses.similar_listings.plan import SimilarityPlan
from stallwise.analyses.similar_listings.search import CANDIDATES, RerankCandidates, nearest_texts
from stallwise.analyses.similar_listings.space import make_spaces
from stallwise.numerics.arrays import Booleans, Floats, Integers, positions, scale_columns
from stallwise.numerics.nearest import MAX_EXACT_ROWS, Search
from stallwise.numerics.top_k import LIST_LENGTH, sparse_top_k
from stallwise.runs.context import Context
from stallwise.runtime.database import Relation
from stallwise.runtime.memory import MemoryBudget
from stallwise.text.encoder import Encoder
from stallwise.text.tokens import MAX_CHARACTERS

BATCH_ROWS = 50_000
# A list is touched if one of this many arrivals, the nearest by vector and by rare words, would enter it.
TRIED_ARRIVALS = 2


def require_memory(texts: Relation, memory: MemoryBudget) -> None:
    memory.require("Finding similar listings", texts, f"2400 + 11 * least(strlen(text), {MAX_CHARACTERS})")


def codes(values: pa.ChunkedArray) -> Integers:
    """A number from 0 for each different value, and -1 for null."""
    return pc.index_in(values, values.drop_null().unique()).fill_null(-1).to_numpy()


@dataclass(frozen=True)
class Texts:
    context: Context
    model: SimilarityModel
    # The rows of int_distinct_texts in order, with `text_key`, a hash of the text and the shop.
    rows: pa.Table

    @classmethod
    def read(cls, context: Context, model: SimilarityModel, texts: Relation) -> Self:
        require_memory(texts, context.memory)
        keyed = texts.select("*, md5_number_lower(concat(md5(text), shop_id)) as text_key")
        return cls(context, model, keyed.order("text_number").to_arrow_table())

    def lists(self) -> Iterator[pa.Table]:
        """In the schema LISTS."""
        if len(self.rows) < 2 or not self._is_target.any():
            return iter([])
        if self.model.fit_day and self.model.fit_day.most_per_shop == self._most_per_shop:
            return self._updated(self.model.fit_day)
        rows = np.arange(len(self.rows))
        return self._ranked(rows, self._nearest(rows, self._task.targets, CANDIDATES))

    def to_keep(self) -> FitDayLists:
        lists = pa.concat_tables([LISTS.empty_table(), *self.lists()])
        return FitDayLists(
            self.rows.select(["text_key", "product_text_number", "is_target"]), lists, self._most_per_shop
        )

    def _updated(self, fit_day: FitDayLists) -> Iterator[pa.Table]:
        """A new text, or one whose list has lost an entry, is searched for. Any other may only gain an arrival."""
        count, then = len(self.rows), fit_day.texts
        numbers = positions(then["text_key"], self.rows["text_key"])
        owners, others = (numbers[fit_day.lists[name].to_numpy()] for name in ("text_number", "other_number"))
        # The place that -1 takes is an added one.
        was_target, is_whole = np.zeros(count + 1, bool), np.zeros(count + 1, bool)
        was_target[numbers] = then["is_target"].to_numpy()
        is_whole[numbers] = self._selves[numbers] == numbers[then["product_text_number"].to_numpy()]
        is_whole[owners[(others < 0) | ~self._is_target[others]]] = is_whole[-1] = False
        places = owners, fit_day.lists["rank"].to_numpy() - 1
        earlier = np.full((count + 1, LIST_LENGTH), -1, np.int32)
        similarities = np.full(earlier.shape, -np.inf, np.float32)
        earlier[places], similarities[places] = others, fit_day.lists["similarity"].to_numpy()

        whole, searched = np.flatnonzero(is_whole), np.flatnonzero(~is_whole[:-1])
        gaining, arrivals = self._gaining(whole, self._is_target & ~was_target[:-1], similarities[whole, -1])
        is_whole[gaining] = False
        kept = fit_day.lists.set_column(0, LISTS[0], [owners]).set_column(2, LISTS[2], [others])
        parts = [iter([kept.filter(is_whole[owners])])]
        if len(gaining):
            parts.append(self._ranked(gaining, np.hstack([earlier[gaining], arrivals])))
        if len(searched):
            parts.append(self._ranked(searched, self._nearest(searched, self._task.targets, CANDIDATES)))
        return chain(*parts)

    def _gaining(self, rows: Integers, is_arrival: Booleans, least: Floats) -> tuple[Integers, Integers]:
        """Those of the rows to which an arrival is more similar than `least`, and their nearest arrivals."""
        if not len(rows) or not is_arrival.any():
            return rows[:0], rows[:0]
        nearest = self._nearest(rows, np.flatnonzero(is_arrival), LIST_LENGTH)
        index = scale_columns(self._task.inverted_index, is_arrival.astype(np.float32)).copy()
        index.eliminate_zeros()
        by_words, scores = sparse_top_k(self._task.rare_words[rows], index, TRIED_ARRIVALS)
        tried = np.hstack([nearest[:, :TRIED_ARRIVALS], np.where(np.isfinite(scores), by_words, -1)])
        at = np.nonzero(tried >= 0)
        gaining = np.unique(at[0][self._task.space.similarities(rows[at[0]], tried[at]) > least[at[0]]])
        return rows[gaining], nearest[gaining]

    def _nearest(self, rows: Integers, among: Integers, count: int) -> Integers:
        """Where either side is only a part of the texts, comparing all pairs may be quicker than making an index."""
        is_part = min(len(rows), len(among)) < len(self._task.targets)
        is_exact = self._plan.has_exact_search or (is_part and len(rows) * len(among) < MAX_EXACT_ROWS**2 / 4)
        return nearest_texts(self._task.space, among, Search(self.context.engine, is_exact), rows, count)

    def _ranked(self, rows: Integers, others: Integers) -> Iterator[pa.Table]:
        found = self._task.lists(rows, others, self.context.engine, self.context.memory.batch_rows(BATCH_ROWS))
        return (table.rename_columns(LISTS.names).cast(LISTS) for table in found)

    @cached_property
    def _task(self) -> RerankCandidates:
        texts, method, embeddings = self.rows["text"], self.model.method, None
        if method != "words" and self.model.encoder:
            embeddings = Encoder(self.model.encoder).encode(texts.to_pylist(), self.context.vectors, is_all=True)
        search = Search(self.context.engine, self._plan.has_exact_search)
        space = make_spaces(texts, embeddings, [method], self._plan, search)[method]
        shops = codes(self.rows["shop_id"])
        return RerankCandidates.of(space, self._is_target, self._selves, shops, self._most_per_shop)

    @property
    def _most_per_shop(self) -> int:
        return int(self.context.settings["similar_listings_per_shop"])

    @cached_property
    def _plan(self) -> SimilarityPlan:
        return SimilarityPlan.for_size(len(self.rows))

    @cached_property
    def _is_target(self) -> Booleans:
        return self.rows["is_target"].to_numpy()

    @cached_property
    def _selves(self) -> Integers:
        return self.rows["product_text_number"].to_numpy()
