"""The setting memory_gb on the library's side: the sizes of batches and samples, and refusing what cannot fit."""

import gc
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import duckdb
import pyarrow as pa

from stallwise.runtime.database import Relation, Session, literal
from stallwise.runtime.errors import UserError

# dbt and the libraries take this much before any data.
BASE_BYTES = 0.7e9
# Batches have their full size with this much, and shrink in proportion below.
AMPLE_BYTES = 4e9
IDLE_DUCKDB = "200MB"
# A fit is refused rather than left with a smaller sample.
MIN_SAMPLE_ROWS = 1000
COLLECTED_OBJECTS = 50_000


@dataclass(frozen=True)
class MemoryBudget:
    # None stands for 80% of the machine's memory.
    gigabytes: float | None = None

    @property
    def bytes(self) -> float:
        return self.gigabytes * 1e9 if self.gigabytes else _machine_bytes()

    @property
    def work_bytes(self) -> float:
        return self.bytes - BASE_BYTES

    def batch_rows(self, ample_rows: int) -> int:
        return max(int(ample_rows * min(self.bytes / AMPLE_BYTES, 1)), 1)

    def require(self, doing: str, rows: Relation, row_bytes: str, more_bytes: float = 0) -> None:
        """`row_bytes` is SQL for what one of the rows costs at the peak of the work, rounded up from large inputs."""
        count, total = _cost(rows, row_bytes)
        self._require(f"{doing} on {count:,} rows", total + more_bytes)

    def affordable_share(self, doing: str, rows: Relation, row_bytes: str, more_bytes: float = 0) -> float:
        """As `require`, for work that can do with a sample: the share of the rows that fits beside `more_bytes`."""
        count, total = _cost(rows, row_bytes)
        least = total * min(MIN_SAMPLE_ROWS / max(count, 1), 1)
        self._require(f"{doing}, even on a sample of its {count:,} rows,", least + more_bytes)
        return min((self.work_bytes - more_bytes) / total, 1) if total else 1

    def _require(self, work: str, its_bytes: float) -> None:
        needed = BASE_BYTES + its_bytes
        if needed > self.bytes:
            limit = "memory_gb is" if self.gigabytes else "memory_gb is unset, which on this machine means"
            raise UserError(
                f"{work} needs about {needed / 1e9:.1f} GB, and {limit} {self.bytes / 1e9:.3g}. "
                f"Set memory_gb to {math.ceil(needed / 1e9)} or more on a machine that has it, or give fewer rows."
            )


def _cost(rows: Relation, row_bytes: str) -> tuple[int, float]:
    [(count, total)] = rows.aggregate(f"count(*), coalesce(sum({row_bytes}), 0)::double").fetchall()
    return count, total


def release_memory(session: Session) -> None:
    """DuckDB keeps what it has read or written until it reaches its limit, and Arrow keeps what it has freed."""
    gc.collect(1)
    pa.default_memory_pool().release_unused()
    with session.cursor() as cursor:
        [(shown,)] = cursor.execute("select current_setting('memory_limit')").fetchall()
        # DuckDB cuts the limit to one decimal, so that 18.3 GiB, once set, shows as 18.2. 18.301 shows as 18.3.
        limit = re.sub(r"\.\d", r"\g<0>01", shown)
        # It refuses a limit below what is in use, after giving up all that it can.
        with suppress(duckdb.OutOfMemoryException):
            cursor.execute(f"set memory_limit = '{IDLE_DUCKDB}'")
        cursor.execute(f"set memory_limit = {literal(limit)}")


@cache
def collect_less_often() -> None:
    """Searching dbt's own objects for cycles, again and again, takes a fifth of a build that has nothing to do."""
    gc.freeze()
    gc.set_threshold(COLLECTED_OBJECTS)


@cache
def _machine_bytes() -> float:
    """DuckDB's default limit is 80% of the machine's memory, or of the container's."""
    with duckdb.connect() as fresh:
        return fresh.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()[0][0]
