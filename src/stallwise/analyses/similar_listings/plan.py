"""How similar listings change with the number of different texts."""

from dataclasses import dataclass
from typing import Self

from stallwise.numerics.nearest import MAX_EXACT_ROWS
from stallwise.runs.analysis import Plan

MAX_FINE_TEXTS, MIN_CENTRED_TEXTS, MIN_SMOOTHED_TEXTS, MIN_KEPT_TEXTS = 60_000, 101, 501, 10_001


@dataclass(frozen=True)
class SimilarityPlan(Plan):
    # Of the latent semantic analysis.
    dimensions: int
    # Whether the sparse vectors hold character n-grams as well as words.
    compares_ngrams: bool
    # Among few texts the mean embedding is no common part, and the ten nearest are not all alike.
    centres_embeddings: bool
    smooths_embeddings: bool
    has_exact_search: bool
    # Whether the model holds the lists, so that a night makes only those that its changes touch.
    keeps_lists: bool

    @classmethod
    def for_size(cls, text_count: int) -> Self:
        return cls(
            dimensions=256 if text_count <= MAX_FINE_TEXTS else 128,
            compares_ngrams=text_count <= MAX_FINE_TEXTS,
            centres_embeddings=text_count >= MIN_CENTRED_TEXTS,
            smooths_embeddings=text_count >= MIN_SMOOTHED_TEXTS,
            has_exact_search=text_count <= MAX_EXACT_ROWS,
            keeps_lists=text_count >= MIN_KEPT_TEXTS,
        )
