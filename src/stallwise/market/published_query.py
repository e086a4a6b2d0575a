"""Running a query of macros/market_queries.sql, as the build compiled it."""

import json
from queue import Empty, SimpleQueue
from typing import Any

import duckdb
import pyarrow as pa

from stallwise.runtime.database import Session, literal

# The query comes from a file, and gets no access to any other. Threads have a connection each.
_CONFIG: dict[str, Any] = {"threads": 1, "enable_external_access": False, "autoinstall_known_extensions": False}


class PublishedQuery:
    def __init__(self, rules: pa.Table) -> None:
        self.rules: dict[str, Any] = rules.to_pylist(maps_as_pydicts="strict")[0]
        self._database = duckdb.connect(config=_CONFIG)
        self._database.execute("set global TimeZone = 'UTC'")
        self._database.from_arrow(rules.drop_columns("query")).create("rules")
        # Planning takes far longer than running, so connections that have prepared the query are kept.
        self._idle: SimpleQueue[Session] = SimpleQueue()

    def cursor(self) -> Session:
        return self._database.cursor()

    def run(self, rows: list[Any]) -> pa.Table:
        try:
            session = self._idle.get_nowait()
        except Empty:
            session = self.cursor()
            session.execute("set variable rules = (select rules from rules)")
            session.execute(f"prepare published as {self.rules['query']}")
        # JSON has no NUL to end the literal early, and half of a surrogate pair becomes a question mark.
        text = json.dumps(rows, ensure_ascii=False).encode(errors="replace").decode()
        found = session.sql(f"execute published({literal(text)})").to_arrow_table()
        self._idle.put(session)
        return found
