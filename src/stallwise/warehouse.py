"""The library's side of a dbt Python model: the settings, the state tables' connection and dbt's log."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from stallwise.code_version import digest
from stallwise.errors import UserError
from stallwise.progress import log

Session = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation
Settings = Mapping[str, Any]


class _DbtLog(logging.Handler):
    """Python's logging reaches neither dbt's terminal nor dbt.log."""

    def emit(self, record: logging.LogRecord) -> None:
        # Imported here so that the analyses, which use this module's types, do not import dbt.
        from dbt.adapters.events.logging import AdapterLogger

        logger = AdapterLogger("Stallwise")
        # The adapter's logger formats its message with str.format, and a path may hold braces.
        (logger.info if record.levelno >= logging.INFO else logger.debug)("{}", record.getMessage())


log.addHandler(_DbtLog())
log.setLevel(logging.DEBUG)
# A library that gives the root logger a handler would have every line printed twice.
log.propagate = False


def warehouse_path() -> Path:
    """As profiles.yml has it."""
    return Path(os.environ.get("STALLWISE_WAREHOUSE", "warehouse.duckdb"))


def read_settings(session: Session) -> Settings:
    """The settings that the start hook checked. models/settings.yml declares them."""
    result = session.execute("from stallwise_state.settings")
    names = [column[0] for column in result.description]
    return dict(zip(names, result.fetchall()[0], strict=True))


@contextmanager
def state_transaction(session: Session) -> Iterator[Session]:
    """A transaction of its own, which commits even if dbt then rolls the model back."""
    with session.cursor() as cursor:
        cursor.begin()
        yield cursor
        cursor.commit()


@contextmanager
def plain_errors() -> Iterator[None]:
    """dbt prints every frame of an exception and its causes, which buries a message meant for the user."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error)) from None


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


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
