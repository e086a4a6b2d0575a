"""Segments by k-means or HDBSCAN, outliers, and a map on which the segments lie apart."""

from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment

from stallwise.analyses.shops.plan import ShopsPlan
from stallwise.numerics.arrays import SEED, Floats, Integers, unit_rows
from stallwise.numerics.top_k import row_blocks
from stallwise.runs.context import Notes
from stallwise.runs.scorer import columns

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
            clusters = _k_means(points[order[: plan.segment_shops]], count, tries=4).predict(points) + 1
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
    shared = sp.coo_matrix((np.ones(len(segments)), (segments, earlier))).toarray()
    overlap = (shared / np.maximum(shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared, 1))[1:, 1:]
    numbers = np.zeros(len(shared), int)
    for segment, old in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        numbers[segment + 1] = (old + 1) * (overlap[segment, old] > 0.25)
    new = np.flatnonzero(numbers == 0)[1:]
    numbers[new] = highest * numbers.any() + 1 + np.arange(len(new))
    return numbers[segments]


def _k_means(points: Floats, count: int, tries: int) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(count, n_init=tries, random_state=SEED).fit(points)


def _curve(sample: Floats, shop_count: int, given: int | None) -> tuple[pa.Table, int]:
    """Calinski and Harabasz's score is highest for two segments on real shops, so the best silhouette chooses."""
    from sklearn.metrics import calinski_harabasz_score

    distinct = len(np.unique(sample.round(4), axis=0))
    given = given and min(given, distinct)
    counts = {count for count in COUNTS if count <= 1.5 * np.sqrt(shop_count)} | {given or 2}
    distances = np.sqrt(np.maximum(2 - 2 * sample @ sample.T, 0))
    rows = []
    for count in sorted(count for count in counts if 2 <= count <= min(distinct, len(sample) - 1)):
        clusters = _k_means(sample, count, tries=1).labels_
        scores = {
            "calinski_harabasz": calinski_harabasz_score(sample, clusters),
            "silhouette": _silhouette(distances, clusters),
        }
        rows.append({"segment_count": count} | scores)
    chosen = given or max(rows, key=lambda row: row["silhouette"], default={"segment_count": 1})["segment_count"]
    return pa.Table.from_pylist([row | {"is_chosen": row["segment_count"] == chosen} for row in rows], CURVE), int(
        chosen
    )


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


def map_positions(vectors: Floats, segments: Integers, most_shops: int) -> Floats:
    """Two linear discriminants of the segments, or principal components where there are not three segments."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # A plane needs two dimensions.
    points = np.pad(vectors, [(0, 0), (0, max(0, 2 - vectors.shape[1]))])
    members = np.flatnonzero(segments != OUTLIER)
    members = members[:: 1 + len(members) // most_shops]
    sample, count = points[members].astype(float), len(np.unique(segments[members]))
    # The discriminants are scaled by the spread within segments, so there must be some.
    if count >= 3 and len(np.unique(sample.round(4), axis=0)) > count + 1:
        discriminants = LinearDiscriminantAnalysis(n_components=2, solver="eigen", shrinkage=0.1)
        return discriminants.fit(sample, segments[members]).transform(points)
    return PCA(2, svd_solver="covariance_eigh").fit_transform(points.astype(float))
