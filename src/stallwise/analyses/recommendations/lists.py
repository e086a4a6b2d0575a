"""From a model to each user's list: its ranked candidates, then new listings like the user's own, then best sellers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stallwise.analyses.recommendations.candidates import Candidates, Features, find_candidates, follow
from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.features import candidate_features
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.profiles import Profiles
from stallwise.analyses.recommendations.ranking import Ranker
from stallwise.analyses.recommendations.reasons import name_sources
from stallwise.numerics.arrays import Floats, group_maxima, spans, values_at
from stallwise.numerics.top_k import LIST_LENGTH, group_top_k

BLOCK_USERS = 512
# The trees reorder this many of the logit's best, or more for a long list.
MIN_SHORTLIST = 30
# A longer list gets more candidates in proportion.
USUAL_LENGTH = 20


@dataclass(frozen=True)
class Recommender:
    catalog: Catalog
    method: str
    signals: list[str]
    ranker: Ranker
    today: float
    absence_range: Floats
    length: int = LIST_LENGTH
    # The last places of a list, which recent listings that nobody has yet may take.
    new_places: int = 0
    # Times the usual number of candidates from each source.
    depth_factor: float = 1.0

    @classmethod
    def of(cls, model: RecommenderModel, catalog: Catalog) -> Self:
        return cls(catalog, model.method, model.signals, model.ranker, model.today, model.absence_range)

    def profiles(self, histories: Histories, days: Floats) -> Profiles:
        """`days` are those on which each user's list is made."""
        last_days = np.append(0, histories.day)[histories.starts[1:]]
        return Profiles(histories, self.catalog, np.clip(np.nan_to_num(days - last_days), *self.absence_range))

    def candidates(self, profiles: Profiles, days: Floats) -> tuple[Candidates, Features]:
        """A user of whom nothing is known has none, and nothing is a candidate before it is listed."""
        found = find_candidates(profiles, self.signals, max(self.depth_factor, self.length / USUAL_LENGTH))
        is_kept = (profiles.taste.getnnz(1) + profiles.terms.getnnz(1) > 0)[found.user]
        if (listed_days := self.catalog.traits.listed_days) is not None:
            is_kept &= ~((listed_days[found.listing] > days[found.user]) & (days[found.user] < self.today))
        found = found[is_kept]
        return found, candidate_features(profiles, found, self.signals, days)

    def lists(self, profiles: Profiles, days: Floats) -> Entries:
        return self.completed(self.ranked(profiles, days), profiles)

    def ranked(self, profiles: Profiles, days: Floats, spare_places: int = 0) -> Entries:
        """Scored by the probability of being the user's choice among the shortlisted candidates."""
        if not self.signals:
            return Entries(*[np.zeros(0, int)] * 4)
        candidates, features = self.candidates(profiles, days)
        shortlist = max(MIN_SHORTLIST, 5 * self.length // 2)
        best, utilities = self.ranker.rank(features, candidates.user, shortlist)
        users = candidates.user[best]
        odds = np.exp(np.maximum(utilities - group_maxima(utilities, users, len(profiles))[users], -50), dtype=float)
        order = group_top_k(odds, users, shortlist)
        chosen, probabilities = candidates[best[order]], (odds / np.bincount(users, odds)[users])[order]
        entries = Entries(chosen.user, chosen.listing, probabilities, name_sources(chosen, profiles))
        return entries.top_distinct(self.catalog.products, self.length + spare_places)

    def completed(self, ranked: Entries, profiles: Profiles) -> Entries:
        return self._filled(self._with_new_listings(ranked, profiles) if self.signals else ranked, profiles)

    def _with_new_listings(self, entries: Entries, profiles: Profiles) -> Entries:
        """Nobody can have shown a liking for them yet, so they get places that the ranker need not give them."""
        if not self.new_places or "new" not in self.catalog.links:
            return entries
        new = Entries.from_top_k(Source.SIMILAR_LISTING, *follow(profiles, profiles.terms, "new", self.new_places))
        new = new[profiles.may_have(new.owner, new.listing)]
        kept = entries[entries.ranks() <= self.length - np.bincount(new.owner, minlength=len(profiles))[entries.owner]]
        rest = (replace(part, score=np.zeros(len(part.owner))) for part in (new, entries))
        return kept.followed_by(*rest).top_distinct(self.catalog.products, self.length)

    def _filled(self, entries: Entries, profiles: Profiles) -> Entries:
        """With best sellers, and beyond those with the newest listings."""
        catalog, likes = self.catalog, self.catalog.statistics["likes"]
        short = np.flatnonzero(np.bincount(entries.owner, minlength=len(profiles)) < self.length)
        if not len(short):
            return entries
        # However many listings a user has, enough others are among this many.
        counts = np.minimum(profiles.owned.getnnz(1)[short] + 2 * self.length, len(catalog.by_popularity))
        users, listings = np.repeat(short, counts), catalog.by_popularity[spans(np.zeros_like(counts), counts)]
        sources = np.where(likes[listings] > 0, Source.POPULARITY, Source.NEWEST)
        sources[values_at(profiles.repeatable, users, listings) > 0] = Source.BUY_AGAIN
        fill = Entries(users, listings, catalog.popularity(listings), sources)
        return entries.followed_by(fill[profiles.may_have(users, listings)]).top_distinct(catalog.products, self.length)
