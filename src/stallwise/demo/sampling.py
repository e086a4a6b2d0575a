"""Long-tailed draws, and the words to draw from."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from stallwise.numerics.arrays import Floats, Integers

START = np.datetime64("2025-01-01T00:00:00")
DAY = 86_400
END = 540 * DAY


@cache
def words() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("words.yml").read_text(encoding="utf-8"))


def zipf(random: np.random.Generator, choices: int, count: int) -> Integers:
    weights = 1 / np.arange(1, choices + 1)
    return random.choice(choices, count, p=weights / weights.sum())


def draw_within(random: np.random.Generator, groups: Integers, weights: Floats, wanted: Integers) -> Integers:
    """For each wanted group, one of its members, by weight. For a group with no members, any one."""
    order = np.argsort(groups, kind="stable")
    cumulative = np.append(0, np.cumsum(weights[order]))
    edges = cumulative[np.searchsorted(groups[order], np.arange(max(groups.max(), wanted.max(initial=0)) + 2))]
    is_empty = edges[:-1] == edges[1:]
    low, high = np.where(is_empty, 0, edges[:-1]), np.where(is_empty, cumulative[-1], edges[1:])
    drawn = np.searchsorted(cumulative, random.uniform(low[wanted], high[wanted]), side="right") - 1
    return order[np.minimum(drawn, len(order) - 1)]


def ids(prefix: str, numbers: Integers) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pc.utf8_lpad(pa.array(numbers + 1).cast(pa.string()), 6, "0"), "")


def timestamps(seconds: Integers, is_missing: np.ndarray | None = None) -> pa.Array:
    return pa.array(START + seconds, mask=is_missing)
