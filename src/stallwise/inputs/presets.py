"""A publisher's download mapped to the inputs by a file of presets/. docs/presets.md describes the form."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from stallwise.inputs.discovery import matching_files
from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.formats import NUMBER_MARK, FileRows
from stallwise.inputs.layout import LAYOUTS, HeaderMatcher, Kind, Layout, snake_case
from stallwise.inputs.loading import Dialect
from stallwise.runtime.database import Session, literal, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings


@dataclass(frozen=True)
class Preset:
    name: str
    sources: Mapping[str, Mapping[str, Any]]
    inputs: Mapping[str, Mapping[str, Any]]

    def sources_of(self, name: str) -> list[str]:
        """The source whose rows become the input's, and then those that are joined to it."""
        return [self.inputs[name]["from"], *self.inputs[name].get("joins", [])]


def load_preset(name: str, folder: Path) -> dict[str, Any]:
    """The content of NAME.yml in the folder, or of a user's own file."""
    path = Path(name).expanduser() if name.endswith((".yml", ".yaml")) else folder / f"{name}.yml"
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in folder.glob("*.yml")))
        raise UserError(f"There is no preset {name}. Give the path of a .yml file, or one of: {known}.")
    with suppress(yaml.YAMLError):
        preset = yaml.safe_load(path.read_bytes())
        if isinstance(preset, dict) and all(isinstance(preset.get(key), dict) for key in ("sources", "inputs")):
            return preset
    raise UserError(f"The preset {name} is not YAML with `sources` and `inputs`. See docs/presets.md.")


def read_preset(settings: Settings) -> Preset:
    """The preset of this build, or an empty one."""
    written = json.loads(settings["preset_definition"] or "{}")
    preset = Preset(settings["preset"], written.get("sources") or {}, written.get("inputs") or {})
    for name, mapping in preset.inputs.items():
        is_sound = name in LAYOUTS and isinstance(mapping, dict) and {"from", "select"} <= mapping.keys()
        if not is_sound or not all("files" in preset.sources.get(source, {}) for source in preset.sources_of(name)):
            raise UserError(
                f"The preset {preset.name} has a fault under inputs: {name}. Each entry is one of {', '.join(LAYOUTS)} "
                "with a `select` and a `from`, which names one of the `sources`, and each of those has `files`."
            )
    return preset


def find_preset_files(preset: Preset, data_dir: Path | None, own: Mapping[str, list[Path]]) -> list[InputFile]:
    """`own` holds the files of each `<input>_path`, which take the place of the source that the input is from."""
    moved = {preset.inputs[name]["from"]: paths for name, paths in own.items() if name in preset.inputs}
    paths = {
        name: moved.get(name) or matching_files(data_dir, source["files"]) for name, source in preset.sources.items()
    }
    found = []
    for name in preset.inputs:
        main, *joined = preset.sources_of(name)
        for source in joined if paths[main] else []:
            if not paths[source]:
                raise UserError(f"The preset {preset.name} needs {_wanted(preset, source)} in data_dir for {name}.")
            found += [InputFile(f"{name} (joined)", path.name, str(path), source=source) for path in paths[source]]
        found += [InputFile(name, path.name, str(path), source=main) for path in paths[main]]
    if preset.inputs and not found:
        wanted = ", ".join(_wanted(preset, source) for source in preset.sources)
        raise UserError(f"data_dir {data_dir} holds none of the files of the preset {preset.name}: {wanted}.")
    return found


def _wanted(preset: Preset, source: str) -> str:
    return " or ".join(preset.sources[source]["files"])


class PresetReader:
    """Shows each source to the preset's SQL as a view of text columns, with `file` and `line`."""

    def __init__(self, session: Session, settings: Settings) -> None:
        self._session, self._settings, self._preset = session, settings, read_preset(settings)

    def join(self, files: list[InputFile]) -> None:
        for source in dict.fromkeys(str(file.source) for file in files):
            parts = []
            for file in (file for file in files if file.source == source):
                with naming(file):
                    rows = self._read(file)
                    broken = f"select line, parse_error from ({rows.query}) where parse_error is not null limit 1"
                    for line, error in self._session.sql(broken).fetchall():
                        raise UserError(f"{file.file}, line {line}: {error}.")
                    parts.append(self._named(file, rows))
            self._show(source, " union all by name ".join(parts))

    def mapped(self, file: InputFile) -> FileRows:
        """The file's rows in the preset's columns, or none if it lacks a column that the input needs."""
        mapping, rows = self._preset.inputs[file.input], self._read(file)
        if not rows.headers or not set(mapping.get("needs", [])) <= set(map(snake_case, rows.headers)):
            return FileRows("", [])
        self._show(mapping["from"], self._named(file, rows))
        self._session.execute(f"create or replace temp table preset_rows as {mapping['select']}")
        headers = [name for name in self._session.table("preset_rows").columns if name not in ("line", "left_out")]
        left_out = "left_out" if "left_out" in self._session.table("preset_rows").columns else "null::varchar"
        columns = ", ".join(f"{quoted(name)} as c{position}" for position, name in enumerate(headers))
        scale = self._rating_scale(mapping["scale"]) if "scale" in mapping else None
        query = f"""
            select line, {left_out} as left_out, {columns} from preset_rows
            union all by name select line, parse_error, raw from ({rows.query}) where parse_error is not null
        """
        return replace(rows, query=query, headers=headers, can_leave_out=True, rating_scale=scale)

    def _read(self, file: InputFile) -> FileRows:
        source = self._preset.sources[str(file.source)]
        required = source.get("columns", [])
        columns: dict[str, Kind] = dict.fromkeys([*required, *source.get("optional", [])], "text")
        layout = Layout(f"preset {self._preset.name}", columns, [[name] for name in required])
        headerless = source.get("headerless", {})
        dialect = None
        if any(suffix in Path(file.file.lower()).suffixes for suffix in headerless.get("suffixes", [])):
            dialect = Dialect(headerless["separator"], headerless["headers"], quoting="none")
        encoding = self._settings["encoding"] or source.get("encoding")
        rows = read_file(self._session, file, HeaderMatcher(layout, {}), encoding, dialect)
        if rows.headers:
            HeaderMatcher(layout, {}).match(rows.headers, file.file)
        return rows

    def _named(self, file: InputFile, rows: FileRows) -> str:
        source = self._preset.sources[str(file.source)]
        columns = dict.fromkeys([*source.get("columns", []), *source.get("optional", [])], "null")
        # With an exponent, 1.125 can be cast, and is still not taken for 1125.
        cell = rf"replace(regexp_replace(c%d, '(\.\d\d\d){NUMBER_MARK}', '\1e0'), '{NUMBER_MARK}', '')"
        cell = cell if rows.marks_numbers else "c%d"
        columns |= {snake_case(header): cell % at for at, header in enumerate(rows.headers) if snake_case(header)}
        named = "".join(f", {column}::varchar as {quoted(name)}" for name, column in columns.items())
        return f"select {literal(file.file)} as file, line{named} from ({rows.filled()}) where parse_error is null"

    def _show(self, source: str, query: str) -> None:
        self._session.execute(f"create or replace temp view {quoted(source)} as {query}")

    def _rating_scale(self, query: str) -> tuple[float, float]:
        """For a layout that several publishers use with different scales. The user's own settings stand."""
        [ends] = self._session.sql(query).fetchall()
        low, high = (
            float(self._settings[name] if name in self._settings["given_settings"] else found)
            for name, found in zip(("rating_min", "rating_max"), ends, strict=True)
        )
        return low, high
