"""Comparing the kinds of shop vector, and finding neighbors and segments with the chosen one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from stallwise.analyses.shops import segments
from stallwise.analyses.shops.buyers import Buyers, read_buyers
from stallwise.analyses.shops.evaluation import buyer_correlation, gain_on_largest_shops, largest_other_shops
from stallwise.analyses.shops.layout import map_positions
from stallwise.analyses.shops.neighbors import link_table, shop_neighbors
from stallwise.analyses.shops.plan import ShopsPlan
from stallwise.analyses.shops.vectors import MIXES, shop_vectors
from stallwise.numerics.arrays import Floats, Integers
from stallwise.numerics.nearest import Search
from stallwise.runs.analysis import Analysis, Comparison, Model
from stallwise.runs.evidence import Gain, Verdict
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData
from stallwise.runtime.parallel import in_parallel, one_thread_each

MIN_SHOPS, MIN_HIDDEN_BUYERS = 3, 20


@dataclass(frozen=True)
class ShopMap(Model):
    """The results themselves, since a shop that the fit has not seen cannot be placed."""

    version = 1

    links: pa.Table
    # shop_id, segment, map_x, map_y and typicality.
    shops: pa.Table
    curve: pa.Table


@dataclass(frozen=True)
class Shops(Analysis[Buyers, ShopsPlan, ShopMap]):
    shops: Relation
    visits: Relation
    buyers: Relation

    name = "shops"
    model_type = ShopMap
    methods = tuple(MIXES)
    baseline = "largest_shops"
    metrics = {"buyer_correlation": True}
    predicts = True
    # The blend is the steadier on small shops, which the comparison says least about.
    margin = 0.1
    setting_names = ("shop_minkowski_p", "shop_segment_method", "shop_segment_count")

    def read(self) -> Buyers:
        buyers = read_buyers(self.shops, self.visits, self.buyers, self.context)
        if len(buyers.shops) < MIN_SHOPS:
            raise TooLittleData(
                f"{len(buyers.shops)} shops have shop_min_buyers buyers in purchases, and {MIN_SHOPS} are needed"
            )
        if buyers.visits.getnnz(1).max() < 2:
            raise TooLittleData("no two shops share a buyer")
        return buyers

    def plan(self, rows: Buyers) -> ShopsPlan:
        return ShopsPlan.for_size(len(rows.shops))

    def compare(self, rows: Buyers, plan: ShopsPlan, methods: list[str]) -> Comparison[ShopMap]:
        trial = rows.sample(max(plan.trial_shops, rows.anchor_count), plan.trial_buyers)
        self.context.notes.sample("methods are compared", trial.visits.nnz, rows.visits.nnz, "pairs of buyer and shop")
        seen, validation, test = trial.only("train"), trial.only("validation"), trial.only("test")
        comparison = Comparison(partial(self._fit, rows, plan))
        if len(test.splits) < MIN_HIDDEN_BUYERS or not len(validation.splits):
            return comparison
        search = Search(self.context.engine)
        neighbors = {name: search.nearest(vectors)[0] for name, vectors in shop_vectors(seen, methods, plan, search)}
        tested = {self.baseline: largest_other_shops(seen)} | neighbors

        def gain(method: str) -> Gain | None:
            found = gain_on_largest_shops(neighbors[method], seen, trial.only("validation", "test"))
            is_settled = trial.visits.nnz == rows.visits.nnz or (found and found.verdict is Verdict.BETTER)
            # The largest shops may share few buyers with each other, and many with smaller ones.
            return found if is_settled else self._gain_on_all_shops(rows, plan, method)

        def correlations(of: dict[str, Integers], hidden: Buyers) -> Iterable[tuple[str, float]]:
            return zip(of, in_parallel(partial(buyer_correlation, hidden=hidden), of.values()), strict=True)

        return replace(
            comparison,
            validation_losses={method: -value for method, value in correlations(neighbors, validation)},
            test_metrics={name: {"buyer_correlation": value} for name, value in correlations(tested, test)},
            gain=gain,
        )

    def _gain_on_all_shops(self, rows: Buyers, plan: ShopsPlan, method: str) -> Gain | None:
        seen, search = rows.only("train"), Search(self.context.engine, plan.has_exact_search)
        [(_, vectors)] = shop_vectors(seen, [method], plan, search)
        return gain_on_largest_shops(search.nearest(vectors)[0], seen, rows.only("validation", "test"))

    def _fit(self, rows: Buyers, plan: ShopsPlan, method: str) -> ShopMap:
        ids, search = rows.shops["shop_id"], Search(self.context.engine, plan.has_exact_search)
        if "ppmi" in MIXES[method]:
            self.context.notes.sample("the PPMI's components are found", plan.component_shops, len(ids), "shops")
        [(_, vectors)] = shop_vectors(rows, [method], plan, search)
        # Only a shop that shares a buyer has neighbors.
        linked = np.flatnonzero(vectors.any(axis=1))
        if len(linked) < 2 or np.ptp(vectors[linked], axis=0).max() < 1e-4:
            raise TooLittleData("no two shops share a buyer, or all have the same buyers")
        power = self.settings["shop_minkowski_p"]
        neighbors, similarities = shop_neighbors(vectors[linked], search, power, plan.minkowski_candidates)
        nearest_cosines = np.zeros(len(vectors))
        nearest_cosines[linked] = np.einsum("ij,ij->i", vectors[linked], vectors[linked[neighbors[:, 0]]])
        shops, curve = self._segment(ids, vectors, nearest_cosines, plan)
        return ShopMap(link_table(ids.take(linked), vectors[linked], neighbors, similarities), shops, curve)

    def _segment(
        self, ids: pa.ChunkedArray, vectors: Floats, nearest_cosines: Floats, plan: ShopsPlan
    ) -> tuple[pa.Table, pa.Table]:
        method, count = self.settings["shop_segment_method"], self.settings["shop_segment_count"]
        with one_thread_each():
            numbers, curve = segments.find_segments(vectors, nearest_cosines, method, count, plan, self.context.notes)
        x, y = map_positions(vectors, numbers, plan.segment_shops).T
        places = {"segment": numbers, "map_x": x, "map_y": y, "typicality": segments.typicality(vectors, numbers)}
        return pa.table({"shop_id": ids} | places), curve
