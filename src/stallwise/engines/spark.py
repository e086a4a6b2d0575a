"""Batches as Parquet files in a shared folder, with one Spark task for each. Spark schedules and retries them."""

import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stallwise.code_version import code_fingerprint
from stallwise.engines.batches import Work
from stallwise.errors import UserError
from stallwise.modelling.interface import Model
from stallwise.modelling.parts import decode_part, encode_part
from stallwise.parallel import keep_to_one_thread
from stallwise.progress import log, step

# Spark keeps a worker's Python process between tasks, which then prepares each job once.
_prepared: dict[Path, Callable[[pa.Table], pa.Table]] = {}


def on_spark(
    address: str, folder: str | None, work: Work, shared: Model, batches: Iterable[pa.Table]
) -> Iterator[pa.Table]:
    parent = Path(folder).expanduser().resolve() if folder else None
    if parent and not parent.is_dir():
        raise UserError(f"spark_folder is {folder}, which is no folder.")
    with tempfile.TemporaryDirectory(prefix="stallwise-", dir=parent) as name:
        job, count = Path(name), 0
        if parent:
            # The workers may run as another user, whom the shared folder lets in.
            shutil.copymode(parent, job)
        for count, batch in enumerate(batches, start=1):
            pq.write_table(batch, job / f"batch-{count}.parquet")
        if not count:
            return
        (job / "shared").mkdir()
        for key, part in shared.items():
            part_format, content = encode_part(part)
            (job / "shared" / f"{key}.{part_format}").write_bytes(content)
        with step(f"Spark is running {count} batches"):
            tasks = _session(address).range(1, count + 1, numPartitions=count)
            outcomes = tasks.mapInArrow(_task(job, work, code_fingerprint()), "problem string").collect()
        for problem in filter(None, (outcome.problem for outcome in outcomes)):
            raise UserError(problem)
        log.debug("Spark ran %d batches of %s", count, getattr(work, "func", work).__name__)
        for number in range(1, count + 1):
            yield pq.read_table(job / f"result-{number}.parquet")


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


def _task(job: Path, work: Work, fingerprint: str) -> Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]:
    def run(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (number for batch in numbers for number in batch["id"].to_pylist()):
            yield pa.record_batch({"problem": [_run_batch(job, work, fingerprint, number)]})

    return run


def _run_batch(job: Path, work: Work, fingerprint: str, number: int) -> str:
    """On a worker. Returns what the user must set right, if anything."""
    if fingerprint != code_fingerprint():
        return "Spark's workers have other versions of Stallwise or its libraries. Install the same ones there."
    if not os.access(job, os.R_OK | os.W_OK):
        return f"Spark's workers cannot read and write {job}. Set spark_folder to a folder that all of them share."
    keep_to_one_thread()
    if job not in _prepared:
        _prepared.clear()
        _prepared[job] = work({file.stem: decode_part(file.suffix[1:], file.read_bytes()) for file in job.glob("*/*")})
    result = _prepared[job](pq.read_table(job / f"batch-{number}.parquet"))
    # A task may be run twice, or killed as it writes.
    unfinished = job / uuid.uuid4().hex
    pq.write_table(result, unfinished)
    unfinished.replace(job / f"result-{number}.parquet")
    return ""
