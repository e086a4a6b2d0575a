"""The dbt-duckdb plugin, which profiles.yml names. It lets `dbt test` publish, and explains a locked warehouse."""

from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from stallwise.runtime.errors import UserError
from stallwise.warehouse.hooks import register_hooks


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
        register_hooks(conn)
