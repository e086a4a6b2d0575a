"""Rows into and out of Postgres on loopback: Stallwise against bare ADBC doing the same work.

python benchmarks/databases.py [--rows 5000000] [--repeats 3]
"""

import argparse
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb
from adbc_driver_postgresql import dbapi

from stallwise.remote.database import DESTINATION, SOURCE, Database
from stallwise.remote.postgres import BATCH_ROWS, Publication, Table
from stallwise.remote.queries import Query, download_queries

ROWS = """
    create table scores as
    select
        format('U{{:07d}}', range // 10) as user_id, (range % 10 + 1)::integer as rank,
        format('L{{:06d}}', hash(range) % 200000) as listing_id, hash(range) / 2 ** 64 as score
    from range({rows})
"""
QUERY = "select * from marts.scores"


def run(*statements: str) -> None:
    with dbapi.connect(os.environ[DESTINATION], autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def open_rows(folder: Path) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(folder / "rows.duckdb", read_only=True).execute("set enable_progress_bar = false")


def bare_write(folder: Path, before: list[str], mode: str, after: list[str]) -> None:
    with dbapi.connect(os.environ[DESTINATION]) as connection, connection.cursor() as cursor:
        for statement in before:
            cursor.execute(statement)
        with open_rows(folder) as warehouse:
            rows = warehouse.table("scores").to_arrow_reader(BATCH_ROWS)
            cursor.adbc_ingest("scores", rows, mode=mode, db_schema_name="marts")
        for statement in after:
            cursor.execute(statement)
        connection.commit()


def bare_copy(folder: Path) -> None:
    bare_write(folder, ["create schema marts"], "create", [])


def bare_first(folder: Path) -> None:
    indexes = ["alter table marts.scores add primary key (user_id, rank)", "create index on marts.scores (listing_id)"]
    bare_write(folder, ["create schema marts"], "create", indexes)


def bare_again(folder: Path) -> None:
    bare_write(folder, ["delete from marts.scores"], "append", [])


def bare_read(folder: Path) -> None:
    """The rows are thrown away."""
    with dbapi.connect(os.environ[SOURCE]) as connection, connection.cursor() as cursor:
        for _ in cursor.execute(QUERY).fetch_record_batch():
            pass


def publish(folder: Path, is_indexed: bool = True) -> None:
    key, ids = (["user_id", "rank"], ["user_id", "listing_id"]) if is_indexed else ([], [])
    database = Database.named_by(DESTINATION)
    with open_rows(folder) as warehouse, database.transaction() as cursor:
        Publication(cursor).replace(Table("scores", warehouse.table("scores"), key, ids, "", {}), "bench", False)


def publish_unindexed(folder: Path) -> None:
    publish(folder, is_indexed=False)


def read(folder: Path) -> None:
    download_queries(Database.named_by(SOURCE), {"query": Query(QUERY, folder / "rows.parquet", lambda _: False)})


def timed(work: Callable[[Path], None], folder: Path) -> tuple[float, float]:
    started = time.monotonic()
    work(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.monotonic() - started, peak / 1e9


def alone(work: Callable[[Path], None], folder: Path, is_loaded: bool) -> tuple[float, float]:
    """Seconds and peak gigabytes, in a process of its own and on a database that is empty or freshly loaded."""
    run("drop schema if exists marts cascade")
    if is_loaded:
        in_process(publish, folder)
        run("vacuum marts.scores")
    run("checkpoint")
    return in_process(work, folder)


def in_process(work: Callable[[Path], None], folder: Path) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(timed, work, folder).result()


CASES: dict[str, tuple[Callable[[Path], None], Callable[[Path], None], bool]] = {
    "In": (read, bare_read, True),
    "Out, with no index": (publish_unindexed, bare_copy, False),
    "Out, with a key and an index": (publish, bare_first, False),
    "Out, over last night's rows": (publish, bare_again, True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from servers import postgres_server

    with postgres_server() as server, tempfile.TemporaryDirectory() as name:
        os.environ[SOURCE] = os.environ[DESTINATION] = f"{server}/postgres"
        with duckdb.connect(Path(name, "rows.duckdb")) as warehouse:
            warehouse.execute(ROWS.format(rows=options.rows))
        print(f"| {options.rows:,} rows | Stallwise | Bare ADBC | Ratio | Peak memory |\n|---|---|---|---|---|")
        for case, (own, bare, is_loaded) in CASES.items():
            found = [[alone(work, Path(name), is_loaded) for work in (own, bare)] for _ in range(options.repeats)]
            seconds, bare_seconds = (statistics.median(pair[side][0] for pair in found) for side in (0, 1))
            peak = max(pair[0][1] for pair in found)
            print(f"| {case} | {seconds:.2f} s | {bare_seconds:.2f} s | {seconds / bare_seconds:.2f} | {peak:.2f} GB |")


if __name__ == "__main__":
    main()
