"""Running the queries of macros/market_queries.sql, as the build compiled them."""

import json
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import duckdb
import pyarrow as pa

from stallwise.numerics.arrays import slices
from stallwise.runtime.database import Session, literal
from stallwise.runtime.parallel import in_parallel

BATCH_ROWS = 2500
_CONFIG: dict[str, Any] = {
    "threads": 1,
    # The queries come from a file, and get no access to any other.
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    # It would make a hash join of each `in`, which for one row is most of the time.
    "disabled_optimizers": "in_clause",
}


class PublishedQueries:
    def __init__(self, rules: pa.Table) -> None:
        """`rules` is one row, with the queries in the columns whose names end in _query."""
        self.rules: dict[str, Any] = rules.to_pylist(maps_as_pydicts="strict")[0]
        self._database = duckdb.connect(config=_CONFIG)
        self._database.execute("set global TimeZone = 'UTC'")
        names = [name for name in rules.column_names if name.endswith("_query")]
        self._queries = {name: self._with_constants(self.rules[name], rules.drop_columns(names)) for name in names}
        # Connections that have prepared them, and that no thread is using.
        self._idle: SimpleQueue[Session] = SimpleQueue()

    def cursor(self) -> Session:
        return self._database.cursor()

    def run(self, name: str, rows: list[Any]) -> pa.Table:
        batches = [rows[batch] for batch in slices(len(rows), BATCH_ROWS)] or [[]]
        return pa.concat_tables(in_parallel(partial(self._run_batch, name), batches))

    def _run_batch(self, name: str, rows: list[Any]) -> pa.Table:
        try:
            session = self._idle.get_nowait()
        except Empty:
            session = self._prepared()
        # JSON has no NUL to end the literal early, and half of a surrogate pair becomes a question mark.
        text = json.dumps(rows, ensure_ascii=False).encode(errors="replace").decode()
        found = session.sql(f"execute {name}({literal(text)})").to_arrow_table()
        self._idle.put(session)
        return found

    def _prepared(self) -> Session:
        session = self.cursor()
        for name, query in self._queries.items():
            session.execute(f"prepare {name} as {query}")
        return session

    def _with_constants(self, query: str, rules: pa.Table) -> str:
        """With a struct of the rules that the query names in place of $rules."""
        named = self._database.from_arrow(rules.select([name for name in rules.column_names if f".{name}" in query]))
        [(value, kind)] = named.set_alias("rules").select("to_json(rules), typeof(rules)").fetchall()
        return query.replace("$rules", f"({literal(value)}::json::{kind})")
