import uuid

import pytest
from adbc_driver_postgresql import dbapi
from servers import postgres_server, s3_server


class Postgres:
    def __init__(self, address):
        self.address = address

    def connect(self, **options):
        return dbapi.connect(self.address, **options)

    def run(self, *statements):
        """The rows of the last."""
        with self.connect(autocommit=True) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()

    def load(self, name, rows):
        with self.connect(autocommit=True) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, rows)


@pytest.fixture(scope="session")
def server():
    with postgres_server() as address:
        yield address


@pytest.fixture
def postgres(server, monkeypatch):
    """A new database, as both the source and the destination."""
    name = f"shop_{uuid.uuid4().hex}"
    Postgres(f"{server}/postgres").run(f"create database {name}")
    for variable in ("STALLWISE_SOURCE", "STALLWISE_DESTINATION"):
        monkeypatch.setenv(variable, f"{server}/{name}")
    return Postgres(f"{server}/{name}")


@pytest.fixture(scope="module")
def s3():
    with s3_server() as client:
        yield client
