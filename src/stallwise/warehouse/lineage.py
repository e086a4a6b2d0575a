"""What lies between the inputs and a fit: the staged rows, and the SQL, seeds and settings that prepare them."""

import json
import re
from pathlib import Path

from stallwise.inputs.layout import LAYOUTS
from stallwise.runs.refit import AnyAnalysis, Lineage
from stallwise.runtime.code_version import digest, path_fingerprint
from stallwise.runtime.database import Relation, Session
from stallwise.runtime.project import Settings
from stallwise.warehouse.declarations import declared_settings
from stallwise.warehouse.settings import NAMING_INPUTS


def read_lineage(analysis: AnyAnalysis) -> Lineage:
    """From the variable that the macro describe_lineage sets. Outside dbt, nothing lies before a fit's tables."""
    session, settings = analysis.context.session, analysis.context.settings
    [(described,)] = session.execute("select getvariable('stallwise_lineage')").fetchall()
    if described is None:
        return Lineage({str(at): rows for at, rows in enumerate(analysis.inputs)})
    lineage = json.loads(described)
    project, nodes = Path(lineage["project"]), lineage["nodes"]
    files = sorted([*(project / node["path"] for node in nodes.values()), *project.glob("macros/**/*.sql")])
    code = "".join(path.read_text(encoding="utf-8") for path in files)
    seeds = {name: path_fingerprint(path) for name, path in (settings["seed_paths"] or {}).items() if name in nodes}
    relations = {name: node["relation"] for name, node in nodes.items()}
    staged = {name: _staged_rows(session, name, relations) for name in LAYOUTS if f"stg_{name}" in nodes}
    return Lineage(staged, digest(code, seeds, shaping_settings(settings, analysis.name.partition(".")[0], code)))


def shaping_settings(settings: Settings, analysis: str, code: str) -> Settings:
    """Those that may change what a fit reads: the general ones, its analysis's, and any that the code names."""
    named = set(re.findall(r"\w+", code))
    return {
        name: settings[name]
        for name, setting in declared_settings().items()
        if (setting.analysis in (None, analysis) or name in named)
        and not (setting.is_operational or name in NAMING_INPUTS)
    }


def _staged_rows(session: Session, name: str, relations: dict[str, str]) -> Relation:
    """Without the attributes that no model uses: a listing's age or views change every night."""
    rows = relations[f"stg_{name}"]
    if name != "listings":
        return session.sql(f"from {rows}")
    if "int_listing_attributes" not in relations:
        return session.sql(f"select * exclude (attributes) from {rows}")
    return session.sql(f"""
        select listings.* replace (
            list_sort(list_filter(map_entries(attributes), lambda entry: list_contains(used, entry.key))) as attributes
        )
        from {rows} as listings, (
            select list(attribute) as used from {relations["int_listing_attributes"]}
            where is_used or is_used_for_prices
        )
    """)
