"""What a section is made of. The template escapes all text; Plotly reads its own markup, so `plain` escapes for it."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

TEAL, ORANGE, GREY, INK = "#0f766e", "#c2570c", "#9ca3af", "#1f2937"
PALETTE = [TEAL, ORANGE, "#4f46e5", "#be185d", "#65a30d", "#0284c7", "#a16207", "#7c3aed", "#dc2626", "#475569"]
MAX_TEXT = 600


@dataclass(frozen=True)
class Chart:
    title: str
    traces: list[dict[str, Any]]
    x: str = ""
    y: str = ""
    note: str = ""
    layout: dict[str, Any] = field(default_factory=dict)
    height: int = 320
    is_wide: bool = False
    # Each picker's options, as (value, text). A trace with `meta: [picker, value]` shows while that is picked.
    pickers: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    kind: str = "chart"

    def figure(self) -> dict[str, Any]:
        layout = dict(self.layout)
        # The template writes the x axis's title, since Plotly cuts off one that is too long for a phone.
        layout["xaxis"] = {"automargin": True} | layout.get("xaxis", {})
        layout["yaxis"] = {"title": {"text": self.y, "standoff": 8}, "automargin": True} | layout.get("yaxis", {})
        return {"data": self.traces, "layout": layout}


@dataclass(frozen=True)
class Table:
    title: str
    # A header that starts with > is for numbers, and one that starts with ? for text that is hidden until clicked.
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    is_wide: bool = False
    kind: str = "table"


@dataclass(frozen=True)
class Passages:
    """Titled texts, each as (sentence, why it is struck out or None)."""

    entries: list[tuple[str, str, list[tuple[str, str | None]]]]
    kind: str = "passages"


@dataclass(frozen=True)
class Picker:
    title: str
    label: str
    options: list[tuple[str, list[Table | Passages]]]
    note: str = ""
    is_wide: bool = True
    kind: str = "picker"


@dataclass(frozen=True)
class Sliders:
    """`answers` has an entry for each combination of the sliders' values, the last slider changing fastest."""

    title: str
    values: dict[str, list[str]]
    answers: list[tuple[str, str]]
    note: str = ""
    is_wide: bool = False
    kind: str = "sliders"


Block = Chart | Table | Picker | Sliders
Content = tuple[str, list[Block]]


def short(text: object, most: int = 60) -> str:
    written = "" if text is None else str(text)
    return written if len(written) <= most else written[: most - 1] + "…"


def plain(texts: Iterable[object], most: int = 60) -> list[str]:
    return [html.escape(short(text, most), quote=False) for text in texts]


def amount(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"


def line(name: str, x: Sequence[Any], y: Sequence[Any], color: str | None = None, **more: Any) -> dict[str, Any]:
    style = {"color": color, "width": 2, "dash": more.pop("dash", "solid")}
    return {"type": "scatter", "mode": "lines", "name": plain([name], 40)[0], "x": x, "y": y, "line": style} | more


def bars(
    title: str, names: Sequence[object], values: Sequence[float], axis: str, form: str = "", note: str = ""
) -> Chart:
    """Horizontal, the first on top. Those below zero have another colour."""
    colors = [TEAL if value >= 0 else ORANGE for value in values]
    trace = {"type": "bar", "orientation": "h", "x": values, "y": list(range(len(names))), "marker": {"color": colors}}
    trace |= {"hovertext": plain(names, 200), "hovertemplate": f"%{{hovertext}}: %{{x:{form or '.3f'}}}<extra></extra>"}
    layout = {"yaxis": named_axis(names), "xaxis": {"tickformat": form}}
    return Chart(title, [trace], axis, note=note, layout=layout, height=rows_height(len(names)))


def ranges(name: str, rows: Sequence[dict[str, Any]], places: Sequence[float], color: str) -> dict[str, Any]:
    """Each row's `middle` as a dot, on a line from its `low` to its `high`."""
    above, below = ([abs(row[end] - row["middle"]) for row in rows] for end in ("high", "low"))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [row["middle"] for row in rows],
        "y": places,
        "error_x": {"array": above, "arrayminus": below, "width": 0, "thickness": 2, "color": color},
        "marker": {"color": color, "size": 7},
        "hovertext": plain((row["name"] for row in rows), 200),
        "hovertemplate": "%{hovertext}: %{x:.3~f}<extra></extra>",
    }


def named_axis(names: Sequence[object]) -> dict[str, Any]:
    """By position, since two long names may be alike once they are cut."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": plain(names, 26)}
    return ticks | {"range": [len(names) - 0.4, -0.6], "showgrid": False, "zeroline": False}


def rows_height(count: int) -> int:
    return max(50 + 22 * count, 100)


def sampled(shown: int, total: int, things: str) -> str:
    return f"A sample of {shown:,} of the {total:,} {things}." if shown < total else ""
