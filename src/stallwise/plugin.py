"""The dbt-duckdb plugin, which profiles.yml names. It lets the end hook publish, and explains a locked warehouse."""

import json
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from stallwise.errors import UserError
from stallwise.publishing.publish import finish_run


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        try:
            duckdb.connect(creds.path, config=config).close()
        except duckdb.IOException as error:
            if "lock" in str(error) or "used by another process" in str(error):
                raise UserError(
                    f"Stallwise: the warehouse {creds.path} is open in another program. Close it there and run again. "
                    "Point BI tools and notebooks at published.duckdb beside it, which never blocks a build. "
                    f"DuckDB says: {str(error).partition(' See also')[0]}"
                ) from None
        except duckdb.ConnectionException:
            # This process has it open already, under other options.
            pass

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        def finish(run: str) -> str:
            with conn.cursor() as session:
                return finish_run(session, json.loads(run))

        if not conn.sql("from duckdb_functions() where function_name = 'stallwise_finish_run'").fetchall():
            conn.create_function("stallwise_finish_run", finish, side_effects=True)
