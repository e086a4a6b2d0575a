"""dbt within this process: its connection, and running a command."""

import os
from pathlib import Path
from typing import Any

from stallwise.runtime.database import Session


def warehouse_path() -> Path:
    """As profiles.yml has it."""
    return Path(os.environ.get("STALLWISE_WAREHOUSE", "warehouse.duckdb"))


def root_connection() -> Session:
    """The one that outlasts the models, each of which gets a cursor of it."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    environment: Any = DuckDBConnectionManager.env()
    return environment.conn


def is_dry_run() -> bool:
    """Whether dbt builds from no rows or from a sample. Such a build fits, records and publishes nothing."""
    from dbt.flags import get_flags

    flags = get_flags()  # type: ignore[no-untyped-call]
    return bool(getattr(flags, "EMPTY", None) or getattr(flags, "SAMPLE", None))


def parse_project(options: list[str]) -> Any:
    """A manifest for `run_dbt`, or None if the project has a fault, which a run then reports."""
    from dbt.cli.main import dbtRunner

    return dbtRunner().invoke(["parse", *options]).result


def run_dbt(arguments: list[str], manifest: Any = None) -> list[str]:
    """Returns the messages of what failed."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    outcome = dbtRunner(manifest).invoke(arguments)
    # dbt-duckdb would keep its connection for the life of the process.
    DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
    if outcome.exception:
        return [str(outcome.exception)]
    results: Any = getattr(outcome.result, "results", [])
    return [result.message or "" for result in results if result.status in ("error", "fail")]
