"""A database that an environment variable names, through its ADBC driver."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module, util
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from stallwise.runtime.errors import UserError

SOURCE, DESTINATION = "STALLWISE_SOURCE", "STALLWISE_DESTINATION"

# Strict, since a driver that misreads an address quotes the pieces, and a piece of a password cannot be recognised.
_ENCODED = r"(?:[^\s%@/?#]|%[0-9a-fA-F]{2})*"
_ADDRESS = re.compile(
    rf"(?P<scheme>[a-z]+)://(?:(?P<user>{_ENCODED})@)?(?P<place>[^\s@?#]*)(?:\?(?P<options>{_ENCODED}(?:/{_ENCODED})*))?"
)
_SECRET_OPTION = re.compile(r"(?:^|&)[^=&]*(?:pass|secret|token|key)[^=&]*=([^&]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Database:
    variable: str
    driver: str
    # The address without its user, password and options.
    name: str
    address: str = field(repr=False)
    secrets: list[str] = field(repr=False)

    @classmethod
    def named_by(cls, variable: str) -> "Database":
        address = os.environ.get(variable, "").strip()
        if not (parts := _ADDRESS.fullmatch(address)):
            raise UserError(
                f"The environment variable {variable} {'is no address' if address else 'is not set'}. Write it as "
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any @ / ? # % or space in the password "
                "percent-encoded."
            )
        driver = "postgresql" if parts["scheme"] == "postgres" else parts["scheme"]
        if not util.find_spec(f"adbc_driver_{driver}"):
            raise UserError(f"{variable} needs the driver of {driver}. Run: pip install adbc-driver-{driver}")
        written = [(parts["user"] or "").partition(":")[2], *_SECRET_OPTION.findall(parts["options"] or "")]
        secrets = sorted(filter(None, {*written, *map(unquote, written)}), key=len, reverse=True)
        return cls(variable, driver, f"{driver}://{parts['place']}", address, secrets)

    @property
    def is_postgres(self) -> bool:
        return self.driver == "postgresql"

    @contextmanager
    def transaction(self) -> Iterator[Any]:
        """A cursor. Its work is committed only if the block ends well."""
        with import_module(f"adbc_driver_{self.driver}.dbapi").connect(self.address) as connection:
            with connection.cursor() as cursor:
                yield cursor
            connection.commit()

    @contextmanager
    def stopping(self, what_failed: str, way_out: str) -> Iterator[None]:
        """Turns the driver's errors into one line without secrets."""
        from adbc_driver_manager import Error

        try:
            yield
        except (Error, pa.ArrowException, OSError) as error:
            said = str(error)
            for secret in self.secrets:
                said = said.replace(secret, "***")
            said = re.sub(r"^[A-Z_]+: |\[libpq\] ", "", " ".join(said.partition("Query was:")[0].split()))
            raise UserError(f"{what_failed}. {way_out} {self.name} says: {said}") from None
