"""Creating the state, migrating it from an earlier format, and writing to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError

# from_format_N.sql, beside this file, migrates format N to the next.
FORMAT_VERSION, FIRST_RELEASED_FORMAT = 3, 2


def stored_format(session: Session) -> int | None:
    """None for a warehouse that has no state yet."""
    table = """
        from duckdb_tables()
        where (database_name, schema_name, table_name) = (current_database(), 'stallwise_state', 'format')
    """
    if not session.execute(table).fetchall():
        return None
    return session.execute("select max(version) from stallwise_state.format").fetchall()[0][0]


def open_state(session: Session) -> None:
    """Creates or migrates the state, and refuses a format that this release does not know."""
    found = stored_format(session) or FORMAT_VERSION
    if found > FORMAT_VERSION:
        raise UserError(
            f"This warehouse is in format {found}, from a later release than this one (format {FORMAT_VERSION}). "
            "Upgrade Stallwise, or set STALLWISE_WAREHOUSE to another file."
        )
    if found < FIRST_RELEASED_FORMAT:
        raise UserError(f"This warehouse is in format {found}, of no release. Set STALLWISE_WAREHOUSE to another file.")
    with state_transaction(session) as state:
        for script in [*(f"from_format_{version}.sql" for version in range(found, FORMAT_VERSION)), "state.sql"]:
            state.execute(Path(__file__).with_name(script).read_text(encoding="utf-8"))
        state.execute("delete from stallwise_state.format")
        state.execute("insert into stallwise_state.format values (?)", [FORMAT_VERSION])


@contextmanager
def state_transaction(session: Session) -> Iterator[Session]:
    """A transaction of its own. It sees all that is committed, and commits even if dbt then rolls the model back."""
    with session.cursor() as cursor:
        cursor.begin()
        yield cursor
        cursor.commit()
