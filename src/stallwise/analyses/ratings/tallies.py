"""Votes by star for each rated listing and shop."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.numerics.arrays import SEED, Floats, Integers
from stallwise.runs.analysis import Split
from stallwise.runtime.database import Relation

LEVELS = ("listing", "shop")


@dataclass(frozen=True)
class Tallies:
    stars: Floats
    levels: Integers
    ids: pa.ChunkedArray
    votes: Floats

    def only(self, *splits: Split) -> Self:
        return replace(self, votes=np.sum([self._votes_by_split[split] for split in splits], axis=0, dtype=float))

    @cached_property
    def _votes_by_split(self) -> dict[Split, Integers]:
        """A tally's votes have no ids to hash, so they are dealt out at random, 70 to 10 to 20."""
        dealt = np.random.default_rng(SEED).multinomial(self.votes.astype(np.int64), [0.7, 0.1, 0.2])
        return dict(zip(get_args(Split), np.moveaxis(dealt, -1, 0), strict=True))


def read_tallies(tallies: Relation, scale: Relation, count_column: str = "vote_count") -> Tallies:
    [(low, high, step)] = scale.select("rating_min, rating_max, rating_step").fetchall()
    stars = np.linspace(low, high, round((high - low) / step) + 1)
    table = tallies.order("level, rated_id").to_arrow_table()
    levels, ids = pc.index_in(table["level"], pa.array(LEVELS)).to_numpy(), table["rated_id"]
    starts = np.ones(len(table), bool)
    starts[1:] = (levels[1:] != levels[:-1]) | pc.not_equal(ids[1:], ids[:-1]).to_numpy()
    votes = np.zeros((starts.sum(), len(stars)))
    votes[np.cumsum(starts) - 1, table["step_number"].to_numpy()] = table[count_column].to_numpy()
    return Tallies(stars, levels[starts], ids.filter(starts), votes)
