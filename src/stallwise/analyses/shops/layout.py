"""A map of the shops, on which their segments lie apart."""

import numpy as np
import scipy.linalg

from stallwise.analyses.shops.segments import OUTLIER, distinct_count
from stallwise.numerics.arrays import Floats, Integers

# Of the covariance within segments, toward a multiple of the identity.
SHRINKAGE = 0.1


def map_positions(vectors: Floats, segments: Integers, most_shops: int) -> Floats:
    """Two linear discriminants of the segments, or principal components where there are not three segments."""
    # A plane needs two dimensions.
    points = np.pad(vectors, [(0, 0), (0, max(0, 2 - vectors.shape[1]))])
    members = np.flatnonzero(segments != OUTLIER)
    members = members[:: 1 + len(members) // most_shops]
    sample, (numbers, groups) = points[members].astype(float), np.unique(segments[members], return_inverse=True)
    # The discriminants are scaled by the spread within segments, so there must be some.
    if len(numbers) >= 3 and distinct_count(sample) > len(numbers) + 1:
        is_member = np.arange(len(numbers))[:, None] == groups
        means = is_member @ sample / is_member.sum(axis=1, keepdims=True)
        return points @ _leading_axes(_shrunk_covariance(sample), _shrunk_covariance(sample - means[groups]))
    return (points - points.mean(axis=0, dtype=float)) @ _leading_axes(_shrunk_covariance(points))


def _shrunk_covariance(points: Floats) -> Floats:
    covariance = np.cov(points, rowvar=False, bias=True)
    return (1 - SHRINKAGE) * covariance + SHRINKAGE * covariance.diagonal().mean() * np.eye(len(covariance))


def _leading_axes(total: Floats, within: Floats | None = None) -> Floats:
    """Each has its largest element positive, so that the map is not mirrored by chance."""
    axes = scipy.linalg.eigh(total, within)[1][:, :-3:-1]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
