"""Measuring lists against what the trials' users went on to like."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from stallwise.analyses.recommendations.entries import Source
from stallwise.analyses.recommendations.holdout import Trials
from stallwise.analyses.recommendations.lists import BLOCK_USERS, Recommender
from stallwise.analyses.recommendations.logit import Choices
from stallwise.analyses.recommendations.profiles import Profiles
from stallwise.numerics.arrays import Floats, row_of_entry, slices, values_at
from stallwise.numerics.top_k import LIST_LENGTH, ndcg
from stallwise.runs.analysis import Metrics
from stallwise.runtime.parallel import in_parallel, one_thread_each

Result = TypeVar("Result")


def _by_block(
    work: Callable[[Profiles, Trials, int], Result], recommender: Recommender, trials: Trials
) -> list[Result]:
    """`work` also gets the number of the block's first trial."""

    def run(rows: slice) -> Result:
        block = trials.take(np.arange(rows.start, rows.stop))
        return work(recommender.profiles(block.histories, block.days), block, rows.start)

    with one_thread_each():
        return in_parallel(run, slices(len(trials), BLOCK_USERS))


def possible(recommender: Recommender, trials: Trials) -> Trials:
    """Without the likes that no list may hold, and the trials that are then left with none or have no history."""
    profiles, wanted = recommender.profiles(trials.histories, trials.days), trials.wanted.copy()
    wanted.data *= profiles.may_have(row_of_entry(wanted), wanted.indices)
    wanted.eliminate_zeros()
    kept = np.flatnonzero((wanted.getnnz(1) > 0) & (profiles.taste.getnnz(1) > 0))
    return replace(trials, wanted=wanted).take(kept)


def collect_choices(recommender: Recommender, trials: Trials) -> Choices:
    def of_block(profiles: Profiles, block: Trials, first: int) -> Choices:
        candidates, features = recommender.candidates(profiles, block.days)
        is_hit = values_at(block.wanted, candidates.user, candidates.listing) > 0
        return Choices(candidates.user, features, is_hit)[np.ones(len(is_hit), bool)]

    return Choices.joined(_by_block(of_block, recommender, trials))


def measure(recommender: Recommender, trials: Trials) -> tuple[Metrics, Floats]:
    """The metrics, and each trial's NDCG."""
    shape, catalog = (len(trials), LIST_LENGTH), recommender.catalog
    listings, is_repeat, new_counts = np.full(shape, -1), np.zeros(shape, bool), np.zeros(len(trials), int)

    def fill(profiles: Profiles, block: Trials, first: int) -> None:
        entries = recommender.lists(profiles, block.days)
        places = first + entries.owner, entries.ranks() - 1
        listings[places], is_repeat[places] = entries.listing, entries.source == Source.BUY_AGAIN
        new_counts[first : first + len(block)] = (block.wanted > profiles.repeatable).getnnz(1)

    _by_block(fill, recommender, trials)
    is_filled, is_hit = listings >= 0, np.zeros(shape, bool)
    is_hit[is_filled] = values_at(trials.wanted, np.nonzero(is_filled)[0], listings[is_filled]) > 0
    wanted_counts, popularity = trials.wanted.getnnz(1), catalog.statistics["likes"] + 1.0
    by_trial = ndcg(is_hit, wanted_counts)
    metrics = {
        "ndcg_10": by_trial.mean(),
        "recall_10": np.mean(is_hit.sum(axis=1) / np.minimum(wanted_counts, LIST_LENGTH)),
        "new_ndcg_10": ndcg(is_hit & ~is_repeat, new_counts)[new_counts > 0].sum() / max(np.sum(new_counts > 0), 1),
        "repeat_share": is_repeat.sum() / is_filled.sum(),
        "catalog_coverage": len(np.unique(listings[is_filled])) / catalog.is_offered.sum(),
        "popularity_bias": popularity[listings[is_filled]].mean() / popularity[trials.wanted.indices].mean(),
    }
    return {name: float(value) for name, value in metrics.items()}, by_trial
