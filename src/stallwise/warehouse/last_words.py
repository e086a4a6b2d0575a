"""What Stallwise has to say after dbt's own closing lines: the summary of a build, and why it stopped."""

from dataclasses import dataclass, field
from typing import Any

from stallwise.runtime.progress import log

# What comes before Stallwise's own sentence in an error of a Python model, and of SQL or a macro.
MARKS = ("UserError: ", "Stallwise: ")


@dataclass
class LastWords:
    """A callback for the events of one dbt command."""

    summary: list[str] = field(default_factory=list)
    stops: list[str] = field(default_factory=list)

    def __call__(self, event: Any) -> None:
        if event.info.name in ("RunResultError", "MainEncounteredError"):
            self.stops += filter(None, [own_sentence(event.info.msg)])
        elif event.info.name == "CommandCompleted":
            for line in [*self.summary, *(f"Stopped: {stop}" for stop in dict.fromkeys(self.stops))]:
                # Users' text must not steer the terminal.
                log.info("%s", "".join(character if character.isprintable() else " " for character in line))


def last_words() -> LastWords:
    """Those of the running command. dbt drops its callbacks before the next."""
    from dbt_common.events.event_manager_client import get_event_manager

    callbacks = get_event_manager().callbacks
    if not any(isinstance(callback, LastWords) for callback in callbacks):
        # The list itself may be that of a program which runs dbt, and would then serve its next command too.
        get_event_manager().callbacks = callbacks = [*callbacks, LastWords()]
    return next(callback for callback in callbacks if isinstance(callback, LastWords))


def own_sentence(message: str) -> str | None:
    """Stallwise's part of an error, without the frames that dbt and DuckDB put around it."""
    for mark in MARKS:
        if mark in message:
            return message.rsplit(mark, 1)[1].splitlines()[0]
    return None
