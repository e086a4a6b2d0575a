"""The setting memory_gb on the library's side: batch sizes, and refusing work that cannot fit."""

import math
from contextlib import suppress
from functools import cache

import duckdb
import pyarrow as pa

from stallwise.errors import UserError
from stallwise.warehouse import Relation, Session, Settings, literal

# dbt and the libraries take this much before any data.
BASE_BYTES = 0.7e9
# Batches have their full size with this much, and shrink in proportion below.
AMPLE_BYTES = 4e9
IDLE_DUCKDB = "200MB"

_given_bytes: float | None = None


def use_memory(settings: Settings) -> None:
    global _given_bytes
    _given_bytes = settings["memory_gb"] and settings["memory_gb"] * 1e9


def batch_rows(ample_rows: int) -> int:
    return max(int(ample_rows * min(_allowed_bytes() / AMPLE_BYTES, 1)), 1)


def require_memory(doing: str, rows: Relation, row_bytes: str, more_bytes: float = 0) -> None:
    """`row_bytes` is SQL for what one of the rows costs at the peak of the work, rounded up from large inputs."""
    [(count, total)] = rows.aggregate(f"count(*), coalesce(sum({row_bytes}), 0)::double").fetchall()
    needed = BASE_BYTES + total + more_bytes
    if needed > _allowed_bytes():
        limit = "memory_gb is" if _given_bytes else "memory_gb is unset, which on this machine means"
        raise UserError(
            f"{doing} on {count:,} rows needs about {needed / 1e9:.1f} GB, and {limit} {_allowed_bytes() / 1e9:.3g}. "
            f"Set memory_gb to {math.ceil(needed / 1e9)} or more on a machine that has it, or give fewer rows."
        )


def release_memory(session: Session) -> None:
    """DuckDB keeps what it has read or written until it reaches its limit, and Arrow keeps what it has freed."""
    pa.default_memory_pool().release_unused()
    with session.cursor() as cursor:
        [(limit,)] = cursor.execute("select current_setting('memory_limit')").fetchall()
        # It refuses a limit below what is in use, after giving up all that it can.
        with suppress(duckdb.OutOfMemoryException):
            cursor.execute(f"set memory_limit = '{IDLE_DUCKDB}'")
        cursor.execute(f"set memory_limit = {literal(limit)}")


def _allowed_bytes() -> float:
    return _given_bytes or _machine_bytes()


@cache
def _machine_bytes() -> float:
    """DuckDB's default limit is 80% of the machine's memory, or of the container's."""
    with duckdb.connect() as fresh:
        return fresh.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()[0][0]
