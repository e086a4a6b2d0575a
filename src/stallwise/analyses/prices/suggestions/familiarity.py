"""How many of a title's words a fit has seen on enough other listings to know what they do to a price."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from stallwise.analyses.listing_model.stack import NO_FOLD
from stallwise.numerics.arrays import Floats, Integers
from stallwise.numerics.lookup import index_of
from stallwise.text.characters import LETTERS
from stallwise.text.tokens import TokenStream

MIN_LISTINGS = 3


@dataclass(frozen=True)
class FamiliarWords:
    # One column, word.
    words: pa.Table
    # Words by folds: whether the listings outside the fold have the word often enough.
    is_familiar: np.ndarray

    def unfamiliar_shares(self, stream: TokenStream, folds: Integers) -> Floats:
        """Of each title's words that have a letter. 0 for a title with none."""
        has_letter = LETTERS.counts(stream.types)[stream.ids] > 0
        word = index_of(self.words).positions(stream.types)[stream.ids]
        title = np.repeat(np.arange(len(folds)), stream.lengths)
        is_unfamiliar = has_letter & ~self._padded[word, np.where(folds == NO_FOLD, -1, folds)[title]]
        unfamiliar, lettered = (np.bincount(title, each, len(folds)) for each in (is_unfamiliar, has_letter))
        return unfamiliar / np.maximum(lettered, 1)

    @cached_property
    def _padded(self) -> np.ndarray:
        """The last row stands for a word that is not in the table, and the last column for NO_FOLD."""
        return np.pad(np.column_stack([self.is_familiar, self.is_familiar.any(axis=1)]), [(0, 1), (0, 0)])


def learn_familiar_words(stream: TokenStream, folds: Integers) -> FamiliarWords:
    """`stream` holds the words of the titles."""
    is_seen = (folds[:, None] != np.arange(folds.max() + 1)).astype(np.float32)
    is_familiar = stream.counts().sign().T @ is_seen >= MIN_LISTINGS
    kept = np.flatnonzero(is_familiar.any(axis=1))
    return FamiliarWords(pa.table({"word": stream.types.take(kept)}), is_familiar[kept])
