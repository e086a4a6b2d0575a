"""k-means on dense points. Importing scikit-learn's would take longer than clustering a few thousand."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, Integers
from stallwise.runtime.parallel import in_parallel, one_thread_each

MAX_ROUNDS = 100
# Lloyd's algorithm stops once a round removes less than this share of the inertia.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Clustering:
    centres: Floats
    clusters: Integers
    # The sum of squared distances from the points to their centres.
    inertia: float


def k_means(points: Floats, count: int, tries: int) -> Clustering:
    """The best of several starts."""
    with one_thread_each():
        found = in_parallel(lambda start: lloyd(points, seeds(points, count, SEED + start)), range(tries))
    return min(found, key=lambda clustering: clustering.inertia)


def seeds(points: Floats, count: int, seed: int = SEED) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007). The first k of them are a start for k clusters, too."""
    random, squares = np.random.default_rng(seed), np.einsum("ij,ij->i", points, points)
    chosen, nearest = [], np.full(len(points), np.inf, points.dtype)
    drawn = random.integers(len(points), size=1)
    for _ in range(count):
        distances = np.clip(squares[drawn, None] + squares - 2 * (points @ points[drawn].T).T, 0, nearest)
        best = np.argmin(distances.sum(axis=1))
        chosen.append(drawn[best])
        nearest = distances[best]
        totals = np.cumsum(nearest, dtype=float)
        drawn = np.searchsorted(totals, random.random(2 + int(np.log(count))) * totals[-1])
    return points[chosen]


def lloyd(points: Floats, centres: Floats) -> Clustering:
    """From these centres. One that loses all its points stays where it is."""
    total, inertia = float(np.square(points).sum(dtype=float)), np.inf
    ones, starts = np.ones(len(points), points.dtype), np.arange(len(points) + 1)
    for _ in range(MAX_ROUNDS):
        clusters = closest(points, centres)
        sizes = np.bincount(clusters, minlength=len(centres))[:, None]
        sums = sp.csc_matrix((ones, clusters, starts), (len(centres), len(points))) @ points
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres).astype(points.dtype)
        earlier, inertia = inertia, max(total - float(np.sum(sums * centres, dtype=float)), 0)
        if earlier - inertia <= TOLERANCE * inertia:
            break
    return Clustering(centres, clusters, inertia)


def closest(points: Floats, centres: Floats) -> Integers:
    """Each point's nearest centre."""
    nearness = points @ centres.T
    nearness -= np.square(centres).sum(axis=1) / 2
    return nearness.argmax(axis=1)
