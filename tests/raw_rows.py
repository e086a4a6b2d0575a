"""Reading files as a build does, without dbt."""

from dataclasses import asdict
from pathlib import Path

import duckdb
import pyarrow as pa
from support import settings_with

from stallwise.inputs.files import InputFile
from stallwise.inputs.raw import read_input
from stallwise.inputs.sources import find_files
from stallwise.warehouse.loads import SCHEMA

TYPED = "listing_id, title, try_cast(price as double), try_cast(listed_at as date)::varchar"


def read_files(files, input, columns, settings):
    with duckdb.connect() as session:
        listed = session.from_arrow(pa.Table.from_pylist([asdict(file) for file in files], SCHEMA))
        return read_input(session, settings, listed, input).order("file, line").select(columns).fetchall()


def read(folder, content, name="listings.csv", columns=TYPED, input="listings", **settings):
    path = Path(folder, name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_files([InputFile(input, name, str(path))], input, columns, settings_with(**settings))


def read_folder(folder, input, columns, **given):
    """The rows that are neither broken nor left out."""
    settings = settings_with(data_dir=str(folder), **given)
    rows = read_files(find_files(folder, settings, set()), input, f"parse_error, left_out, {columns}", settings)
    return [row[2:] for row in rows if row[:2] == (None, None)]


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
