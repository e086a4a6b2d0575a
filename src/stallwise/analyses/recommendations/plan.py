"""How the recommender changes with the numbers of listings and events."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stallwise.numerics.arrays import Integers
from stallwise.runs.analysis import Plan

# The pairs within histories that may be counted for each event, and in any case.
PAIRS_PER_EVENT, MIN_PAIRS = 300, 3e8
FRUGAL_USERS, FRUGAL_EVENTS = 75_000, 3_000_000
KEPT_RANKINGS_USERS = 20_000
# The memory that a fit takes for each event, for each listing, and in any case.
EVENT_BYTES, LISTING_BYTES, FIXED_BYTES = 160, 6000, 6e8


@dataclass(frozen=True)
class RecommenderPlan(Plan):
    # The listings for which the linear autoencoder is solved at once.
    neighborhood_size: int
    # Kept for each listing.
    link_count: int
    spectrum_rank: int
    # A longer one is thinned to this.
    longest_history: int
    # Whether there are so many users that whatever slows their lists must show a gain.
    is_frugal: bool
    most_trials: int
    # Whether there are so many users that an unchanged history keeps its ranking from night to night.
    keeps_rankings: bool
    # The listings with the most users, which the neural autoencoder holds.
    neural_listings: int = 30_000

    @classmethod
    def for_size(cls, history_lengths: Integers, listing_count: int) -> Self:
        """Each step's work is held in proportion to the events, or to a fixed budget where they are many."""
        events, listings = max(history_lengths.sum(), 1), max(listing_count, 1)
        size = np.clip(450 * np.sqrt(events / listings), 1500, 4000)
        longest = 1000
        while longest < history_lengths.max(initial=0) and np.sum(
            np.minimum(history_lengths, 2.0 * longest) ** 2
        ) < max(PAIRS_PER_EVENT * events, MIN_PAIRS):
            longest *= 2
        is_frugal = bool(len(history_lengths) > FRUGAL_USERS or events > FRUGAL_EVENTS)
        return cls(
            neighborhood_size=int(listings if listings < 7000 else size),
            link_count=int(np.clip(min(4e8 / events, 1.2e7 / listings), 120 if listings < 300_000 else 40, 500)),
            spectrum_rank=int(max(np.clip(min(4e8 / events, 2e7 / listings), 48, 512).clip(max=listings / 40), 8)),
            longest_history=longest,
            is_frugal=is_frugal,
            most_trials=10_000 if is_frugal else 30_000,
            keeps_rankings=len(history_lengths) > KEPT_RANKINGS_USERS,
        )
