"""From the user's vars to checked settings, and those as the one row of the model build_settings."""

import difflib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import yaml

from stallwise.inputs.layout import LAYOUTS
from stallwise.inputs.presets import load_preset
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings
from stallwise.warehouse.declarations import ARROW_TYPES, declared_settings

INPUT_PLACES = {name: [f"{name}_{place}" for place in ("path", "table", "model", "query")] for name in LAYOUTS}
NAMING_INPUTS = ["data_dir", *(setting for places in INPUT_PLACES.values() for setting in places)]
MAX_RATING_STEPS = 200

# The columns of build_settings beyond the declared ones.
_DERIVED = {
    # The vars as dbt gave them, in YAML. A run that skips build_settings must have the same.
    "given_vars": pa.string(),
    "given_settings": pa.list_(pa.string()),
    "preset_definition": pa.string(),
    "is_demo": pa.bool_(),
    # Whether this is `stallwise check`, which stops before the fits.
    "is_check": pa.bool_(),
    # Of all the other columns, and of the library's code.
    "build_key": pa.string(),
}


def check_settings(given: Mapping[str, Any], project: Path) -> dict[str, Any]:
    """Every setting's value: the user's, the preset's or the default. `project` holds presets/ and seeds/."""
    declared = declared_settings()
    refuse_unknown(given)
    for name in NAMING_INPUTS:
        # An empty shell variable must not turn into the demo.
        if name in given and given[name] is None:
            raise UserError(f"The setting {name} is empty. Give it a path, or leave it out.")
    given = {name: value for name, value in given.items() if value is not None}
    preset_name = declared["preset"].parse(given.get("preset"))
    preset = load_preset(preset_name, project / "presets") if preset_name else {}
    refuse_unknown(preset.get("settings") or {})
    values = {**(preset.get("settings") or {}), **given}
    settings = {name: setting.parse(values.get(name)) for name, setting in declared.items()}
    settings |= {
        "given_settings": sorted(given),
        "preset_definition": json.dumps(preset, default=str),
        "is_demo": all(settings[name] is None for name in NAMING_INPUTS),
        "is_check": False,
        "build_key": None,
    }
    _check_rating_scale(settings)
    _check_time_zone(settings["time_zone"])
    _check_places(settings, project)
    if settings["engine"] == "spark" and not settings["spark_address"]:
        raise UserError("engine is spark, which needs spark_address: a master, or a Spark Connect address.")
    return settings


def project_var_names(project: Path) -> list[str]:
    """Those in a project's dbt_project.yml that Stallwise sees. Jinja cannot list them."""
    given = yaml.safe_load((project / "dbt_project.yml").read_bytes()).get("vars") or {}
    return [name for name in [*given, *(given.get("stallwise") or {})] if name != "stallwise"]


def refuse_unknown(names: Iterable[str]) -> None:
    for name in names:
        if name not in declared_settings():
            [closest] = difflib.get_close_matches(str(name).lower(), declared_settings(), n=1, cutoff=0)
            raise UserError(f"There is no setting {name}. The closest is {closest}; see docs/settings.md.")


def _check_rating_scale(settings: Settings) -> None:
    steps = (settings["rating_max"] - settings["rating_min"]) / (settings["rating_step"] or 0.5)
    if not 1 <= round(steps) <= MAX_RATING_STEPS or abs(steps - round(steps)) > 1e-6:
        raise UserError(
            "rating_max must lie above rating_min by a whole number of rating_step (half stars unless set), "
            f"and by at most {MAX_RATING_STEPS} of them."
        )


def _check_time_zone(name: str) -> None:
    if name != "UTC" and not duckdb.execute("from pg_timezone_names() where name = ?", [name]).fetchall():
        raise UserError(f'The setting time_zone must be a name such as Europe/Paris or UTC, not "{name}".')


def _check_places(settings: Settings, project: Path) -> None:
    for places in INPUT_PLACES.values():
        if len(named := [name for name in places if name in settings["given_settings"]]) > 1:
            raise UserError(f"{' and '.join(named)} are both set. Keep one.")
    for name in settings["seed_paths"] or {}:
        if name not in (seed.stem for seed in (project / "seeds").glob("*.csv")):
            raise UserError(f"seed_paths names {name}, which is not a file of seeds/.")
    if settings["preset"] and settings["is_demo"]:
        raise UserError("A preset needs data_dir, the folder of the download.")


def settings_row(settings: Settings) -> pa.Table:
    types = {name: ARROW_TYPES[setting.data_type] for name, setting in declared_settings().items()}
    return pa.Table.from_pylist([settings], pa.schema(types | _DERIVED))


def read_settings(build_settings: Relation) -> Settings:
    [row] = build_settings.fetchall()
    return dict(zip(build_settings.columns, row, strict=True))
