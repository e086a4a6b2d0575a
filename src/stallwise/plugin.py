"""The dbt-duckdb plugin, which profiles.yml names. It lets `dbt test` publish, and explains a closed warehouse."""

import os
import time
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from stallwise.runtime.memory import collect_less_often
from stallwise.warehouse.hooks import register_hooks
from stallwise.warehouse.last_words import last_words


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        """Tries the file as often as the profile's `retries` would, since dbt ends in a stack trace if it fails."""
        collect_less_often()
        last_words()
        if Path(creds.path).is_file() and not os.access(folder := Path(creds.path).parent, os.W_OK):
            raise DbtRuntimeError(
                f"Stallwise: The warehouse's folder {folder} is read-only. Allow writing there, or set "
                "STALLWISE_WAREHOUSE to a file in another."
            )
        retries = creds.retries
        attempts = retries.connect_attempts if retries and "IOException" in retries.retryable_exceptions else 1
        for attempt in range(attempts):
            try:
                duckdb.connect(creds.path, config=config).close()
            except duckdb.IOException as error:
                if attempt + 1 == attempts:
                    raise DbtRuntimeError(f"Stallwise: {_explain(creds.path, str(error))}") from None
                time.sleep(2**attempt)
                continue
            except duckdb.ConnectionException:
                # This process has it open already, under other options.
                pass
            return

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        register_hooks(conn)


def _explain(path: str, error: str) -> str:
    said = f"DuckDB says: {error.partition(' See also')[0]}"
    if "Conflicting lock" in error or "Could not set lock" in error or "used by another process" in error:
        return (
            f"The warehouse {path} is open in another program. Close it there and run again. "
            f"Point BI tools and notebooks at published.duckdb beside it, which never blocks a build. {said}"
        )
    return (
        f"The warehouse {path} cannot be opened for writing. Set STALLWISE_WAREHOUSE to a DuckDB file, or to a new "
        f"one in a folder that you can write to. {said}"
    )
