"""What users did, as flat arrays in order of user and day. A visit is a day on which a user did anything."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.numerics.arrays import Booleans, Floats, Integers, slices, spans
from stallwise.runtime.database import Relation, Session, stream

# With fewer of the rows dated, or most on the last day, as when that is the day of the export, the order of events is
# not known.
DATED_SHARE = 0.9
STREAMED_ROWS = 500_000


class Action(IntEnum):
    """In the order of the macro recommendation_actions."""

    BOUGHT = 0
    RATED = 1
    VIEWED = 2


@dataclass(frozen=True)
class Histories:
    """All but `starts` have an element for each row of int_interactions."""

    # User u has the rows from starts[u] to starts[u + 1].
    starts: Integers
    listing: Integers
    # All 0 where the order of events is not known.
    day: Integers
    action: Integers
    # 1 for a purchase or a good rating, less for a view, and 0 for anything that was returned or rated low.
    weight: Floats
    rating_share: Floats
    # Whether it is of the kind that is predicted: a purchase or a rating, or else any event.
    is_choice: Booleans

    @property
    def user_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def user(self) -> Integers:
        return np.repeat(np.arange(self.user_count, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def is_like(self) -> Booleans:
        return self.is_choice & (self.weight > 0)

    @cached_property
    def is_kept_purchase(self) -> Booleans:
        return (self.action == Action.BOUGHT) & (self.weight > 0)

    @cached_property
    def visit(self) -> Integers:
        """Numbered from 0 across all users."""
        is_first = np.ones(len(self.day), bool)
        is_first[1:] = (self.day[1:] != self.day[:-1]) | (self.user[1:] != self.user[:-1])
        return np.cumsum(is_first, dtype=np.int32) - 1

    @cached_property
    def last_row(self) -> Integers:
        """For each row, its user's last."""
        return self.starts[1:][self.user] - 1

    @cached_property
    def visits_ago(self) -> Integers:
        return self.visit[self.last_row] - self.visit

    def matrix(self, values: Any, listing_count: int) -> sp.csr_matrix:
        """Users by listings, with the sum of the values of each pair's rows."""
        parts = values.astype(np.float32), self.listing.copy(), self.starts.copy()
        matrix = sp.csr_matrix(parts, (self.user_count, listing_count))
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return matrix

    def where(self, is_kept: Booleans) -> Self:
        """The same users, with some of their rows."""
        return self._of_rows(is_kept, np.append(0, np.cumsum(is_kept))[self.starts])

    def of_users(self, users: Integers, ends: Integers | None = None) -> Self:
        """Each of these users in turn, up to the row in `ends` if that is given."""
        lengths = (self.starts[users + 1] if ends is None else ends) - self.starts[users]
        return self._of_rows(spans(self.starts[users], lengths), np.append(0, np.cumsum(lengths)))

    def _of_rows(self, rows: Integers | Booleans, starts: Integers) -> Self:
        return replace(self, starts=starts, **{name: getattr(self, name)[rows] for name in _ROW_FIELDS})

    def as_column(self) -> pa.Array:
        """A list for each user."""
        rows = pa.StructArray.from_arrays([getattr(self, name) for name in _ROW_FIELDS], _ROW_FIELDS)
        return pa.LargeListArray.from_arrays(self.starts, rows)

    @classmethod
    def from_column(cls, column: pa.ChunkedArray) -> Self:
        lists = column.combine_chunks()
        starts = lists.offsets.to_numpy()
        return cls(starts - starts[0], *(part.to_numpy(zero_copy_only=False) for part in lists.flatten().flatten()))


_ROW_FIELDS = [field.name for field in fields(Histories)][1:]


def read_histories(interactions: Relation, users: Relation) -> Histories:
    return _of_range(_in_order(interactions).to_arrow_table(), slice(0, len(users)))


def stream_histories(
    session: Session, interactions: Relation, user_count: int, batch_users: int
) -> Iterator[tuple[slice, Histories]]:
    """As `read_histories`, for a range of users at a time. DuckDB sorts the rows, on disk if it must."""
    ordered = _in_order(interactions)
    no_rows, tables = ordered.limit(0).to_arrow_table(), stream(session, ordered, STREAMED_ROWS)

    def batches(pending: pa.Table) -> Iterator[tuple[slice, Histories]]:
        for users in slices(user_count, batch_users):
            while not len(pending) or pending["user_number"][-1].as_py() < users.stop:
                if (more := next(tables, None)) is None:
                    break
                pending = pa.concat_tables([pending, more])
            end = int(np.searchsorted(pending["user_number"].to_numpy(), users.stop))
            yield users, _of_range(pending[:end], users)
            pending = pending[end:]

    return batches(no_rows)


def _in_order(interactions: Relation) -> Relation:
    """A row without a date, among dated ones, counts as of the first day."""
    is_dated = f"count(day_number) > {DATED_SHARE} * count(*) and quantile_disc(day_number, 0.5) < max(day_number)"
    [(first_day,)] = interactions.aggregate(f"case when {is_dated} then min(day_number) end").fetchall()
    day = "0" if first_day is None else f"coalesce(day_number, {first_day})"
    columns = f"user_number, listing_number, {day} as day, action_number, weight, rating_share, is_choice"
    return interactions.select(columns).order("user_number, day, listing_number, action_number")


def _of_range(rows: pa.Table, users: slice) -> Histories:
    user, *others = (column.to_numpy() for column in rows.columns)
    return Histories(np.searchsorted(user, np.arange(users.start, users.stop + 1)), *others)
