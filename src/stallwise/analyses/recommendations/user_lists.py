"""The batch task that gives users their lists, with the reasons."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.recommendations.entries import Source
from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.lists import BLOCK_USERS, Recommender
from stallwise.analyses.recommendations.rankings import RANKING, Rankings
from stallwise.analyses.recommendations.reasons import strongest_causes
from stallwise.numerics.arrays import Floats, Integers, positions, slices
from stallwise.runtime.parallel import in_parallel, one_thread_each

# Completing a list is far less work than ranking.
COMPLETED_USERS = 4096


@dataclass(frozen=True)
class MakeLists:
    """It takes `user_number`, `history` (Histories.as_column), `history_key` and `ranking`, if one has been kept.

    A user with a key is ranked among the listings of the fit's day, and by the model's numbers.
    """

    today: Recommender
    # None if it is the same as today, or no user has a key.
    fit_day: Recommender | None
    # The model's number of each of today's listings, and the reverse. Either may be -1.
    stored: Integers
    numbers: Integers

    def __call__(self, users: pa.Table) -> pa.Table:
        has_key, is_kept = (pc.is_valid(users[name]).to_numpy() for name in ("history_key", "ranking"))
        blocks = [
            (rows[block], is_for_keeping)
            for rows, is_for_keeping in ((np.flatnonzero(has_key & ~is_kept), True), (np.flatnonzero(~has_key), False))
            for block in slices(len(rows), BLOCK_USERS)
        ]
        histories, kept = Histories.from_column(users["history"]), np.flatnonzero(is_kept)
        with one_thread_each():
            found = in_parallel(lambda block: self._rankings(histories.of_users(block[0]), block[1]), blocks)
            rankings = pa.chunked_array([*users["ranking"].take(kept).chunks, *found], RANKING)
            order = np.argsort(np.concatenate([kept, *(rows for rows, _ in blocks)]))
            ranked = users.drop_columns("ranking").append_column("ranking", rankings.take(order))
            tables = in_parallel(lambda rows: self._lists(ranked[rows]), slices(len(users), COMPLETED_USERS))
        return pa.concat_tables(tables)

    def _rankings(self, histories: Histories, is_for_keeping: bool) -> pa.Array:
        recommender, days = self.today, self._days(histories)
        if is_for_keeping and self.fit_day:
            recommender, histories = self.fit_day, replace(histories, listing=self.stored[histories.listing])
        profiles = recommender.profiles(histories, days)
        entries = recommender.ranked(profiles, days, spare_places=is_for_keeping * (1 + recommender.length // 4))
        causes = strongest_causes(entries, profiles)
        causes = np.where(causes < 0, -1, causes - histories.starts[entries.owner])
        return Rankings(entries, causes).as_column(histories.user_count)

    def _lists(self, users: pa.Table) -> pa.Table:
        rows, rankings = Histories.from_column(users["history"]), Rankings.from_column(users["ranking"])
        profiles, ranked = self.today.profiles(rows, self._days(rows)), rankings.entries
        has_key, listings = pc.is_valid(users["history_key"]).to_numpy()[ranked.owner], ranked.listing.copy()
        listings[has_key] = self.numbers[listings[has_key]]
        ranked = replace(ranked, listing=listings)
        is_allowed = (listings >= 0) & profiles.may_have(ranked.owner, listings.clip(0))
        ranked, causes = ranked[is_allowed], rankings.causes[is_allowed]
        entries = self.today.completed(ranked.top_distinct(profiles.catalog.products, self.today.length), profiles)

        at = positions(pa.array(entries.keys()), pa.array(ranked.keys()))
        causes = np.append(np.where(causes < 0, -1, causes + rows.starts[ranked.owner]), -1)[at]
        causes[at < 0] = strongest_causes(entries[at < 0], profiles)
        source_names = pa.array([self.today.method, *(source.name.lower() for source in list(Source)[1:])])
        ranks = entries.ranks()
        # A ranking is stored once, beside the first entry of its list.
        is_stored = (ranks == 1) & pc.is_valid(users["history_key"]).to_numpy()[entries.owner]
        owners = pa.array(entries.owner, mask=~is_stored)
        return pa.table(
            {
                "user_number": users["user_number"].take(entries.owner),
                "rank": ranks,
                "listing_number": entries.listing.astype(np.int32),
                "score": entries.score.astype(float),
                "source": source_names.take(entries.source),
                "because_number": pa.array(np.append(rows.listing, 0)[causes], mask=causes < 0),
                "because_action_number": pa.array(np.append(rows.action, 0)[causes], mask=causes < 0),
                "history_key": users["history_key"].take(owners),
                "ranking": users["ranking"].take(owners),
            }
        )

    def _days(self, histories: Histories) -> Floats:
        return np.full(histories.user_count, self.today.today)
