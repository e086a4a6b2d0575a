"""Segments by k-means or HDBSCAN, and outliers."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.shops.plan import ShopsPlan
from stallwise.numerics.arrays import SEED, Floats, Integers, unit_rows
from stallwise.numerics.k_means import Clustering, closest, k_means, lloyd, seeds
from stallwise.numerics.top_k import row_blocks
from stallwise.runs.context import Notes
from stallwise.runs.scorer import columns
from stallwise.runtime.parallel import in_parallel

OUTLIER = 0
MIN_SEGMENT_SHOPS = 3
COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 50, 60)
CURVE = columns(int32="segment_count", float64="calinski_harabasz silhouette", bool="is_chosen")


def find_segments(
    vectors: Floats, nearest_cosine: Floats, method: str, count: int | None, plan: ShopsPlan, notes: Notes
) -> tuple[Integers, pa.Table]:
    """Segment numbers from 1, largest first, and the curve. OUTLIER for a shop far from all or in a tiny cluster."""
    lower, upper = np.quantile(nearest_cosine, [0.25, 0.75])
    # Tukey's far fence; but a shop with a close neighbor is no outlier just because the rest have closer ones.
    is_close = nearest_cosine >= min(lower - 3 * (upper - lower), lower / 2)
    members = np.flatnonzero(is_close & (nearest_cosine > 0))
    segments, curve = np.full(len(vectors), OUTLIER), CURVE.empty_table()
    if len(members) >= MIN_SEGMENT_SHOPS:
        points = vectors[members]
        order = np.random.default_rng(SEED).permutation(len(points))
        notes.sample("segments and their map are fitted", plan.segment_shops, len(points), "shops")
        if method == "hdbscan":
            clusters = _by_density(points, order[: plan.segment_shops])
        else:
            notes.sample("segment counts are compared", plan.segment_count_shops, len(points), "shops")
            curve, count = _curve(points[order[: plan.segment_count_shops]], len(points), count)
            clusters = closest(points, k_means(points[order[: plan.segment_shops]], count, tries=4).centres) + 1
        sizes = np.bincount(clusters)
        sizes[OUTLIER] = 0
        numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
        segments[members] = np.where(sizes >= MIN_SEGMENT_SHOPS, numbers, OUTLIER)[clusters]
    return segments, curve


def typicality(vectors: Floats, segments: Integers) -> Floats:
    """The cosine between each shop and the centre of its segment."""
    centres = sp.csr_matrix((np.ones(len(segments)), (segments, np.arange(len(segments))))) @ vectors
    return np.einsum("ij,ij->i", vectors, unit_rows(centres)[segments])


def stable_ids(segments: Integers, earlier: Integers, highest: int) -> Integers:
    """Segments are matched to earlier ones by Jaccard overlap. One without a match takes a number above them all."""
    from scipy.optimize import linear_sum_assignment

    shared = sp.coo_matrix((np.ones(len(segments)), (segments, earlier))).toarray()
    overlap = (shared / np.maximum(shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared, 1))[1:, 1:]
    numbers = np.zeros(len(shared), int)
    for segment, old in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        numbers[segment + 1] = (old + 1) * (overlap[segment, old] > 0.25)
    new = np.flatnonzero(numbers == 0)[1:]
    numbers[new] = highest * numbers.any() + 1 + np.arange(len(new))
    return numbers[segments]


def distinct_count(points: Floats) -> int:
    """Points that differ only by rounding are one."""
    return len({point.tobytes() for point in points.round(4) + 0.0})


def _curve(sample: Floats, shop_count: int, given: int | None) -> tuple[pa.Table, int]:
    """Calinski and Harabasz's score is highest for two segments on real shops, so the best silhouette chooses."""
    distinct = distinct_count(sample)
    given = given and min(given, distinct)
    wanted = {count for count in COUNTS if count <= 1.5 * np.sqrt(shop_count)} | {given or 2}
    counts = sorted(count for count in wanted if 2 <= count <= min(distinct, len(sample) - 1))
    distances, starts = np.sqrt(np.maximum(2 - 2 * sample @ sample.T, 0)), seeds(sample, max(counts, default=1))
    total = float(sample.var(axis=0, dtype=float).sum()) * len(sample)

    def scored(count: int) -> dict[str, float]:
        found = lloyd(sample, starts[:count])
        return {
            "segment_count": count,
            "calinski_harabasz": _calinski_harabasz(found, total),
            "silhouette": _silhouette(distances, found.clusters),
        }

    rows = in_parallel(scored, counts)
    chosen = given or max(rows, key=lambda row: row["silhouette"], default={"segment_count": 1})["segment_count"]
    curve = pa.Table.from_pylist([row | {"is_chosen": row["segment_count"] == chosen} for row in rows], CURVE)
    return curve, int(chosen)


def _calinski_harabasz(found: Clustering, total_squares: float) -> float:
    """The variance between clusters over that within them, or 1 if there is none within."""
    count, within = len(found.centres), found.inertia
    return (total_squares - within) / (count - 1) * (len(found.clusters) - count) / within if within else 1.0


def _silhouette(distances: Floats, clusters: Integers) -> float:
    """As scikit-learn's, from distances that every count shares."""
    rows, sizes = np.arange(len(clusters)), np.bincount(clusters)
    sums = distances @ np.eye(len(sizes), dtype=distances.dtype)[clusters]
    within = sums[rows, clusters] / np.maximum(sizes[clusters] - 1, 1)
    sums[rows, clusters] = np.inf
    between = (sums[:, sizes > 0] / sizes[sizes > 0]).min(axis=1)
    return float(np.mean((sizes[clusters] > 1) * (between - within) / np.maximum(np.maximum(within, between), 1e-9)))


def _by_density(points: Floats, sample: Integers) -> Integers:
    """HDBSCAN on the largest directions of a sample. Every shop goes with its nearest there."""
    from sklearn.cluster import HDBSCAN

    reduced = unit_rows(points @ np.linalg.svd(points[sample], full_matrices=False)[2][:20].T)
    smallest = max(MIN_SEGMENT_SHOPS, round(len(sample) / 150))
    clusters = HDBSCAN(smallest, min_samples=MIN_SEGMENT_SHOPS, copy=True).fit_predict(reduced[sample]) + 1
    blocks = row_blocks(len(points), len(sample))
    return clusters[np.concatenate([np.argmax(reduced[rows] @ reduced[sample].T, axis=1) for rows in blocks])]
