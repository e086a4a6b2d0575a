"""Loads: each stamps the warehouse with the name of a data set and a fingerprint of its files."""

from dataclasses import asdict, fields, replace
from pathlib import Path

import pyarrow as pa

from stallwise.inputs.discovery import data_folder
from stallwise.inputs.files import InputFile
from stallwise.inputs.sources import find_sources
from stallwise.remote.database import SOURCE, Database
from stallwise.runtime.database import Relation, Session
from stallwise.runtime.errors import UserError, plain_errors
from stallwise.runtime.progress import log, step
from stallwise.runtime.project import Settings
from stallwise.warehouse.downloads import Downloads
from stallwise.warehouse.state import state_transaction

DEMO = "demo"
SCHEMA = pa.schema({field.name: pa.string() for field in fields(InputFile)})


def start_load(session: Session, settings: Settings, input_models: Relation) -> pa.Table:
    """The model input_files: one row for each input file or table."""
    with plain_errors(), step("Finding the input files"):
        downloads = Downloads.afresh(session, "inputs")
        settings = downloads.of_inputs(settings)
        queries = downloads.of_queries(settings)
        tables = session.from_arrow(pa.concat_tables([input_models.to_arrow_table().cast(queries.schema), queries]))
        sources = find_sources(session, _data_dir(settings), settings, tables)
    is_database = len(queries) and not any(file.path for file in sources.files)
    location = Database.named_by(SOURCE).name if is_database else downloads.origin(sources.location)
    dataset = DEMO if settings["is_demo"] else settings["dataset"] or location
    with state_transaction(session) as state:
        state.execute(
            "insert into stallwise_state.loads "
            "select coalesce(max(load_number), 0) + 1, ?, ?, ?, now() at time zone 'UTC' from stallwise_state.loads",
            [dataset, settings["is_demo"], sources.fingerprint],
        )
    return pa.Table.from_pylist([asdict(_named(file, downloads)) for file in sources.files], SCHEMA)


def _named(file: InputFile, downloads: Downloads) -> InputFile:
    """A copy goes by its address."""
    origin = file.path and downloads.origin(file.path)
    return replace(file, file=origin) if origin and origin != file.path else file


def _data_dir(settings: Settings) -> Path | None:
    if settings["is_demo"]:
        from stallwise.demo.files import cached_demo

        log.info("No data_dir is set, so this is the synthetic demo marketplace.")
        return cached_demo()
    if settings["dataset"] == DEMO:
        raise UserError(f"The dataset name {DEMO} belongs to the demo. Choose another.")
    return data_folder(settings)


def protect_real_data(session: Session) -> None:
    for (dataset,) in session.execute("select dataset from stallwise_state.latest_load where not is_demo").fetchall():
        raise UserError(
            f"This warehouse holds the data set {dataset}, and no data_dir was given, so this run would replace it "
            "with the demo. Pass --vars '{data_dir: DIR}', or set STALLWISE_WAREHOUSE to another file to build the "
            "demo there."
        )


def stamp_marts(session: Session, marts: list[str]) -> None:
    """Records that their rows come from the latest load."""
    with state_transaction(session) as state:
        state.execute("delete from stallwise_state.mart_builds where list_contains(?::varchar[], mart)", [marts])
        state.execute(
            "insert into stallwise_state.mart_builds "
            "select unnest(?::varchar[]), load_number from stallwise_state.latest_load",
            [marts],
        )


def marts_of_other_datasets(session: Session) -> dict[str, str]:
    """Each with the name of its data set."""
    query = """
        select mart, dataset from stallwise_state.mart_builds inner join stallwise_state.loads using (load_number)
        where dataset != (select dataset from stallwise_state.latest_load) order by mart
    """
    return dict(session.execute(query).fetchall())
