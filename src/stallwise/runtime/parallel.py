"""Threads for NumPy, SciPy and Arrow calls, which release the interpreter."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 8)
_thread = threading.local()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, initializer=keep_to_one_thread)


# A web server's forked worker has none of its parent's threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in the items' order, so the number of cores changes no sum. A call within `work` adds no threads."""
    items = list(items)
    if len(items) < 2 or getattr(_thread, "is_alone", False):
        return [work(item) for item in items]
    return list(_threads().map(work, items))


def openmp_threads() -> int:
    """For a library that must be given a number. Spark sets the variable in its workers, which fill the cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(THREADS, int(limit)) if limit.isdecimal() and int(limit) else THREADS


def keep_to_one_thread() -> None:
    """For a thread or process that is one of several which fill the cores already."""
    _thread.is_alone = True


@contextmanager
def in_this_thread() -> Iterator[None]:
    """For work so small that handing it to other threads takes longer than doing it."""
    was_alone, _thread.is_alone = getattr(_thread, "is_alone", False), True
    try:
        yield
    finally:
        _thread.is_alone = was_alone


def one_thread_each() -> AbstractContextManager[object]:
    """For parallel work that multiplies matrices, whose library would otherwise start threads of its own in each."""
    return nullcontext() if getattr(_thread, "is_alone", False) else _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    return ThreadpoolController()
