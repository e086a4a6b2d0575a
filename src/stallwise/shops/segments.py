"""Segments by k-means, outliers, and a map on which the segments lie apart."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import silhouette_score

from stallwise.arrays import Floats, Integers
from stallwise.modelling.interface import SEED

OUTLIER = 0
MIN_SEGMENT_SHOPS = 3
MAX_SEGMENTS = 60
# The number of segments is chosen on at most this many shops.
TRIAL_SHOPS = 3000


def find_segments(vectors: Floats, nearest_similarity: Floats) -> Integers:
    """Segment numbers from 1, largest first. OUTLIER for a shop far from all others, or in too small a cluster."""
    lower, upper = np.quantile(nearest_similarity, [0.25, 0.75])
    # Tukey's far fence; but a shop with a close neighbor is no outlier just because the rest have closer ones.
    is_close = nearest_similarity >= min(lower - 3 * (upper - lower), lower / 2)
    members = np.flatnonzero(is_close & (nearest_similarity > 0))
    segments = np.full(len(vectors), OUTLIER)
    if len(members) >= MIN_SEGMENT_SHOPS:
        clusters = _k_means(vectors[members], _segment_count(vectors[members]), tries=10)
        sizes = np.bincount(clusters)
        numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
        segments[members] = np.where(sizes >= MIN_SEGMENT_SHOPS, numbers, OUTLIER)[clusters]
    return segments


def _k_means(vectors: Floats, count: int, tries: int) -> Integers:
    return KMeans(count, n_init=tries, random_state=SEED).fit_predict(vectors)


def _segment_count(vectors: Floats) -> int:
    """The count with the best silhouette, up to the square root of the number of shops."""
    sample = vectors[np.random.default_rng(SEED).permutation(len(vectors))[:TRIAL_SHOPS]]
    most = min(MAX_SEGMENTS, int(np.sqrt(len(vectors))), len(np.unique(sample.round(4), axis=0)))
    counts = [count for count in range(2, most + 1) if count <= 12 or count % 4 == 0]
    return max(counts, key=lambda count: silhouette_score(sample, _k_means(sample, count, tries=3)), default=1)


def map_positions(vectors: Floats, segments: Integers) -> Floats:
    """Two linear discriminants of the segments, or principal components where there are not three segments."""
    # A plane needs two dimensions.
    points = np.pad(vectors.astype(float), [(0, 0), (0, max(0, 2 - vectors.shape[1]))])
    members = segments != OUTLIER
    # The discriminants are scaled by the spread within segments, so there must be some.
    if len(np.unique(segments[members])) >= 3 and len(np.unique(points[members].round(4), axis=0)) > segments.max() + 1:
        discriminants = LinearDiscriminantAnalysis(n_components=2, solver="eigen", shrinkage=0.1)
        return discriminants.fit(points[members], segments[members]).transform(points)
    return PCA(2, svd_solver="full").fit_transform(points)
