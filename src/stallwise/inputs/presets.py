"""A publisher's download, as a file of presets/ describes it, and which files it means. See docs/presets.md."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from stallwise.inputs.discovery import files_in, forms_of
from stallwise.inputs.files import InputFile
from stallwise.inputs.layout import LAYOUTS, header_key
from stallwise.inputs.previews import Preview, data_files, preview
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log
from stallwise.runtime.project import Settings


@dataclass(frozen=True)
class Source:
    """One kind of file. Without `files`, it is any file that has the `columns`."""

    files: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    telltales: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    encoding: str | None = None
    headerless: dict[str, Any] | list[dict[str, Any]] = field(default_factory=list)
    footer: str | None = None
    is_personal: bool = False

    def spellings(self, column: str) -> list[str]:
        """The headers that may hold the column, the preferred one first."""
        return [column, *self.aliases.get(column, [])]

    @property
    def header_keys(self) -> set[str]:
        return {header_key(name) for column in [*self.columns, *self.optional] for name in self.spellings(column)}

    def headerless_form(self, file: str) -> dict[str, Any] | None:
        forms = [self.headerless] if isinstance(self.headerless, dict) else self.headerless
        return next((form for form in forms if set(form["suffixes"]) & set(Path(file.lower()).suffixes)), None)

    def fit(self, start: Preview) -> int:
        """How many of its columns a file has, or 0 if it lacks one that it must have."""
        keys = start.keys(self.header_keys)
        has_all = all(keys & set(map(header_key, self.spellings(column))) for column in self.columns)
        return has_all * len(keys & self.header_keys)

    @property
    def wanted(self) -> str:
        return " or ".join(self.files) or f"a file with the columns {', '.join(self.columns)}"


@dataclass(frozen=True)
class Preset:
    name: str
    sources: Mapping[str, Source]
    inputs: Mapping[str, Mapping[str, Any]]
    views: Mapping[str, str]

    def joins_of(self, name: str) -> list[str]:
        return [*self.inputs[name].get("joins", []), *self.inputs[name].get("optional_joins", [])]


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
    return parse_preset(settings["preset"], json.loads(settings["preset_definition"] or "{}"))


def parse_preset(name: str, written: Mapping[str, Any]) -> Preset:
    keys = {entry.name for entry in fields(Source)}
    sources = {
        source: Source(**{key: entry[key] for key in keys & entry.keys()})
        for source, entry in (written.get("sources") or {}).items()
        if isinstance(entry, dict) and (entry.get("files") or entry.get("columns"))
    }
    preset = Preset(name, sources, written.get("inputs") or {}, written.get("views") or {})
    for input, mapping in preset.inputs.items():
        is_sound = input in LAYOUTS and isinstance(mapping, dict) and {"from", "select"} <= mapping.keys()
        if not is_sound or not {mapping["from"], *preset.joins_of(input)} <= sources.keys():
            raise UserError(
                f"The preset {name} has a fault under inputs: {input}. Each entry is one of {', '.join(LAYOUTS)} with "
                "a `select` and a `from`, which names one of the `sources`, and each of those has `files` or `columns`."
            )
    return preset


def files_of_sources(preset: Preset, data_dir: Path | None, look: Callable[[Path], Preview]) -> dict[str, list[Path]]:
    """A file that fits several sources goes to the one of which it has the most columns."""
    found: dict[str, list[Path]] = {name: [] for name in preset.sources}
    for name, source in preset.sources.items():
        for forms in filter(None, (forms_of(file, files_in(data_dir)) for file in source.files)):
            # One file may be the other unpacked, or a summary of it.
            found[name].append(max(forms, key=lambda form: source.fit(look(form))) if forms[1:] else forms[0])
    if by_columns := {name: source for name, source in preset.sources.items() if not source.files}:
        files = data_files(data_dir)
        for path in (path for path in files if _is_first_form(path, files)):
            fits = {name: source.fit(look(path)) for name, source in by_columns.items()}
            if any(fits.values()):
                found[max(fits, key=fits.__getitem__)].append(path)
    return found


def _is_first_form(path: Path, files: list[Path]) -> bool:
    """An export that lies beside its own archive counts once."""
    return path in forms_of(path.name, files) and not any(
        form.name.lower() == path.stem.lower() for form in forms_of(path.stem, files)
    )


def find_preset_files(
    preset: Preset, data_dir: Path | None, own: Mapping[str, list[Path]], encoding: str | None
) -> list[InputFile]:
    """`own` holds the files of each `<input>_path`, which take the place of the source that the input is from."""
    paths = files_of_sources(preset, data_dir, cache(partial(preview, encoding=encoding)))
    paths |= {preset.inputs[name]["from"]: files for name, files in own.items() if name in preset.inputs}
    found = []
    for name, mapping in preset.inputs.items():
        main = mapping["from"]
        for source in preset.joins_of(name) if paths[main] else []:
            if not paths[source] and source in mapping.get("joins", []):
                raise UserError(
                    f"The preset {preset.name} needs {preset.sources[source].wanted} in data_dir for {name}."
                )
            found += [InputFile(f"{name} (joined)", path.name, str(path), source=source) for path in paths[source]]
        found += [InputFile(name, path.name, str(path), source=main) for path in paths[main]]
    used = {Path(str(file.path)) for file in found} | {path for files in own.values() for path in files}
    if found and (unused := [path.name for path in data_files(data_dir) if path not in used]):
        log.info("The preset %s does not read %s.", preset.name, ", ".join(unused))
    return found


def no_preset_file_error(preset: Preset, data_dir: Path | None, advice: str) -> UserError:
    wanted = "; ".join(source.wanted for source in preset.sources.values())
    return UserError(f"data_dir {data_dir} holds none of the files of the preset {preset.name}: {wanted}.{advice}")
