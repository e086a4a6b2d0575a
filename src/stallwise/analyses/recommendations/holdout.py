"""Hiding some likes, as the future hides them, so that a ranker can learn from them and be measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from stallwise.analyses.recommendations.histories import Histories
from stallwise.numerics.arrays import SEED, Floats, Integers, places_in_groups, spans

HIDDEN_SHARE = 0.2
# Hiding more teaches the ranker more, but about histories that are less like the real ones.
WANTED_HIDDEN, HIDDEN_PER_USER = 120_000, (4, 12)


@dataclass(frozen=True)
class Trials:
    """Occasions on which a list is made, each for another user."""

    # What each had done before.
    histories: Histories
    # On which the list is made. NaN without dates.
    days: Floats
    # Trials by listings: what the user went on to like.
    wanted: sp.csr_matrix

    def __len__(self) -> int:
        return len(self.days)

    def take(self, chosen: Integers) -> Self:
        return type(self)(self.histories.of_users(chosen), self.days[chosen], self.wanted[chosen])

    def split(self, count: int) -> tuple[Self, Self]:
        """This many, and the rest, each in random order."""
        order = np.random.default_rng(SEED).permutation(len(self))
        return self.take(order[:count]), self.take(order[count:])


def hold_out(histories: Histories, listing_count: int, most_trials: int) -> tuple[Histories, Trials]:
    """What a fit may see, and the trials."""
    return (_by_time if histories.day.any() else _at_random)(histories, listing_count, most_trials)


def _by_time(histories: Histories, listing_count: int, most_trials: int) -> tuple[Histories, Trials]:
    """The latest days are hidden from the fit. Among them, each user's last likes are predicted from all before."""
    starts = np.flatnonzero(np.diff(histories.visit, prepend=-1))
    users, days = histories.user[starts], histories.day[starts]
    is_return = (starts > histories.starts[users]) & np.logical_or.reduceat(histories.is_like, starts)
    visits = np.flatnonzero(is_return)
    visits = visits[np.diff(users[visits], append=-1) != 0]
    last_seen_day = np.quantile(histories.day, 1 - HIDDEN_SHARE, method="lower")
    if len(visits) > most_trials:
        last_seen_day = max(last_seen_day, np.sort(days[visits])[-most_trials] - 1)
    visits = np.sort(np.random.default_rng(SEED).permutation(visits[days[visits] > last_seen_day])[:most_trials])

    lengths = np.diff(starts, append=len(histories.day))[visits]
    rows, trial = spans(starts[visits], lengths), np.repeat(np.arange(len(visits)), lengths)
    wanted = _likes(histories, rows, trial, (len(visits), listing_count))
    earlier = histories.of_users(users[visits], starts[visits])
    return histories.where(histories.day <= last_seen_day), Trials(earlier, days[visits].astype(float), wanted)


def _at_random(histories: Histories, listing_count: int, most_trials: int) -> tuple[Histories, Trials]:
    """Some of the choices of some users are hidden, and never all."""
    random = np.random.default_rng(SEED)
    counts = np.bincount(histories.user[histories.is_choice], minlength=histories.user_count)
    users = np.sort(random.permutation(np.flatnonzero(counts >= 2))[:most_trials])
    rows = spans(histories.starts[users], np.diff(histories.starts)[users])
    rows = rows[histories.is_choice[rows]]
    trial = np.repeat(np.arange(len(users)), counts[users])
    shuffled = rows[np.argsort(trial + random.random(len(rows)))]
    most_hidden = np.clip(WANTED_HIDDEN // max(len(users), 1), *HIDDEN_PER_USER)
    is_hidden = places_in_groups(trial) < np.clip(np.round(HIDDEN_SHARE * counts[users]), 1, most_hidden)[trial]

    is_seen = np.ones(len(histories.day), bool)
    is_seen[shuffled[is_hidden]] = False
    seen = histories.where(is_seen)
    wanted = _likes(histories, shuffled[is_hidden], trial[is_hidden], (len(users), listing_count))
    return seen, Trials(seen.of_users(users), np.full(len(users), np.nan), wanted)


def _likes(histories: Histories, rows: Integers, trial: Integers, shape: tuple[int, int]) -> sp.csr_matrix:
    is_like = histories.is_like[rows]
    places = trial[is_like], histories.listing[rows[is_like]]
    return sp.csr_matrix((np.ones(is_like.sum(), np.float32), places), shape).sign()
