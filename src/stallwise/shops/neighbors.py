"""Each shop's nearest others, and the few links that join groups of shops which have no neighbor in common."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from stallwise.arrays import Floats, Integers, unit_rows
from stallwise.nearest import nearest
from stallwise.top_k import LIST_LENGTH, row_blocks, top_k

# With more shops, Minkowski's distance orders only each one's nearest by cosine.
MAX_MINKOWSKI_SHOPS, MINKOWSKI_CANDIDATES = 5000, 200


def shop_neighbors(vectors: Floats, power: float | None) -> tuple[Integers, Floats]:
    """By cosine, or by Minkowski's distance d of this power, with 1 / (1 + d) as the similarity."""
    if power is None:
        neighbors, similarities = nearest(vectors)
        return neighbors, np.clip(similarities, -1, 1)
    candidates = nearest(vectors, len(vectors) if len(vectors) <= MAX_MINKOWSKI_SHOPS else MINKOWSKI_CANDIDATES)[0]
    distances = np.vstack(
        [
            np.linalg.norm((vectors[candidates[rows]] - vectors[rows, None]).astype(float), power, axis=2)
            for rows in row_blocks(len(vectors), candidates.shape[1] * vectors.shape[1])
        ]
    )
    places, similarities = top_k(1 / (1 + distances), LIST_LENGTH)
    return np.take_along_axis(candidates, places, axis=1), similarities


def bridges(vectors: Floats, neighbors: Integers) -> Integers:
    """Pairs of shops. Each group is joined to the one with the nearest centre, until there is one group."""
    count = len(vectors)
    pairs = np.column_stack([np.repeat(np.arange(count), neighbors.shape[1]), neighbors.ravel()])
    while True:
        group_count, group = connected_components(sp.coo_matrix((np.ones(len(pairs), bool), pairs.T), (count, count)))
        if group_count == 1:
            return np.unique(np.sort(pairs[neighbors.size :], axis=1), axis=0)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        centres = unit_rows(np.array([vectors[shops].sum(axis=0) for shops in members]))
        added = []
        for shops, other in zip(members, nearest(centres, 1)[0][:, 0], strict=True):
            start = shops[np.argmax(vectors[shops] @ centres[other])]
            added.append([start, members[other][np.argmax(vectors[members[other]] @ vectors[start])]])
        pairs = np.vstack([pairs, added])
