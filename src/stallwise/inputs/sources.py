"""All the files and warehouse tables that a build reads, and a fingerprint of their content."""

import hashlib
import os
from dataclasses import dataclass, replace
from io import BufferedReader
from pathlib import Path
from typing import cast

from stallwise.inputs.archives import is_archive, open_file
from stallwise.inputs.discovery import files_at_paths, files_in_folder, no_input_error
from stallwise.inputs.files import InputFile, naming
from stallwise.inputs.layout import LAYOUTS
from stallwise.inputs.presets import find_preset_files, no_preset_file_error, read_preset
from stallwise.inputs.proposals import advice
from stallwise.runtime.code_version import digest
from stallwise.runtime.database import Relation, Session, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings


@dataclass(frozen=True)
class Sources:
    files: list[InputFile]
    # The folder that holds the files, or else the names of the tables.
    location: str
    fingerprint: str


def find_sources(session: Session, data_dir: Path | None, settings: Settings, input_models: Relation) -> Sources:
    tables = _tables(settings, input_models)
    files = find_files(data_dir, settings, {table.input for table in tables})
    if not files and not tables:
        raise no_input_error(data_dir, advice(data_dir, settings))
    folders = [data_dir] if data_dir else [Path(str(file.path)).parent for file in files]
    location = os.path.commonpath(folders) if folders else ", ".join(table.file for table in tables)
    named = [replace(file, file=str(file.path).removeprefix(location + os.sep)) for file in files]
    found = [replace(file, fingerprint=_fingerprint(session, file)) for file in named + tables]
    return Sources(found, location, digest([(file.input, file.fingerprint) for file in found]))


def find_files(data_dir: Path | None, settings: Settings, in_tables: set[str]) -> list[InputFile]:
    if data_dir and not data_dir.is_dir() and not is_archive(data_dir):
        problem = "is not a folder" if data_dir.exists() else "does not exist"
        raise UserError(f"data_dir is {data_dir}, which {problem}.")
    preset, own = read_preset(settings), files_at_paths(data_dir, settings)
    found = find_preset_files(preset, data_dir, own, settings["encoding"])
    if preset.inputs and not found:
        raise no_preset_file_error(preset, data_dir, advice(data_dir, settings))
    mapped = [file for file in found if file.input not in in_tables]
    taken = in_tables | {file.input for file in mapped}
    named = files_in_folder(data_dir, taken | own.keys())
    # A preset may read a file whose name is that of another input.
    unmapped = {
        name: paths for name, paths in named.items() if all(Path(str(file.path)) not in paths for file in found)
    }
    unmapped |= {name: own[name] for name in own.keys() - taken}
    return mapped + [InputFile(name, path.name, str(path)) for name in sorted(unmapped) for path in unmapped[name]]


def _tables(settings: Settings, input_models: Relation) -> list[InputFile]:
    models = input_models.select("input, model, relation").fetchall()
    return [InputFile(name, model, relation=relation) for name, model, relation in models] + [
        InputFile(name, table, relation=".".join(map(quoted, table.split("."))))
        for name in LAYOUTS
        if (table := settings[f"{name}_table"])
    ]


def _fingerprint(session: Session, file: InputFile) -> str:
    with naming(file):
        if file.path:
            with open_file(Path(file.path)) as content:
                return hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()
        total = f"select sum((md5_number(given_row::varchar) >> 64)::ubigint) from {file.relation} as given_row"
        return digest(session.sql(total).fetchall(), session.sql(f"describe from {file.relation}").fetchall())
