"""Shop similarity as an analysis, and the tables of neighbors and segments that follow."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats, Integers, positions, unit_rows
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Model, Trained
from stallwise.modelling.samples import note_sample
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.nearest import nearest, smoothed
from stallwise.parallel import one_thread_each
from stallwise.shops import segments
from stallwise.shops.buyers import Buyers, read_buyers
from stallwise.shops.latent import latent_vectors
from stallwise.shops.neighbors import bridges, shop_neighbors
from stallwise.shops.ppmi import shop_vectors
from stallwise.top_k import LIST_LENGTH

MIN_SHOPS, MIN_HIDDEN_BUYERS = 3, 20
# Methods are compared on at most this many of the largest shops, and this many buyers.
TRIAL_SHOPS, TRIAL_BUYERS = 2000, 100_000
# The weight of the PPMI and of the latent vector.
MIXES = {"blend": (0.7, 1.0), "ppmi": (1.0, 0.0), "latent": (0.0, 1.0)}
# The blend is the steadier on small shops, which the trial says least about, so one part must beat it by this much.
CLEAR_WIN = 1.1


class Shops(Analysis[Buyers]):
    """Its inputs are int_compared_shops, int_shop_visits and int_buyers."""

    name = "shops"
    baseline = "largest_shops"
    methods = tuple(MIXES)
    metrics = {"buyer_correlation": True}
    setting_names = ("shop_minkowski_p", "shop_segment_method", "shop_segment_count")

    def read(self) -> Buyers:
        buyers = read_buyers(*self.inputs)
        if len(buyers.shops) < MIN_SHOPS:
            raise TooLittleData(
                f"{len(buyers.shops)} shops have shop_min_buyers buyers in purchases, and {MIN_SHOPS} are needed"
            )
        if buyers.visits.getnnz(1).max() < 2:
            raise TooLittleData("no two shops share a buyer")
        return buyers

    def train(self, rows: Buyers, pinned: str | None) -> Trained:
        chosen, metrics = pinned or "blend", {}
        trial = rows.first(max(TRIAL_SHOPS, rows.anchor_count), TRIAL_BUYERS)
        note_sample("methods are compared", trial.visits.nnz, rows.visits.nnz, "pairs of buyer and shop")
        seen, validation, test = trial.only("train"), trial.only("validation"), trial.only("test")
        if len(test.splits) >= MIN_HIDDEN_BUYERS and len(validation.splits):
            found = {name: nearest(vectors)[0] for name, vectors in _vectors(seen, [pinned] if pinned else [*MIXES])}
            merits = {name: buyer_correlation(neighbors, validation) for name, neighbors in found.items()}
            best = max(merits, key=lambda name: merits[name])
            chosen = best if merits[best] > CLEAR_WIN * abs(merits[chosen]) else chosen
            found = {self.baseline: _largest_others(seen)} | found
            metrics = {
                name: {"buyer_correlation": buyer_correlation(neighbors, test)} for name, neighbors in found.items()
            }
        [(_, vectors)] = _vectors(rows, [chosen])
        return Trained(chosen, self._arrange(rows.shops["shop_id"], vectors), metrics)

    def _arrange(self, ids: pa.ChunkedArray, vectors: Floats) -> Model:
        placed = np.flatnonzero(vectors.any(axis=1))
        if len(placed) < 2 or np.ptp(vectors[placed], axis=0).max() < 1e-4:
            raise TooLittleData("no two shops share a buyer, or all have the same buyers")
        neighbors, similarities = shop_neighbors(vectors[placed], self.settings["shop_minkowski_p"])
        joined = placed[bridges(vectors[placed], neighbors)]
        shop, place = np.indices(neighbors.shape).reshape(2, -1)
        links = {
            "shop_id": ids.take(np.append(placed[shop], joined[:, 0])),
            "rank": pa.array(
                np.append(place + 1, 0 * joined[:, 0]), mask=np.arange(len(shop) + len(joined)) >= len(shop)
            ),
            "neighbor_shop_id": ids.take(np.append(placed[neighbors], joined[:, 1])),
            "similarity": np.append(similarities, np.prod(vectors[joined], axis=1).sum(axis=1)),
        }
        closest = np.zeros(len(vectors))
        closest[placed] = np.einsum("ij,ij->i", vectors[placed], vectors[placed[neighbors[:, 0]]])
        method, count = self.settings["shop_segment_method"], self.settings["shop_segment_count"]
        # k-means has threads of its own, which those of the matrix library only hinder.
        with one_thread_each():
            numbers, curve = segments.find_segments(vectors, closest, method, count)
        x, y = segments.map_positions(vectors, numbers).T
        places = {"segment": numbers, "map_x": x, "map_y": y, "typicality": segments.typicality(vectors, numbers)}
        return {"links": pa.table(links), "shops": pa.table({"shop_id": ids} | places), "curve": curve}


def _vectors(buyers: Buyers, names: list[str]) -> Iterator[tuple[str, Floats]]:
    parts = {}
    if names != ["latent"]:
        parts[0] = shop_vectors(buyers.visits, buyers.anchor_count)
    if names != ["ppmi"]:
        parts[1] = latent_vectors(buyers.visits)
    for name in names:
        mixed = np.hstack([np.float32(weight) * parts[at] for at, weight in enumerate(MIXES[name]) if weight])
        # Among few shops, the ten nearest are not all alike.
        yield name, smoothed(unit_rows(mixed), 0.8) if len(mixed) > 10 * LIST_LENGTH else unit_rows(mixed)


def _largest_others(buyers: Buyers) -> Integers:
    largest = np.argsort(-buyers.visits.getnnz(0), kind="stable")[: LIST_LENGTH + 1]
    is_self = largest == np.arange(len(buyers.shops))[:, None]
    return largest[np.argsort(is_self, axis=1, kind="stable")[:, :-1]]


def buyer_correlation(neighbors: Integers, hidden: Buyers) -> float:
    """How buying from a shop correlates with buying from its neighbors, among buyers that the fit never saw.

    Those who buy everywhere make any two large shops correlate, so the number of a buyer's shops is held fixed.
    """
    bought = hidden.visits.T.tocsr()
    buyer_count = bought.shape[1]
    activity = bought.getnnz(0) - bought.nnz / buyer_count
    # Each shop's coordinates on a constant and on activity, which are the two directions to take out.
    explained = bought @ np.column_stack(
        [np.full(buyer_count, buyer_count**-0.5), activity / (np.linalg.norm(activity) or 1)]
    )
    spread = np.sqrt(np.maximum(bought.getnnz(1) - (explained**2).sum(axis=1), 1e-6))
    correlations = [
        (bought.multiply(bought[neighbor]).getnnz(1) - (explained * explained[neighbor]).sum(axis=1))
        / (spread * spread[neighbor])
        for neighbor in neighbors.T
    ]
    return float(np.mean(correlations))


def _segments(scoring: Scoring) -> Iterator[pa.Table]:
    shops = scoring.model["shops"]
    numbers = shops["segment"].to_numpy()
    if scoring.earlier is not None:
        earlier = scoring.earlier.select("shop_id, coalesce(segment_id, 0) as segment").to_arrow_table()
        old = np.append(earlier["segment"].to_numpy(), segments.OUTLIER)
        numbers = segments.steady_numbers(numbers, old[positions(shops["shop_id"], earlier["shop_id"])], old.max())
    return iter([shops.append_column("segment_id", pa.array(numbers, mask=numbers == segments.OUTLIER))])


LINKS = Scorer(
    pa.schema(
        {"shop_id": pa.string(), "rank": pa.int32(), "neighbor_shop_id": pa.string(), "similarity": pa.float64()}
    ),
    lambda scoring: [scoring.model["links"]],
)
SEGMENTS = Scorer(columns(string="shop_id", int32="segment_id", float64="map_x map_y typicality"), _segments)
CURVE = Scorer(segments.CURVE, lambda scoring: [scoring.model["curve"]])
