"""The stored recommender: what was learned from everyone's histories, and the ranker that weighs it."""

from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa
import scipy.sparse as sp

from stallwise.analyses.recommendations.ranking import Ranker
from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Model


@dataclass(frozen=True)
class Sources:
    """What a method learns from histories. Every array has a row for each listing."""

    # By name, as statistics.py gives them.
    statistics: dict[str, Floats]
    mean_rating: float
    has_repeats: bool
    # How much having the listing of a row speaks for liking that of a column: by the `autoencoder`, by their `shared`
    # users, and with dates at the `next` visit.
    links: dict[str, sp.csr_matrix]
    # The graph's singular vectors, and the neural autoencoder's weights if it is used.
    embeddings: dict[str, Floats]

    def only(self, link_name: str) -> Self:
        """The statistics, and these links if there are any."""
        return replace(
            self, links={name: each for name, each in self.links.items() if name == link_name}, embeddings={}
        )


@dataclass(frozen=True)
class RecommenderModel(Model):
    version = 5

    method: str
    # One column, listing_id, in the order of the sources' rows.
    listings: pa.Table
    sources: Sources
    # The sources of candidates and the kinds of feature that are used. With none, the lists are the best sellers.
    signals: list[str]
    ranker: Ranker
    # The day number as of which lists are made, or NaN.
    today: float
    # The least and the most days between visits that the ranker has seen. It is given none beyond them.
    absence_range: Floats
    # That day's int_recommendable_listings, where the plan has rankings kept from night to night.
    fit_day_listings: pa.Table | None = None
