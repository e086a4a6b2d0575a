"""Plotly figures. Plotly reads a markup of its own, for which `plain` escapes users' text."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any

from stallwise.report.blocks import Widget
from stallwise.report.wording import short

TEAL, ORANGE, INDIGO, GREY, INK = "#0f766e", "#c2570c", "#4f46e5", "#9ca3af", "#1f2937"
PALETTE = [TEAL, ORANGE, INDIGO, "#be185d", "#65a30d", "#0284c7", "#a16207", "#7c3aed", "#dc2626", "#475569"]
# As many decimals as a tick needs, so that no two read alike.
SHARES = {"tickformat": "~%"}

Trace = dict[str, Any]


def chart(
    traces: list[Trace], x: str = "", y: str = "", layout: dict[str, Any] | None = None, height: int = 320, **card: Any
) -> Widget:
    """The page writes the axes' titles, since Plotly cuts off one that is too long for a phone."""
    options = {"traces": traces, "layout": layout or {}, "x": x, "y": y, "height": height}
    return Widget(script="chart", options=options, **card)


def plain(texts: Iterable[str], most: int = 80) -> list[str]:
    return [html.escape(short(text, most), quote=False) for text in texts]


def line(name: str, x: Sequence[Any], y: Sequence[Any], color: str | None = None, **more: Any) -> Trace:
    style = {"color": color, "width": 2, "dash": more.pop("dash", "solid")}
    return {"type": "scatter", "mode": "lines", "name": plain([name])[0], "x": x, "y": y, "line": style} | more


def ranges(name: str, rows: Sequence[dict[str, Any]], places: Sequence[float], color: str) -> Trace:
    """Each row's `middle` as a dot, on a line from its `low` to its `high`."""
    above, below = ([abs(row[end] - row["middle"]) for row in rows] for end in ("high", "low"))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [row["middle"] for row in rows],
        "y": list(places),
        "error_x": {"array": above, "arrayminus": below, "width": 0, "thickness": 2, "color": color},
        "marker": {"color": color, "size": 7},
        "hovertext": plain(row["name"] for row in rows),
        "hovertemplate": "%{hovertext}: %{x:,.3~f}<extra></extra>",
    }


def named_axis(names: Sequence[str]) -> dict[str, Any]:
    """By position, since two long names may be alike once they are cut."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": plain(names, 28)}
    return ticks | {"range": [len(names) - 0.4, -0.6], "showgrid": False, "zeroline": False, "ticks": ""}


def log_axis(values: Sequence[float], suffix: str = "", most_ticks: int = 7) -> dict[str, Any]:
    """With the finest round ticks that leave room for their labels on a phone."""
    low, high = min(values), max(values)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high]
        if len(ticks) <= most_ticks:
            break
    ticks = ticks or [low]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:,.10g}{suffix}" for tick in ticks]}
