"""The two ways in which work stops for a reason that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """The input, a setting or the machine needs the user's attention. The message says what to do."""


class TooLittleData(Exception):
    """An analysis lacks its input, or has too little of it. The message is the reason in model_runs."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """dbt prints every frame of an exception and its causes, which buries a message meant for the user."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error)) from None
