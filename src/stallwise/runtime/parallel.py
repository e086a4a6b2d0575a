"""Threads for NumPy, SciPy and Arrow calls, which release the interpreter."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_thread = threading.local()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(CORES, 8), initializer=keep_to_one_thread)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in the items' order, so the number of cores changes no sum. A call within `work` adds no threads."""
    items = list(items)
    if len(items) < 2 or getattr(_thread, "is_alone", False):
        return [work(item) for item in items]
    return list(_threads().map(work, items))


def keep_to_one_thread() -> None:
    """For a thread or process that is one of several which fill the cores already."""
    _thread.is_alone = True


def one_thread_each() -> AbstractContextManager[object]:
    """For parallel work that multiplies matrices, whose library would otherwise start threads of its own in each."""
    return nullcontext() if getattr(_thread, "is_alone", False) else _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    return ThreadpoolController()
