"""How dbt reaches the library: through the first Python model, and through SQL functions that the hooks call."""

from collections.abc import Callable

from stallwise.runtime.database import Relation, Session, has_relation
from stallwise.runtime.errors import UserError, plain_errors
from stallwise.runtime.project import Settings
from stallwise.warehouse.build_end import end_build
from stallwise.warehouse.build_start import resume_build, start_build
from stallwise.warehouse.change_gate import check_input
from stallwise.warehouse.dbt_process import is_dry_run, root_connection
from stallwise.warehouse.invocation import SETTINGS_NODE, Invocation
from stallwise.warehouse.last_words import last_words
from stallwise.warehouse.settings import read_settings, settings_row
from stallwise.warehouse.state import open_state

Hook = Callable[[Session, Invocation, Settings], None]


def check_changes(session: Session, invocation: Invocation, settings: Settings) -> None:
    if invocation.staged and not is_dry_run():
        name, relation = invocation.staged
        check_input(session, name, session.sql(f"from {relation}"), settings["accept_changes"])


HOOKS: dict[str, Hook] = {f"stallwise_{hook.__name__}": hook for hook in (resume_build, check_changes, end_build)}


def build_settings(session: Session) -> Relation:
    """The model of that name, whose pre-hook has put the invocation into a variable."""
    [(described,)] = session.execute("select getvariable('stallwise_invocation')").fetchall()
    last_words()
    has_plugin = not register_hooks(root_connection())
    with plain_errors(), session.cursor() as cursor:
        settings = start_build(cursor, Invocation.parse(described), has_plugin)
    # dbt would write an Arrow table on another cursor, unseen by the transaction that the pre-hook began.
    return session.from_arrow(settings_row(settings))


def register_hooks(connection: Session) -> bool:
    """Returns whether they were missing. `connection` must stay open until the command ends."""
    if connection.execute("from duckdb_functions() where function_name in ?", [list(HOOKS)]).fetchall():
        return False
    for name, hook in HOOKS.items():
        connection.create_function(name, _as_sql_function(connection, hook), side_effects=True)
    return True


def _as_sql_function(connection: Session, hook: Hook) -> Callable[[str], str]:
    def call(described: str) -> str:
        """Returns why the command must fail, if it must: DuckDB would bury an exception's message."""
        invocation = Invocation.parse(described)
        were_settings_refused = any(
            result.unique_id == SETTINGS_NODE and not result.has_passed for result in invocation.results
        )
        with connection.cursor() as session:
            try:
                if not were_settings_refused and has_relation(session, invocation.settings_relation):
                    open_state(session)
                    hook(session, invocation, read_settings(session.sql(f"from {invocation.settings_relation}")))
            except UserError as error:
                return str(error)
        return ""

    return call
