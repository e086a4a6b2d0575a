"""Work that is done a batch at a time, in this process or on Spark's workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pyarrow as pa

from stallwise.modelling.interface import Model
from stallwise.warehouse import Settings

# Takes what all batches share, and returns what is done to each. Spark's workers import it by its name.
Work = Callable[[Model], Callable[[pa.Table], pa.Table]]


def _here(work: Work, shared: Model, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    return map(work(shared), batches)


_engine: Callable[[Work, Model, Iterable[pa.Table]], Iterator[pa.Table]] = _here


def use_engine(settings: Settings) -> None:
    global _engine
    _engine = _here
    if settings["engine"] == "spark":
        from stallwise.engines.spark import on_spark

        _engine = partial(on_spark, settings["spark_address"], settings["spark_folder"])


def map_batches(work: Work, shared: Model, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """One result for each batch, in their order."""
    return _engine(work, shared, batches)
