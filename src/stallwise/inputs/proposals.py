"""Settings for files that Stallwise does not find by itself: a preset that knows them, or else a mapping."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from stallwise.inputs.archives import is_archive
from stallwise.inputs.column_guesses import Guess, guess_inputs
from stallwise.inputs.discovery import name_and_format
from stallwise.inputs.layout import LAYOUTS, header_key
from stallwise.inputs.presets import Source, files_of_sources, load_preset, parse_preset
from stallwise.inputs.previews import Preview, data_files, preview
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings, project_folder

# Fewer columns than this may be any table's.
MIN_KNOWN_COLUMNS = 4


def propose_settings(place: Path, encoding: str | None = None) -> dict[str, Any]:
    """For a folder, an archive or one file. Empty if nothing needs to be set, or nothing can be told."""
    look = cache(partial(_preview_or_nothing, encoding=encoding))
    if preset := _known_export(place, look):
        return {"preset": preset}
    # dbt would take such a name for a template.
    files = [path for path in data_files(place) if not re.search(r"\{[{%#]", str(path))]
    settings: dict[str, Any] = {}
    for input, guesses in guess_inputs({path: look(path) for path in files}).items():
        path, best = next(iter(guesses.items()))
        if name_and_format(path)[0] != input:
            settings[f"{input}_path"] = _pattern(guesses, files, _folder(place))
        if renames := best.renames():
            settings[f"{input}_columns"] = renames
        settings |= best.settings
    return settings


def advice(place: Path | None, settings: Settings) -> str:
    """A sentence for the end of a message, with a space before it, or nothing."""
    proposed = propose_settings(place, settings["encoding"]) if place and place.exists() else {}
    if not place or all(settings[name] == value for name, value in proposed.items()):
        return ""
    given = {"data_dir": str(_folder(place))} | proposed
    text = yaml.safe_dump(given, default_flow_style=True, sort_keys=False, width=2**30).strip()
    found = f"This looks like an export for the preset {proposed['preset']}" if "preset" in proposed else None
    return f" {found or 'The headers and values suggest a mapping'}. Try --vars {shlex.quote(text)}"


def _folder(place: Path) -> Path:
    return place if place.is_dir() or is_archive(place) else place.parent


def _preview_or_nothing(path: Path, encoding: str | None) -> Preview:
    with suppress(UserError):
        return preview(path, encoding)
    return Preview([])


def _known_export(place: Path, look: Callable[[Path], Preview]) -> str | None:
    """The preset of which the files have the most columns."""
    folder, scores = project_folder() / "presets", Counter[str]()
    for name in sorted(path.stem for path in folder.glob("*.yml")):
        preset = parse_preset(name, load_preset(name, folder))
        found = files_of_sources(preset, place, look)
        for main in {mapping["from"] for mapping in preset.inputs.values()}:
            scores[name] += sum(_likeness(preset.sources[main], path, look) for path in found[main])
    return next((name for name, score in scores.most_common(1) if score), None)


def _likeness(source: Source, path: Path, look: Callable[[Path], Preview]) -> int:
    if source.headerless_form(path.name):
        return len(source.columns)
    fit, keys = source.fit(look(path)), look(path).keys(source.header_keys)
    if source.telltales and not keys & set(map(header_key, source.telltales)):
        return 0
    has_publishers_name = source.files and name_and_format(path)[0] not in LAYOUTS
    return fit if fit >= MIN_KNOWN_COLUMNS or has_publishers_name else 0


def _pattern(guesses: Mapping[Path, Guess], files: list[Path], data_dir: Path) -> str:
    """A glob for the parts of one export, if there is one that takes in nothing else, and otherwise the best file."""
    best, guess = next(iter(guesses.items()))
    parts = [path for path, other in guesses.items() if other.headers == guess.headers]
    pattern = re.sub(r"[\d_ ()-]*\d[\d_ ()-]*", "*", best.name)
    is_exact = sorted(parts) == sorted(path for path in files if path.match(pattern) and path.parent == data_dir)
    return pattern if len(parts) > 1 and is_exact else best.relative_to(data_dir).as_posix()
