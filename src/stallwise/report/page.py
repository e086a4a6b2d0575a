"""The sections, the rows and the scripts, put into the template."""

import base64
import hashlib
import math
from dataclasses import asdict, replace
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import jinja2

from stallwise.report.blocks import Widget
from stallwise.report.charts import PALETTE
from stallwise.report.marts import Audience, Marts
from stallwise.report.overview import contents_note, overview
from stallwise.report.packing import compressed, compressed_json
from stallwise.report.records.embedding import create_macros, embedded_rows
from stallwise.report.sections.contents import Section, filled_sections
from stallwise.runtime.errors import UserError

ASSETS = resources.files("stallwise.report") / "assets"
# In the order in which they are joined, in one block that keeps their names to themselves.
SCRIPTS = (
    "dom", "data", "formats", "address", "cells", "csv", "lists", "search", "picker", "charts", "what_if",
    "posterior", "comparison", "map", "panels", "listing_panel", "shop_panel", "user_panel", "main",
)  # fmt: skip
STYLES = ("page", "tables", "controls", "panels")
# Bytes kept free for the note on what the file holds, and for the rows' counts.
RESERVE = 5000


def write_report(published: Path, output: Path, audience: Audience, max_bytes: float, title: str | None) -> str:
    """Returns a note on what the file holds."""
    if not published.is_file():
        raise UserError(f"there is no {published}. A `dbt build` that passes writes it")
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{output} must end in .html")
    try:
        with TemporaryDirectory() as scratch, duckdb.connect(config={"temp_directory": scratch}) as session:
            page, note = _page(Marts(session, published, audience), max_bytes, title)
    except (duckdb.IOException, duckdb.CatalogException, duckdb.BinderException) as error:
        raise UserError(
            f"{published} cannot be read as what this release publishes. Run `dbt build` again. The cause: {error}"
        ) from error
    output.write_bytes(page)
    return note


def _page(marts: Marts, max_bytes: float, title: str | None) -> tuple[bytes, str]:
    create_macros(marts)
    sections = _with_ids(filled_sections(marts))
    actions = [action for section in sections for action in section.content.actions if action.count]
    widgets = [block for section in sections for block in section.content.blocks if isinstance(block, Widget)]
    script = "\n".join(['"use strict"; {', *(_asset(f"scripts/{name}.js") for name in SCRIPTS), "}"])
    plotly = (resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    parts = {
        "overview": overview(marts, actions, title),
        "sections": sections,
        "style": "".join(_asset(f"styles/{name}.css") for name in STYLES),
        "script": script,
        "plotly": compressed(plotly),
        # No other script may run.
        "script_hashes": [
            base64.b64encode(hashlib.sha256(code).digest()).decode() for code in (script.encode(), plotly)
        ],
        "settings": compressed_json(_settings(marts) | {"widgets": {each.id: each.options for each in widgets}}),
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stallwise.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    template = templates.get_template("page.html")
    least = len(template.render(parts, rows={}, contents="").encode()) + RESERVE
    if not least <= max_bytes:
        raise UserError(f"--max-mb is too small: the report takes {math.ceil(least / 1e5) / 10} MB without any rows")
    packs = embedded_rows(marts, [each.source for each in widgets if each.source], actions, max_bytes - least)
    note, rows = contents_note(packs, marts.audience), {name: packed.embedded() for name, packed in packs.items()}
    return template.render(parts, rows=rows, contents=note).encode(), note


def _with_ids(sections: list[Section]) -> list[Section]:
    for section in sections:
        blocks = section.content.blocks
        blocks[:] = [replace(block, id=block.id or f"{section.id}_{at}") for at, block in enumerate(blocks)]
    return sections


def _settings(marts: Marts) -> dict[str, Any]:
    """What the scripts need besides rows."""
    return {
        "money": asdict(marts.money),
        "palette": PALETTE,
        "intervalName": marts.interval_name,
        "dealMeaning": marts.summary["deal_meaning"],
        "shopId": marts.audience.shop_id,
        "seesUsers": marts.audience.sees_users,
        "ratedCounts": marts.one("from rated_counts"),
        "recentDays": marts.one("select min(recent_from) as first, max(recent_to) as last from shop_trends"),
        "scale": marts.one("""
            select min(scale_min) as low, max(scale_max) as high
            from ((from listing_ratings limit 1) union all by name (from shop_ratings limit 1))
        """),
    }


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
