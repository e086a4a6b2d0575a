"""Progress lines for steps that take more than a few seconds."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("stallwise")

QUIET_SECONDS = 3.0
REPEAT_SECONDS = 15.0


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Say what is going on once it has taken a while, and again at intervals. A quick step says nothing."""
    started, finished = time.monotonic(), threading.Event()

    def report() -> None:
        wait = QUIET_SECONDS
        while not finished.wait(wait):
            log.info("%s (%.0f s so far)", doing, time.monotonic() - started)
            wait = REPEAT_SECONDS

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()
