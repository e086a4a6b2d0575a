"""The start of a command. Everything that can refuse a build does so here, before a table is touched."""

import os
from pathlib import Path

import yaml

from stallwise.runtime.code_version import code_fingerprint, digest
from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log
from stallwise.runtime.project import Settings
from stallwise.runtime.spark import require_reachable
from stallwise.warehouse.dbt_process import is_dry_run
from stallwise.warehouse.destinations import postgres_destination
from stallwise.warehouse.downloads import Downloads
from stallwise.warehouse.invocation import Invocation
from stallwise.warehouse.ledger import forget_results
from stallwise.warehouse.loads import protect_real_data
from stallwise.warehouse.model_store import require_stored
from stallwise.warehouse.publish import publishing_format, require_own_folder
from stallwise.warehouse.settings import check_settings, project_var_names, refuse_unknown
from stallwise.warehouse.state import open_state

CHECK_ONLY_VARIABLE = "STALLWISE_CHECK_ONLY"
# DuckDB spills to disk beyond its limit, and Python needs the rest.
DUCKDB_SHARE, DUCKDB_BYTES_PER_CORE = 0.45, 1_800_000_000


def start_build(session: Session, invocation: Invocation, has_plugin: bool) -> Settings:
    """Checks the vars, and readies the state for a build with them."""
    _refuse_unknown_vars(invocation)
    given = Downloads.afresh(session, "settings").of_settings(yaml.safe_load(invocation.given_vars))
    settings = check_settings(given, Path(invocation.project))
    settings |= {"given_vars": invocation.given_vars, "is_check": bool(os.environ.get(CHECK_ONLY_VARIABLE))}
    settings["build_key"] = digest(settings, code_fingerprint(), is_dry_run())
    # `dbt test` runs no Python model, so only the plugin can publish after it.
    if invocation.command == "run" and not has_plugin and publishing_format(settings, invocation) != "none":
        advice = "To publish, add `plugins: [{module: stallwise.plugin}]` to the output in profiles.yml."
        if settings["publish"] != "auto":
            raise UserError(advice)
        log.info(advice)
    open_state(session)
    if settings["is_demo"]:
        protect_real_data(session)
    require_stored(session, settings["pinned_runs"])
    if not settings["is_check"] and not is_dry_run():
        require_own_folder(session, invocation, settings)
        if settings["publish"] == "postgres" and invocation.command == "build":
            postgres_destination()
        if settings["engine"] == "spark":
            require_reachable(settings["spark_address"])
    _prepare_session(session, invocation, settings)
    return settings


def resume_build(session: Session, invocation: Invocation, settings: Settings) -> None:
    """For a command that skips build_settings, and so has the settings of the last build."""
    _refuse_unknown_vars(invocation)
    _prepare_session(session, invocation, settings)


def _prepare_session(session: Session, invocation: Invocation, settings: Settings) -> None:
    forget_results(session, invocation.selected)
    if invocation.command != "test" or invocation.is_standalone:
        _limit_duckdb(session, settings["memory_gb"], invocation.is_standalone)


def _refuse_unknown_vars(invocation: Invocation) -> None:
    """In a host project they may be its own."""
    if invocation.is_standalone:
        refuse_unknown([*invocation.command_line_vars, *project_var_names(Path(invocation.root_project))])


def _limit_duckdb(session: Session, memory_gb: float | None, is_standalone: bool) -> None:
    """The limit is the whole process's, so a host project keeps its own unless memory_gb is set."""
    [(current, threads)] = session.execute(
        "select parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
    ).fetchall()
    if memory_gb or is_standalone:
        wanted = int(DUCKDB_SHARE * 1e9 * memory_gb) if memory_gb else DUCKDB_BYTES_PER_CORE * max(2, threads)
        if wanted < current:
            session.execute(f"set memory_limit = {literal(f'{wanted}B')}")
