"""Shop similarity as an analysis, and the neighbors and segments that follow from its vectors."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Integers
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Method, Metrics, Model
from stallwise.shops.buyers import Buyers, read_buyers
from stallwise.shops.ppmi import shop_vectors
from stallwise.shops.segments import OUTLIER, find_segments, map_positions
from stallwise.top_k import LIST_LENGTH, nearest
from stallwise.warehouse import Relation

MIN_SHOPS = 3
MIN_HIDDEN_BUYERS = 20

NEIGHBOR_SCHEMA = pa.schema(
    {"shop_id": pa.string(), "rank": pa.int32(), "neighbor_shop_id": pa.string(), "similarity": pa.float64()}
)
SEGMENT_SCHEMA = pa.schema(
    {"shop_id": pa.string(), "segment_id": pa.int32(), "map_x": pa.float64(), "map_y": pa.float64()}
)


def _fit_ppmi(buyers: Buyers) -> Model:
    vectors = shop_vectors(buyers.shared_with_anchors())
    if not vectors.any():
        raise TooLittleData("no two shops share a buyer, or all have the same buyers")
    return {"shops": buyers.shops.select(["shop_id"]), "vectors": vectors}


def _largest_others(model: Model, buyers: Buyers) -> Integers:
    largest = model["largest"]
    is_self = largest == np.arange(len(buyers.shops))[:, None]
    return largest[np.argsort(is_self, axis=1, kind="stable")[:, :-1]]


def _fit_largest(buyers: Buyers) -> Model:
    return {"largest": np.argsort(-buyers.by_shop().getnnz(1), kind="stable")[: LIST_LENGTH + 1]}


class Shops(Analysis[Buyers, Integers]):
    name = "shops"
    baseline = "largest_shops"

    def __init__(self, shops: Relation, visits: Relation, shared: Relation) -> None:
        self._relations = shops, visits, shared
        self.metrics = {"buyer_correlation": True}
        self.methods = {
            "ppmi": Method(_fit_ppmi, lambda model, buyers: nearest(model["vectors"])[0]),
            self.baseline: Method(_fit_largest, _largest_others),
        }

    def read(self) -> Buyers:
        buyers = read_buyers(*self._relations)
        if len(buyers.shops) < MIN_SHOPS:
            raise TooLittleData(
                f"{len(buyers.shops)} shops have shop_min_buyers buyers in purchases, and {MIN_SHOPS} are needed"
            )
        return buyers

    def evaluate(self, predict: Callable[[Buyers], Integers], seen: Buyers, hidden: Buyers) -> Metrics:
        """How buying from a shop correlates with buying from its neighbors, among buyers that the fit never saw.

        Those who buy everywhere make any two large shops correlate, so the number of a buyer's shops is held fixed.
        """
        bought = hidden.by_shop()
        buyer_count = bought.shape[1]
        if buyer_count < MIN_HIDDEN_BUYERS:
            raise TooLittleData("too few held-out buyers")
        activity = bought.getnnz(0) - bought.nnz / buyer_count
        # Each shop's coordinates on a constant and on activity, which are the two directions to take out.
        explained = bought @ np.column_stack(
            [np.full(buyer_count, buyer_count**-0.5), activity / (np.linalg.norm(activity) or 1)]
        )
        spread = np.sqrt(np.maximum(bought.getnnz(1) - (explained**2).sum(axis=1), 1e-6))
        correlations = [
            (bought.multiply(bought[neighbor]).getnnz(1) - (explained * explained[neighbor]).sum(axis=1))
            / (spread * spread[neighbor])
            for neighbor in predict(seen).T
        ]
        return {"buyer_correlation": float(np.mean(correlations))}


def shop_neighbors(model: Model) -> Iterator[pa.Table]:
    placed = np.flatnonzero(model["vectors"].any(axis=1))
    neighbors, similarities = nearest(model["vectors"][placed])
    shop, place = np.indices(neighbors.shape).reshape(2, -1)
    ids = model["shops"]["shop_id"].take(placed)
    yield pa.table(
        {
            "shop_id": ids.take(shop),
            "rank": place + 1,
            "neighbor_shop_id": ids.take(neighbors.ravel()),
            "similarity": np.clip(similarities.ravel(), -1, 1),
        }
    )


def shop_segments(model: Model, neighbors: Relation) -> Iterator[pa.Table]:
    closest = dict(neighbors.filter("rank = 1").select("shop_id, similarity").fetchall())
    ids = model["shops"]["shop_id"]
    segments = find_segments(model["vectors"], np.array([closest.get(shop, 0.0) for shop in ids.to_pylist()]))
    x, y = map_positions(model["vectors"], segments).T
    return iter(
        [pa.table({"shop_id": ids, "segment_id": pa.array(segments, mask=segments == OUTLIER), "map_x": x, "map_y": y})]
    )
