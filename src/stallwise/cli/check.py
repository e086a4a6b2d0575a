"""`stallwise check`: the build up to the fits, in a warehouse that is then thrown away."""

import json
import logging
import os
import shutil
import tempfile
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import duckdb

from stallwise.cli.parsing import parsed_manifest
from stallwise.cli.terminal import printable
from stallwise.inputs.discovery import data_folder
from stallwise.inputs.proposals import advice
from stallwise.runtime.database import Session, quoted
from stallwise.runtime.memory import collect_less_often
from stallwise.runtime.progress import log
from stallwise.warehouse.build_start import CHECK_ONLY_VARIABLE
from stallwise.warehouse.dbt_process import run_dbt, warehouse_path
from stallwise.warehouse.last_words import own_sentence
from stallwise.warehouse.settings import project_var_names, read_settings

_TABLES = ("runs.model_runs", "inputs.input_summary", "inputs.rejected_rows", "inputs.listing_attributes")
SECTIONS = {
    "Rows": """
        select format(
            '{} in {}: {:,} read, {:,} loaded, {:,} rejected, {:,} superseded',
            input, file, rows_read, rows_loaded, rows_rejected, rows_superseded
        )
        || coalesce(format(' ({:,} left out: {})', rows_left_out, left_out_reason), '')
        || coalesce(format('; {:,} unreadable values in {}', values_unreadable, unreadable_columns), '')
        from {input_summary} order by input, file
    """,
    "Rejected": """
        select format('{} in {}: {} ({:,}, the first on line {})', input, file, reason, count(*), min(line))
        from {rejected_rows} group by input, file, reason order by count(*) desc, input, file, reason limit 20
    """,
    "Attributes": """
        select case
            when is_used and is_used_for_prices then 'used'
            when is_used then 'used for deals only, as ' || prices_reason
            when is_used_for_prices then 'used for prices only, as ' || reason
            else 'left out, as ' || reason
        end as verdict, string_agg(attribute, ', ' order by attribute)
        from {listing_attributes} group by verdict order by verdict desc
    """,
    "Analyses": """
        select concat_ws(' ', analysis, part), case when status != 'skipped' then 'will run' else 'will be skipped: ' ||
            reason end
        from {model_runs} where is_latest and status != 'failed' order by 1
    """,
}


def check(project: Path, settings: dict[str, Any]) -> bool:
    """Prints what a build would do. Returns whether it would get as far as the fits."""
    collect_less_often()
    columns = BufferingHandler(10**6)
    columns.addFilter(lambda record: record.levelno == logging.DEBUG)
    log.addHandler(columns)
    with tempfile.TemporaryDirectory() as folder:
        real = warehouse_path()
        warehouse = Path(folder, real.name)
        if real.exists() and _reads_warehouse(project, settings):
            shutil.copy(real, warehouse)
        errors = _run(project.resolve(), settings, warehouse)
        _print("Columns", [record.getMessage() for record in columns.buffer])
        with duckdb.connect(warehouse) as session:
            built = "select table_name, table_schema from information_schema.tables where table_schema similar to ?"
            tables = dict(session.execute(built, ["marts|.*_stallwise"]).fetchall())
            for title, query in SECTIONS.items():
                for table in (table for table in tables if f"{{{table}}}" in query):
                    rows = session.execute(query.replace(f"{{{table}}}", f'"{tables[table]}".{table}')).fetchall()
                    _print(title, [": ".join(row) for row in rows])
            if not errors:
                _print("Suggestion", _suggestions(session))
    _print("The build would fail", errors)
    return not errors


def _suggestions(session: Session) -> list[str]:
    """A build that finds one input says nothing of an export beside it. Where it fails, its message has this."""
    [(schema,)] = session.sql("select schema_name from duckdb_tables() where table_name = 'build_settings'").fetchall()
    settings = read_settings(session.sql(f"from {quoted(schema)}.build_settings"))
    is_mapped = any(name == "preset" or name.endswith(("_path", "_columns")) for name in settings["given_settings"])
    text = "" if is_mapped else advice(data_folder(settings), settings)
    return [text.strip()] if text else []


def _reads_warehouse(project: Path, settings: dict[str, Any]) -> bool:
    return any(name.endswith(("_table", "_model")) for name in [*settings, *project_var_names(project)])


def _run(project: Path, settings: dict[str, Any], warehouse: Path) -> list[str]:
    folder = str(warehouse.parent)
    options = ["--project-dir", str(project), "--profiles-dir", folder, "--profile", "stallwise"]
    options += ["--target-path", folder, "--log-path", folder, "--log-level", "none", "--log-level-file", "none"]
    options += ["--no-write-json", "--no-send-anonymous-usage-stats"]
    # A parse opens no warehouse, and is reused only with the same profile.
    _write_profile(warehouse.parent, warehouse.name)
    manifest = parsed_manifest(project, options, settings, warehouse.parent)
    _write_profile(warehouse.parent, str(warehouse))
    os.environ[CHECK_ONLY_VARIABLE] = "1"
    arguments = ["run", *options, "--vars", json.dumps(settings, default=str)]
    errors = run_dbt([*arguments, "--select", *(f"+stallwise.marts.{table}" for table in _TABLES)], manifest)
    return list(dict.fromkeys(own_sentence(error) or error.strip() for error in errors))


def _write_profile(folder: Path, path: str) -> None:
    output = {"type": "duckdb", "path": path, "threads": 1, "settings": {"TimeZone": "UTC"}}
    profile = {"stallwise": {"target": "check", "outputs": {"check": output}}}
    (folder / "profiles.yml").write_text(json.dumps(profile), encoding="utf-8")


def _print(title: str, lines: list[str]) -> None:
    if lines:
        print(title, *map(printable, lines), sep="\n  ", end="\n\n")
