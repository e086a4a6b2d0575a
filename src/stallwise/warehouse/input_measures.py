"""Measures of one staged input, and which changes in them are too sharp to be ordinary."""

import math
from dataclasses import dataclass

from stallwise.runtime.database import Relation, quoted

# A tenth of the rows and every row twice lie far outside these ratios, and a night's trade far inside.
FEWEST_ROWS, MOST_ROWS = 2 / 3, 1.75
# A column's share of values may not halve, nor its numbers halve or double.
LARGEST_FACTOR = 2.0
STANDARD_ERRORS = 3.0

ROWS, DISTINCT = "rows", "share of distinct rows"


@dataclass(frozen=True)
class Measure:
    value: float
    # The rows that it was taken on.
    row_count: int
    # For a geometric mean, the standard deviation of the logarithms.
    spread: float | None = None


@dataclass(frozen=True)
class Change:
    check: str
    earlier: float | None
    now: Measure
    is_sharp: bool

    def __str__(self) -> str:
        shape = "{:,.0f}" if self.check == ROWS else "{:.0%}" if self.now.spread is None else "{:,.2f}"
        return f"{self.check} went from {shape.format(self.earlier)} to {shape.format(self.now.value)}"


def measure(rows: Relation) -> dict[str, Measure]:
    """By the name of the check. The columns' types decide which there are."""
    kinds = {name: kind.id for name, kind in zip(rows.columns, rows.types, strict=True)}
    counts = {ROWS: "count(*)", DISTINCT: "count(distinct hash(*columns(*)))"}
    for name, kind in kinds.items():
        if kind == "boolean":
            counts[f"share where {name}"] = f"count(*) filter ({quoted(name)})"
        elif kind != "map":
            counts[f"share with {name}"] = f"count({quoted(name)})"
    found = dict(zip(counts, rows.aggregate(", ".join(counts.values())).fetchall()[0], strict=True))
    total, means = found.pop(ROWS), {}
    for name, kind in kinds.items():
        if kind == "map":
            entries = rows.select(f"unnest(map_entries({quoted(name)}), max_depth := 2)").filter("value is not null")
            found |= {f"share with {name}.{key}": n for key, n in entries.aggregate("key, count(*)").fetchall()}
        elif kind == "double":
            logs = rows.filter(f"{quoted(name)} != 0").select(f"ln(abs({quoted(name)})) as size")
            [(mean, count, spread)] = logs.aggregate("exp(avg(size)), count(*), stddev_pop(size)").fetchall()
            if count:
                means[f"geometric mean of {name}"] = Measure(mean, count, spread)
    shares = {check: Measure(count / total, total) for check, count in found.items() if count}
    return {ROWS: Measure(total, total)} | shares | means


def compare(earlier: dict[str, Measure], now: dict[str, Measure]) -> list[Change]:
    """What the earlier input lacked is never a sharp change. A share that is gone is now zero."""
    total = now[ROWS].row_count
    gone = {check: Measure(0, total) for check, was in earlier.items() if was.spread is None and total}
    return [
        Change(check, was.value, measured, _is_sharp(check, was, measured))
        if (was := earlier.get(check))
        else Change(check, None, measured, is_sharp=False)
        for check, measured in (gone | now).items()
    ]


def _is_sharp(check: str, earlier: Measure, now: Measure) -> bool:
    if earlier.spread is not None and now.spread is not None:
        error = earlier.spread * math.sqrt(1 / earlier.row_count + 1 / now.row_count)
        return abs(math.log(now.value / earlier.value)) > max(math.log(LARGEST_FACTOR), STANDARD_ERRORS * error)
    if not earlier.value:
        return False
    ratio = now.value / earlier.value
    if check == ROWS:
        return not ratio or (not FEWEST_ROWS <= ratio <= MOST_ROWS and _counts_differ(earlier.value, now.value))
    if not ratio and earlier.value == 1:
        return True
    # Both shares as counts of the smaller input, so that growth does not lend a small one its precision.
    rows = min(earlier.row_count, now.row_count)
    lowest = FEWEST_ROWS if check == DISTINCT else 1 / LARGEST_FACTOR
    return ratio < lowest and _counts_differ(earlier.value * rows, now.value * rows)


def _counts_differ(first: float, second: float) -> bool:
    """Whether two Poisson counts differ beyond chance."""
    return abs(first - second) > STANDARD_ERRORS * math.sqrt(first + second)
