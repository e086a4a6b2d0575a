"""Judging a comment that names an identity by the rest of its words (counterfactual token fairness, Garg et al. 2019).

Words such as "gay" or "Muslim" come mostly in abuse among labelled comments, so every model learns to take them for it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Floats, Integers
from stallwise.text.tokens import MAX_CHARACTERS, tokenize

# In log odds. A comment this far below every threshold is left alone, and a second opinion moves one no further.
REACH = 3.0
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Identities:
    # One column, `term`, as in the seed identity_terms.
    terms: pa.Table

    def removed(self, texts: pa.ChunkedArray) -> tuple[Integers, pa.ChunkedArray]:
        """The rows of the texts that name an identity, and what remains of them without those words."""
        words = tokenize(texts).words
        rows = np.flatnonzero(words.totals(np.array([self._is_term(word) for word in words.types.to_pylist()], bool)))
        remainders = [_WORD.sub(self._unless_term, text[:MAX_CHARACTERS]) for text in texts.take(rows).to_pylist()]
        return rows, pa.chunked_array([remainders], pa.string())

    def fair_logits(
        self, texts: pa.ChunkedArray, logits: Floats, thresholds: Floats, hostility: Callable[[pa.ChunkedArray], Floats]
    ) -> Floats:
        """The log odds, moved so that a text which names an identity is flagged just if its remainder is hostile.

        `hostility` says how far each remainder is above the nearest threshold. All three are in log odds.
        """
        near = np.flatnonzero((logits - thresholds).max(axis=1) > -REACH)
        rows, remainders = self.removed(texts.take(near))
        if not len(rows):
            return logits
        rows, leads = near[rows], hostility(remainders)[:, None]
        margins = logits[rows] - thresholds
        is_nearest = margins == margins.max(axis=1, keepdims=True)
        # It moves only a little past the threshold, which keeps the comments' order nearly as the model gave it.
        margins = np.where(leads < 0, np.minimum(margins, leads / 4), margins)
        margins = np.where((leads >= 0) & is_nearest & (margins < 0), leads / 4 + 1e-3, margins)
        fair = logits.astype(float)
        fair[rows] = margins + thresholds
        return fair

    def _unless_term(self, word: re.Match[str]) -> str:
        return "" if self._is_term(word[0].lower()) else word[0]

    def _is_term(self, word: str) -> bool:
        whole, starts = self._whole_words_and_starts
        return word in whole or word.startswith(starts)

    @cached_property
    def _whole_words_and_starts(self) -> tuple[set[str], tuple[str, ...]]:
        terms = self.terms["term"].to_pylist()
        return {*terms, *(f"{term}s" for term in terms)}, tuple(term[:-1] for term in terms if term.endswith("*"))
