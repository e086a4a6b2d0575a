"""The start of every build: find the input files, and stamp the warehouse with what they are."""

import hashlib
import os
from pathlib import Path

import pyarrow as pa

from stallwise.errors import UserError
from stallwise.inputs.discovery import find_files
from stallwise.progress import log, step
from stallwise.warehouse import Session, plain_errors, read_settings, state_transaction

DEMO = "demo"


def start_load(session: Session) -> pa.Table:
    """One row for each input file. Records the data set's name and the files' fingerprint in the state."""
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
        files = [(name, path) for name, paths in find_files(data_dir, settings).items() for path in paths]
        fingerprint = _fingerprint(files)

    home = data_dir or Path(os.path.commonpath([path.parent for _, path in files]))
    dataset = DEMO if settings["is_demo"] else settings["dataset"] or str(home)
    with state_transaction(session) as state:
        state.execute(
            "insert into stallwise_state.loads "
            "select coalesce(max(load_number), 0) + 1, ?, ?, ?, now() at time zone 'UTC' from stallwise_state.loads",
            [dataset, settings["is_demo"], fingerprint],
        )
    return pa.table(
        {
            "input": [name for name, _ in files],
            "file": [str(path.relative_to(home) if path.is_relative_to(home) else path) for _, path in files],
            "path": [str(path) for _, path in files],
        }
    )


def _fingerprint(files: list[tuple[str, Path]]) -> str:
    combined = hashlib.sha256()
    for name, path in files:
        try:
            with path.open("rb") as content:
                combined.update(name.encode() + hashlib.file_digest(content, "sha256").digest())
        except OSError as error:
            raise UserError(f"{path} cannot be opened: {error.strerror}.") from error
    return combined.hexdigest()[:16]
