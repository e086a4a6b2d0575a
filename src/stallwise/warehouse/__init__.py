"""Settings, state and publishing: the only code that knows dbt or the schema stallwise_state."""

import logging

from stallwise.runtime.progress import log


class _DbtLog(logging.Handler):
    """Python's logging reaches neither dbt's terminal nor dbt.log."""

    def emit(self, record: logging.LogRecord) -> None:
        from dbt.adapters.events.logging import AdapterLogger

        logger = AdapterLogger("Stallwise")
        # The adapter's logger formats its message with str.format, and a path may hold braces.
        (logger.info if record.levelno >= logging.INFO else logger.debug)("{}", record.getMessage())


log.addHandler(_DbtLog())
log.setLevel(logging.DEBUG)
# A library that gives the root logger a handler would have every line printed twice.
log.propagate = False
