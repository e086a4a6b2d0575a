"""What a section is made of. Tables and bars are plain HTML; the page's script fills the widgets."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal

from stallwise.report.packing import Source

# scripts/cells.js shows each. A listing, a shop and a user are read from the columns of their usual names.
Kind = Literal[
    "listing", "shop", "user", "shops", "text", "concealed", "yes_no", "position", "day",
    "money", "range", "count", "share", "chance", "change", "decimal", "share_trend",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Card:
    title: str
    note: str = ""
    # What a link names to reach it.
    id: str = ""
    is_wide: bool = False


@dataclass(frozen=True, kw_only=True)
class Table(Card):
    kind: ClassVar[str] = "table"
    # One that starts with > is for numbers.
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True, kw_only=True)
class Bars(Card):
    kind: ClassVar[str] = "bars"
    # Each a label, a value, and the value as text.
    rows: Sequence[tuple[str, float, str]]
    # The scale reaches at least this far, so that a small value has a short bar.
    reach: float = 0


@dataclass(frozen=True, kw_only=True)
class Widget(Card):
    kind: ClassVar[str] = "widget"
    # Its name in scripts/main.js.
    script: str
    options: dict[str, Any] = field(default_factory=dict)
    source: Source | None = None


@dataclass(frozen=True)
class Column:
    header: str
    kind: Kind
    # The columns of the rows that it shows, with spaces between. It sorts by the first.
    keys: str = ""


def paged_list(source: Source, columns: Sequence[Column], things: str, sort: str = "", **card: Any) -> Widget:
    """Can be sorted, filtered and downloaded. `sort` is a key, after a minus to descend; else rows stay in order."""
    options = {"rows": source.name, "columns": [asdict(column) for column in columns], "things": things, "sort": sort}
    card.setdefault("id", source.name)
    return Widget(script="list", options=options, source=source, is_wide=True, **card)


@dataclass(frozen=True)
class Action:
    """Something to act on, for the first screen."""

    count: int
    text: str
    # The list of its rows.
    work_list: Widget


Block = Table | Bars | Widget


@dataclass
class Content:
    findings: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    # For the last section, which is about the models.
    diagnostics: list[Block] = field(default_factory=list)
