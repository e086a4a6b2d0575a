"""A small sample of the rows behind a fit, from which a later build estimates how many have changed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from stallwise.runtime.database import Relation

# A share of a tenth then has a standard error of 0.005.
SAMPLED_ROWS = 4096
_LARGEST_HASH = 2**64 - 1


@dataclass(frozen=True)
class RowSample:
    """The hashes of all rows up to a limit. Two samples with one limit hold the same row or lack it together."""

    limit: int
    hashes: list[int]

    @classmethod
    def of(cls, rows: Relation, limit: int | None = None) -> "RowSample":
        if limit is None:
            limit = _LARGEST_HASH * SAMPLED_ROWS // max(len(rows), SAMPLED_ROWS)
        sampled = rows.select("hash(row(*columns(*))) as row_hash").filter(f"row_hash <= {limit}::ubigint")
        return cls(limit, sorted(row_hash for (row_hash,) in sampled.fetchall()))

    def changed_share(self, rows: Relation) -> float:
        """The rows that were added or those that were removed, whichever are more. An edited row is in both."""
        then, now = Counter(self.hashes), Counter(RowSample.of(rows, self.limit).hashes)
        return max((then - now).total(), (now - then).total()) / max(len(self.hashes), 1)


@dataclass(frozen=True)
class Snapshot:
    # Of the staged inputs, by name. The fit's own tables are renumbered and split anew whenever one row changes.
    samples: dict[str, RowSample]
    # Of the fit's own tables, which may hold few of the staged rows, as labelled comments do.
    row_counts: list[int]

    @classmethod
    def of(cls, staged: Mapping[str, Relation], inputs: list[Relation]) -> "Snapshot":
        return cls({name: RowSample.of(rows) for name, rows in staged.items()}, [len(rows) for rows in inputs])

    def changed_share(self, staged: Mapping[str, Relation], inputs: list[Relation]) -> float:
        """That of the table which has changed most."""
        if (staged.keys(), len(inputs)) != (self.samples.keys(), len(self.row_counts)):
            return 1.0
        growth = [abs(len(rows) - then) / max(then, 1) for rows, then in zip(inputs, self.row_counts, strict=True)]
        return max([*growth, *(self.samples[name].changed_share(rows) for name, rows in staged.items())])
