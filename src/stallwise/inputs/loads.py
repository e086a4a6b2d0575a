"""The start of every build: find the input files, and stamp the warehouse with what they are."""

import hashlib
import os
from dataclasses import asdict, fields, replace
from pathlib import Path

import pyarrow as pa

from stallwise.errors import UserError
from stallwise.inputs.discovery import files_at_paths, files_in_folder, no_input_error
from stallwise.inputs.files import InputFile, naming
from stallwise.inputs.presets import find_preset_files, read_preset
from stallwise.progress import log, step
from stallwise.warehouse import Relation, Session, Settings, plain_errors, quoted, read_settings, state_transaction

DEMO = "demo"
SCHEMA = pa.schema({field.name: pa.string() for field in fields(InputFile)})


def start_load(session: Session, input_models: Relation) -> pa.Table:
    """One row for each input file or table. Records the data set's name and the inputs' fingerprint in the state."""
    settings = read_settings(session)
    with plain_errors(), step("Finding the input files"):
        if settings["is_demo"]:
            from stallwise.demo.files import cached_demo

            data_dir: Path | None = cached_demo()
            log.info("No data_dir is set, so this is the synthetic demo marketplace.")
        elif settings["dataset"] == DEMO:
            raise UserError(f"The dataset name {DEMO} belongs to the demo. Choose another.")
        else:
            data_dir = Path(settings["data_dir"]).expanduser().resolve() if settings["data_dir"] else None
        tables = _tables(settings, input_models)
        files = find_files(data_dir, settings, {table.input for table in tables})
        if not files and not tables:
            raise no_input_error(data_dir)
        fingerprint = _fingerprint(session, files + tables)

    folders = [data_dir] if data_dir else [Path(str(file.path)).parent for file in files]
    home = os.path.commonpath(folders) if folders else ", ".join(table.file for table in tables)
    dataset = DEMO if settings["is_demo"] else settings["dataset"] or home
    with state_transaction(session) as state:
        state.execute(
            "insert into stallwise_state.loads "
            "select coalesce(max(load_number), 0) + 1, ?, ?, ?, now() at time zone 'UTC' from stallwise_state.loads",
            [dataset, settings["is_demo"], fingerprint],
        )
    named = [replace(file, file=str(file.path).removeprefix(home + os.sep)) for file in files]
    return pa.Table.from_pylist([asdict(file) for file in named + tables], SCHEMA)


def find_files(data_dir: Path | None, settings: Settings, in_tables: set[str]) -> list[InputFile]:
    if data_dir and not data_dir.is_dir():
        problem = "is not a folder" if data_dir.exists() else "does not exist"
        raise UserError(f"data_dir is {data_dir}, which {problem}.")
    preset, own = read_preset(settings), files_at_paths(data_dir, settings)
    mapped = [file for file in find_preset_files(preset, data_dir, own) if file.input not in in_tables]
    taken = in_tables | {file.input for file in mapped}
    unmapped = files_in_folder(data_dir, taken | own.keys()) | {name: own[name] for name in own.keys() - taken}
    return mapped + [InputFile(name, path.name, str(path)) for name in sorted(unmapped) for path in unmapped[name]]


def _tables(settings: Settings, input_models: Relation) -> list[InputFile]:
    models = input_models.select("input, model, relation").fetchall()
    return [InputFile(name, model, relation=relation) for name, model, relation in models] + [
        InputFile(name.removesuffix("_table"), table, relation=".".join(map(quoted, table.split("."))))
        for name, table in settings.items()
        if name.endswith("_table") and table
    ]


def _fingerprint(session: Session, files: list[InputFile]) -> str:
    combined = hashlib.sha256()
    for file in files:
        combined.update(file.input.encode())
        with naming(file):
            if file.path:
                with Path(file.path).open("rb") as content:
                    combined.update(hashlib.file_digest(content, "sha256").digest())
            else:
                total = f"select sum((md5_number(given_row::varchar) >> 64)::ubigint) from {file.relation} as given_row"
                combined.update(str(session.sql(total).fetchall()).encode())
    return combined.hexdigest()[:16]
