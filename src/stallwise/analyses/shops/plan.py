"""How the comparison of shops changes with their number."""

from dataclasses import dataclass
from typing import Self

from stallwise.runs.analysis import Plan

MIN_SMOOTHED_SHOPS, MAX_EXACT_MINKOWSKI_SHOPS = 101, 5000
# Lower than for listings, since the two searches would be most of the work.
MAX_EXACT_SHOPS = 10_000


@dataclass(frozen=True)
class ShopsPlan(Plan):
    # Among few shops the ten nearest are not all alike, so no vector is averaged with theirs.
    smooths_vectors: bool
    has_exact_search: bool
    # Minkowski's distance orders this many of a shop's nearest by cosine.
    minkowski_candidates: int
    # Methods are compared on at most this many of the largest shops, and this many buyers.
    trial_shops: int = 2000
    trial_buyers: int = 100_000
    # The most shops on which the PPMI's principal components are found, the number of segments is chosen, and the
    # segments and their map are fitted.
    component_shops: int = 10_000
    segment_count_shops: int = 2000
    segment_shops: int = 10_000

    @classmethod
    def for_size(cls, shop_count: int) -> Self:
        return cls(
            smooths_vectors=shop_count >= MIN_SMOOTHED_SHOPS,
            has_exact_search=shop_count <= MAX_EXACT_SHOPS,
            minkowski_candidates=shop_count if shop_count <= MAX_EXACT_MINKOWSKI_SHOPS else 200,
        )
