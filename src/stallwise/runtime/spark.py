"""Batches as Parquet files in a shared folder, with one Spark task for each. Spark schedules and retries them."""

import os
import shutil
import socket
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq

from stallwise.runtime.code_version import code_fingerprint
from stallwise.runtime.engine import BatchTask
from stallwise.runtime.errors import UserError
from stallwise.runtime.parallel import keep_to_one_thread
from stallwise.runtime.progress import log, step
from stallwise.runtime.serialization import Part, from_parts, to_parts

DEFAULT_PORTS = {"spark": 7077, "sc": 15002}
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class SparkEngine:
    address: str
    # One that the workers share. None stands for this machine's temporary folder.
    folder: str | None

    def map(self, task: BatchTask, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        parent = Path(self.folder).expanduser().resolve() if self.folder else None
        if parent and not parent.is_dir():
            raise UserError(f"spark_folder is {self.folder}, which is no folder.")
        with tempfile.TemporaryDirectory(prefix="stallwise-", dir=parent) as name:
            job, count = Path(name), 0
            if parent:
                # The workers may run as another user, whom the shared folder lets in.
                shutil.copymode(parent, job)
            for count, batch in enumerate(batches, start=1):
                pq.write_table(batch, job / f"batch-{count}.parquet")
            if not count:
                return
            _write_task(job, task)
            with step(f"Spark is running {count} batches"):
                numbers = _session(self.address).range(1, count + 1, numPartitions=count)
                run = partial(_run_batches, job, type(task), code_fingerprint())
                outcomes = numbers.mapInArrow(lambda batches: run(batches), "problem string").collect()
            for problem in filter(None, (outcome.problem for outcome in outcomes)):
                raise UserError(problem)
            log.debug("Spark ran %d batches of %s", count, type(task).__name__)
            for number in range(1, count + 1):
                yield pq.read_table(job / f"result-{number}.parquet")


def require_reachable(address: str) -> None:
    """Spark itself keeps trying for minutes. An address may list several masters, of which one must answer."""
    scheme, _, places = address.partition("://")
    if scheme not in DEFAULT_PORTS:
        return
    for place in places.partition("/")[0].split(","):
        try:
            parts = urlsplit(f"//{place}")
            socket.create_connection((parts.hostname, parts.port or DEFAULT_PORTS[scheme]), CONNECT_SECONDS).close()
        except (OSError, ValueError) as error:
            problem = f"{place} ({error})"
        else:
            return
    raise UserError(f"Spark cannot be reached at {problem}. Start it, correct spark_address, or set engine: local.")


@cache
def _session(address: str) -> Any:
    if not find_spec("pyspark"):
        raise UserError("engine is spark, which needs PySpark. Run `make spark`, or install the extra `spark`.")
    from pyspark.sql import SparkSession

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.Builder().appName("Stallwise")
    try:
        if address.startswith("sc://"):
            return builder.remote(address).getOrCreate()
        # The driver's web page would open a port to anyone.
        builder = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
        return builder.master(address).getOrCreate()
    except Exception as error:  # those of PySpark, Py4J and gRPC share no base class
        said = " ".join(str(error).splitlines()[:2])
        raise UserError(f"Spark did not start at {address}. A master needs Java 17 here. {said}") from None


def _write_task(job: Path, task: BatchTask) -> None:
    (job / "task").mkdir()
    for name, part in to_parts(task):
        (job / "task" / f"{quote(name, safe='')}.{part.format}").write_bytes(part.content)


@lru_cache(maxsize=1)
def _read_task(job: Path, kind: type[BatchTask]) -> BatchTask:
    """Spark keeps a worker's Python process between tasks, so each job is read once."""
    files = (job / "task").iterdir()
    return from_parts(kind, {unquote(file.stem): Part(file.suffix[1:], file.read_bytes()) for file in files})


def _run_batches(
    job: Path, kind: type[BatchTask], fingerprint: str, numbers: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for number in (number for batch in numbers for number in batch["id"].to_pylist()):
        yield pa.record_batch({"problem": [_run_batch(job, kind, fingerprint, number)]})


def _run_batch(job: Path, kind: type[BatchTask], fingerprint: str, number: int) -> str:
    """On a worker. Returns what the user must set right, if anything."""
    if fingerprint != code_fingerprint():
        return "Spark's workers have other versions of Stallwise or its libraries. Install the same ones there."
    if not os.access(job, os.R_OK | os.W_OK):
        return f"Spark's workers cannot read and write {job}. Set spark_folder to a folder that all of them share."
    keep_to_one_thread()
    result = _read_task(job, kind)(pq.read_table(job / f"batch-{number}.parquet"))
    # A task may be run twice, or killed as it writes.
    unfinished = job / uuid.uuid4().hex
    pq.write_table(result, unfinished)
    unfinished.replace(job / f"result-{number}.parquet")
    return ""
