"""The graph of users and the listings that they like: its spectrum, and its division into neighborhoods."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from stallwise.numerics.arrays import SEED, Floats, Integers, scale_columns, squared_lengths, unit_rows
from stallwise.numerics.factored import Block, Factored, truncated_svd

# More make the filter sharper, and no better.
SVD_PASSES = 4
ACTIVITY_POWER = 0.5
CLUSTERING_RANK, CLUSTERING_ROUNDS = 64, 10


@dataclass(frozen=True)
class Neighborhood:
    """Listings by number: the `core_size` that are its own, and then those that their users most often have too."""

    listings: Integers
    core_size: int


@dataclass(frozen=True)
class Graph:
    # Listings by users. A user with a long history says less about each pair in it.
    by_listing: sp.csr_matrix
    # Each listing's sum of squares there.
    degrees: Floats

    @classmethod
    def of(cls, likes: sp.csr_matrix) -> Self:
        by_listing = scale_columns(likes.T.tocsr(), np.maximum(likes.getnnz(1), 1) ** (-ACTIVITY_POWER / 2))
        return cls(by_listing, squared_lengths(by_listing))

    def spectrum(self, rank: int) -> Floats:
        """The leading singular vectors of the degree-normalised graph: the low-pass filter of GF-CF (Shen 2021)."""
        normalised = unit_rows(
            scale_columns(self.by_listing, np.maximum(self.by_listing.getnnz(0), 1) ** (ACTIVITY_POWER / 2 - 0.5))
        )
        # Two blocks are multiplied side by side.
        halves = [Block(normalised[:, half::2]) for half in range(2)]
        return truncated_svd(Factored(halves), rank, SVD_PASSES)[0]

    def neighborhoods(self, spectrum: Floats, size: int) -> list[Neighborhood]:
        """Of this size, with each listing in the core of one. The cores are spectral clusters."""
        count = len(self.degrees)
        if count <= size:
            return [Neighborhood(np.arange(count), count)]
        cores = _bisected(np.arange(count), unit_rows(spectrum[:, :CLUSTERING_RANK]), int(0.7 * size))
        return [self._around(core, size) for core in cores]

    def _around(self, core: Integers, size: int) -> Neighborhood:
        users = np.asarray(self.by_listing[core].sum(axis=0)).ravel()
        closeness = self.by_listing @ users / np.sqrt(self.degrees + 1e-9)
        closeness[core] = -1
        return Neighborhood(np.append(core, np.argsort(-closeness, kind="stable")[: size - len(core)]), len(core))


def _bisected(listings: Integers, vectors: Floats, largest: int) -> list[Integers]:
    """Balanced bisecting k-means: each side gets between a third and two thirds, so no cluster is tiny."""
    if len(listings) <= largest:
        return [listings]
    own = vectors[listings] - vectors[listings].mean(axis=0)
    direction = np.random.default_rng(SEED).standard_normal(own.shape[1], np.float32)
    for _ in range(CLUSTERING_ROUNDS):
        direction = own.T @ np.sign(own @ direction)
    projections = own @ direction
    order = listings[np.argsort(projections, kind="stable")]
    cut = np.clip(np.sum(projections < 0), len(listings) // 3, 2 * len(listings) // 3)
    return [core for side in (order[:cut], order[cut:]) for core in _bisected(np.sort(side), vectors, largest)]
