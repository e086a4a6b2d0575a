"""Each shop's nearest others, and the few links that join groups of shops which have no neighbor in common."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from stallwise.numerics.arrays import Floats, Integers, unit_rows
from stallwise.numerics.nearest import Search
from stallwise.numerics.top_k import LIST_LENGTH, row_blocks, top_k

# A bridge has no rank.
LINKS = pa.schema(
    {"shop_id": pa.string(), "rank": pa.int32(), "neighbor_shop_id": pa.string(), "similarity": pa.float64()}
)


def shop_neighbors(
    vectors: Floats, search: Search, power: float | None, candidate_count: int
) -> tuple[Integers, Floats]:
    """By cosine, or by Minkowski's distance d of this power among the nearest by cosine, with 1 / (1 + d)."""
    if power is None:
        neighbors, similarities = search.nearest(vectors)
        return neighbors, np.clip(similarities, -1, 1)
    candidates = search.nearest(vectors, candidate_count)[0]
    distances = np.vstack(
        [
            np.linalg.norm((vectors[candidates[rows]] - vectors[rows, None]).astype(float), power, axis=2)
            for rows in row_blocks(len(vectors), candidates.shape[1] * vectors.shape[1])
        ]
    )
    places, similarities = top_k(1 / (1 + distances), LIST_LENGTH)
    return np.take_along_axis(candidates, places, axis=1), similarities


def link_table(ids: pa.ChunkedArray, vectors: Floats, neighbors: Integers, similarities: Floats) -> pa.Table:
    shop, place = np.indices(neighbors.shape).reshape(2, -1)
    ranked = [ids.take(shop), place + 1, ids.take(neighbors.ravel()), similarities.ravel()]
    start, end = _bridges(vectors, neighbors).T
    bridges = [ids.take(start), pa.nulls(len(start)), ids.take(end), (vectors[start] * vectors[end]).sum(axis=1)]
    return pa.concat_tables(pa.table(columns, LINKS.names).cast(LINKS) for columns in (ranked, bridges))


def _bridges(vectors: Floats, neighbors: Integers) -> Integers:
    """Pairs of shops. As in Boruvka's algorithm, each component joins its nearest, by centre, until there is one."""
    count = len(vectors)
    pairs = np.column_stack([np.repeat(np.arange(count), neighbors.shape[1]), neighbors.ravel()])
    while True:
        group_count, group = connected_components(sp.coo_matrix((np.ones(len(pairs), bool), pairs.T), (count, count)))
        if group_count == 1:
            return np.unique(np.sort(pairs[neighbors.size :], axis=1), axis=0)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        centres = unit_rows(np.array([vectors[shops].sum(axis=0) for shops in members]))
        added = []
        for shops, other in zip(members, Search().nearest(centres, 1)[0][:, 0], strict=True):
            start = shops[np.argmax(vectors[shops] @ centres[other])]
            added.append([start, members[other][np.argmax(vectors[members[other]] @ vectors[start])]])
        pairs = np.vstack([pairs, added])
