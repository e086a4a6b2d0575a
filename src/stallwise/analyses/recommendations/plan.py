"""How the recommender changes with the numbers of listings and events."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from stallwise.runs.analysis import Plan

# EASE holds the square of its listings: 1 GB for the most.
MIN_LINEAR_LISTINGS, MAX_LINEAR_LISTINGS = 3000, 16_000
MIN_HEAD_USERS = 10
# With less than this share of the events held out, fitting again on all of them would gain nothing.
REFIT_SHARE = 0.01


@dataclass(frozen=True)
class RecommenderPlan(Plan):
    # By method, the size of the head: the listings with the most users, which its autoencoder holds.
    head_sizes: dict[str, int]
    refits_on_all_events: bool
    # The work grows with the square of a history's length, so a longer one is thinned to this.
    longest_history: int = 1000
    # The most users on whom a method is validated, and on whom it is tested.
    evaluated_users: int = 6000

    @classmethod
    def for_size(cls, interactions: sp.csr_matrix, held_out_share: float) -> Self:
        """EASE takes cubic time, which is held in proportion to the events. Rare listings gain little from it."""
        affordable = np.clip(47 * np.cbrt(interactions.nnz), MAX_LINEAR_LISTINGS // 2, MAX_LINEAR_LISTINGS)
        linear = int(np.clip(np.sum(interactions.getnnz(0) >= MIN_HEAD_USERS), MIN_LINEAR_LISTINGS, affordable))
        sizes = {"linear": linear, "autoencoder": 30_000, "blend": MAX_LINEAR_LISTINGS}
        return cls(sizes, refits_on_all_events=held_out_share > REFIT_SHARE)
