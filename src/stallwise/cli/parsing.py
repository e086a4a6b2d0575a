"""The project's manifest for `stallwise check`, whose parsing would otherwise be a third of each check."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from stallwise.runtime.cache import cache_root
from stallwise.runtime.code_version import digest
from stallwise.warehouse.dbt_process import parse_project
from stallwise.warehouse.declarations import declared_settings

SAVED_PARSE = "partial_parse.msgpack"


def parsed_manifest(project: Path, options: list[str], settings: dict[str, Any], target: Path) -> Any:
    """None if the project does not parse. dbt reads again only the files that have changed since the last check.

    It would start afresh on any change of the vars. Of Stallwise's, only `<input>_model` changes the graph.
    """
    saved, written = cache_root() / f"parse-{digest(project)}.msgpack", target / SAVED_PARSE
    parsed = {
        name: value for name, value in settings.items() if name.endswith("_model") or name not in declared_settings()
    }
    with suppress(OSError):
        shutil.copy2(saved, written)
    manifest = parse_project([*options, "--vars", json.dumps(parsed, default=str)])
    with suppress(OSError):
        saved.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(written, saved)
    return manifest
