"""The results of queries as Parquet files, written a batch at a time."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stallwise.remote.database import Database
from stallwise.runtime.database import quoted
from stallwise.runtime.progress import step

# The Postgres types that arrive in Arrow with their meaning, or whose arrays do. Any other is asked for as text.
NATIVE_TYPES = {
    "bool",
    "int2",
    "int4",
    "int8",
    "float4",
    "float8",
    "text",
    "varchar",
    "date",
    "timestamp",
    "timestamptz",
}


@dataclass(frozen=True)
class Query:
    sql: str
    file: Path
    # Whether a column of this name holds ids, whose digits must all be kept.
    is_id: Callable[[str], bool]


def download_queries(source: Database, queries: Mapping[str, Query]) -> None:
    """By the name of their setting. In Postgres all of them see one moment, and none can write."""
    stopping = source.stopping(f"{source.variable} cannot be read", "Check the address and the server.")
    with stopping, source.transaction() as cursor:
        if source.is_postgres:
            cursor.execute("set transaction isolation level repeatable read, read only")
        for name, query in queries.items():
            with source.stopping(f"{name} failed", "Check the query and the connection."), step(f"Running {name}"):
                sql = query.sql.rstrip("; \t\r\n")
                cursor.execute(_in_plain_types(cursor, sql, query.is_id) if source.is_postgres else sql)
                _write(cursor.fetch_record_batch(), query.file)


def _in_plain_types(cursor: Any, sql: str, is_id: Callable[[str], bool]) -> str:
    """The driver gives numeric as text, money in cents, and a uuid or an enum as bytes."""
    names = cursor.adbc_execute_schema(sql).names
    columns = [f"c{position}" for position in range(len(names))]
    aliased = f"as given ({', '.join(columns)})"
    # Beside a null, a domain takes its base type.
    types = ", ".join(
        f"(select typname::text from pg_type where oid = pg_typeof(coalesce({c}, null)))" for c in columns
    )
    cursor.execute(
        f"select {types} from (select) as one left join (select * from ({sql}\n) as q limit 0) {aliased} on true"
    )
    selected = []
    for column, name, kind in zip(columns, names, cursor.fetchone(), strict=True):
        if kind in ("numeric", "money"):
            cast = "::numeric::text" if is_id(name) else "::numeric::float8"
        else:
            cast = "" if kind.removeprefix("_") in NATIVE_TYPES else "::text"
        selected.append(f"{column}{cast} as {quoted(name)}")
    return f"select {', '.join(selected)} from ({sql}\n) {aliased}"


def _write(batches: pa.RecordBatchReader, file: Path) -> None:
    """Each batch is written while the next arrives. The file is read once, so no time goes into making it small."""
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with pq.ParquetWriter(file, batches.schema, **options) as writer, ThreadPoolExecutor(1) as thread:
        writing: Future[None] = thread.submit(lambda: None)
        for batch in batches:
            writing.result()
            writing = thread.submit(writer.write_batch, batch)
        writing.result()
