"""Nearest-neighbor regression on the texts' TF-IDF cosines, which gives the trees two columns for each way to compare.

A ridge regression adds up words, and cannot tell that a listing is much like a few others as a whole.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.listing_model.features import Features
from stallwise.numerics.arrays import Floats, Integers, scale_columns, slices
from stallwise.numerics.top_k import top_k
from stallwise.runtime.parallel import in_parallel

NEIGHBOR_COUNT, BLOCK_ROWS = 10, 250
# A neighbor's weight is its cosine to this power.
SHARPNESS = 4
# Terms that more of the listings have would take most of the time, and tell little.
MAX_TERM_SHARE = 0.1


@dataclass(frozen=True)
class Neighbors:
    # For the title and the description: terms by known listings.
    postings: list[sp.csr_matrix]
    targets: Floats
    folds: Integers

    def columns(self, features: Features, folds: Integers) -> Floats:
        """By the title and by both texts: the neighbors' mean target and the best cosine. None is of the same fold."""

        def of_block(rows: slice) -> Floats:
            is_other = folds[rows, None] != self.folds
            by_title, by_description = (
                (text.words.left[rows] @ postings).toarray() * is_other
                for text, postings in zip(features.texts, self.postings, strict=True)
            )
            return np.column_stack([*self._regressed(by_title), *self._regressed(by_title + by_description)])

        return np.vstack(in_parallel(of_block, slices(len(features), BLOCK_ROWS)), dtype=np.float32)

    def _regressed(self, cosines: Floats) -> tuple[Floats, Floats]:
        nearest, found = top_k(cosines, NEIGHBOR_COUNT)
        best = found.max(axis=1)
        weights = (found / (best[:, None] + 1e-9)) ** SHARPNESS
        return np.sum(weights * self.targets[nearest], axis=1) / (weights.sum(axis=1) + 1e-9), best


def fit_neighbors(features: Features, targets: Floats, folds: Integers) -> Neighbors:
    postings = []
    for text in features.texts:
        is_kept = text.words.left.getnnz(axis=0) <= MAX_TERM_SHARE * len(features)
        postings.append(scale_columns(text.words.left, is_kept.astype(np.float32)).T.tocsr())
        postings[-1].eliminate_zeros()
    return Neighbors(postings, targets, folds)
