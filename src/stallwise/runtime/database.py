"""DuckDB's types, quoting, streaming and fingerprints."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

from stallwise.runtime.code_version import digest

Session = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation


def stream(session: Session, relation: Relation, batch_rows: int) -> Iterator[pa.Table]:
    """A relation's rows in batches, on a cursor of their own, since dbt writes the result while this reads."""
    query = relation.sql_query()

    def batches(cursor: Session) -> Iterator[pa.Table]:
        with cursor:
            for batch in cursor.sql(query).to_arrow_reader(batch_rows):
                yield pa.Table.from_batches([batch])

    return batches(session.cursor())


def data_fingerprint(relations: Iterable[Relation]) -> str:
    """The same in any row order. A DuckDB release may change hash(), which costs one refit."""
    return digest([(rows.columns, rows.aggregate("sum(hash(row(*columns(*))))").fetchall()) for rows in relations])


def has_relation(session: Session, name: str) -> bool:
    # A failed lookup would end the transaction that dbt has open on the session.
    with session.cursor() as cursor:
        try:
            cursor.sql(f"from {name}")
        except duckdb.CatalogException:
            return False
    return True


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def database_file(session: Session) -> Path | None:
    """None for a database in memory."""
    query = "select path from duckdb_databases() where database_name = current_database()"
    [(path,)] = session.execute(query).fetchall()
    return Path(path) if path else None
