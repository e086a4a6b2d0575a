"""Writing published.duckdb beside the warehouse. It is whole before it takes the place of the last one."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from stallwise.runtime.database import Session, literal, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings
from stallwise.warehouse.invocation import Invocation, Node
from stallwise.warehouse.ledger import sound_marts

FILE, PARQUET_FOLDER = "published.duckdb", "published_parquet"
# What the file holds, which can be read while a reader has a lock on the file itself.
CONTENTS = "published.json"
# BI drivers lag behind DuckDB, and cannot open a file in its newest format.
STORAGE_VERSION = "v1.4.0"
# Users' refused text stays in the warehouse. The views of the state are always current.
NEVER, ALWAYS = {"rejected_rows"}, {"model_runs", "model_metrics", "input_changes"}


def publishing_format(settings: Settings, invocation: Invocation) -> str:
    if settings["is_check"]:
        return "none"
    if settings["publish"] == "auto":
        return "duckdb" if invocation.is_standalone else "none"
    return settings["publish"]


def require_own_folder(session: Session, invocation: Invocation, settings: Settings) -> None:
    """Stops a build that would replace what another warehouse or target has published. The demo publishes nothing."""
    warehouse = _warehouse_file(session)
    if not warehouse or publishing_format(settings, invocation) == "none":
        return
    if warehouse.name == FILE:
        raise UserError(f"The warehouse is named {FILE}, which is the name of its published copy. Rename it.")
    if (owner := _other_owner(warehouse, invocation)) and not settings["is_demo"]:
        raise UserError(
            f"{warehouse.with_name(FILE)} is published from {owner}. Give this warehouse a folder of its own, or set "
            f"publish: none. To replace that file, delete it and {CONTENTS}."
        )


def publish(session: Session, invocation: Invocation, settings: Settings) -> str:
    """Returns a line for the log, or nothing."""
    file_format, marts = publishing_format(settings, invocation), invocation.marts
    if file_format == "none" or invocation.command == "run":
        return ""
    if not all(result.has_passed for result in invocation.results):
        return f"Something failed, so {FILE} stays as it was"
    names, warehouse = sound_marts(session, invocation) - NEVER, _warehouse_file(session)
    if not names - ALWAYS or not warehouse:
        return "No mart in a warehouse file is both built from the latest input and tested, so nothing is published"
    require_own_folder(session, invocation, settings)

    folder, names = warehouse.parent, names | ALWAYS
    [(dataset, is_demo)] = session.sql("select dataset, is_demo from stallwise_state.latest_load").fetchall()
    if earlier := _read_contents(folder):
        if is_demo and (not earlier["is_demo"] or _other_owner(warehouse, invocation)):
            return f"{FILE} holds {earlier['dataset']} from another build, and the demo does not replace it"
        if lost := sorted(set(earlier["tables"]) & marts.keys() - names):
            return f"{FILE} stays as it was, until these are built from the latest input and tested: {', '.join(lost)}"
    contents = {"dataset": dataset, "is_demo": is_demo, "tables": sorted(names)}
    contents |= {"warehouse": warehouse.name, "schema": invocation.marts_schema}
    try:
        _write(session, folder, [marts[name] for name in sorted(names)], contents, file_format == "parquet")
    except (OSError, duckdb.Error) as error:
        raise UserError(
            f"{FILE} could not be written, and stays as it was. Make room or allow writing there, and run `dbt test`. "
            f"The cause: {error}"
        ) from None
    return f"Published {len(names)} tables to {folder / FILE}"


def _warehouse_file(session: Session) -> Path | None:
    query = "select path from duckdb_databases() where database_name = current_database()"
    [(path,)] = session.execute(query).fetchall()
    return Path(path) if path else None


def _read_contents(folder: Path) -> dict[str, Any] | None:
    if not (folder / FILE).exists() or not (folder / CONTENTS).exists():
        return None
    with suppress(OSError, ValueError):
        match contents := json.loads((folder / CONTENTS).read_bytes()):
            case {"dataset": str(), "is_demo": bool(), "tables": list()}:
                return contents
    raise UserError(f"{folder / CONTENTS} is damaged. Delete it, and the next passing build replaces {FILE}.")


def _other_owner(warehouse: Path, invocation: Invocation) -> str | None:
    """A warehouse that is gone, as a renamed one is, owns nothing."""
    earlier = _read_contents(warehouse.parent) or {}
    name, schema = earlier.get("warehouse", warehouse.name), earlier.get("schema", invocation.marts_schema)
    is_other = (name, schema) != (warehouse.name, invocation.marts_schema)
    return f"the schema {schema} of {name}" if is_other and warehouse.with_name(name).exists() else None


def _write(session: Session, folder: Path, marts: list[Node], contents: object, with_parquet: bool) -> None:
    draft = folder / ".published_draft"
    shutil.rmtree(draft, ignore_errors=True)
    (draft / PARQUET_FOLDER).mkdir(parents=True)
    try:
        _copy_marts(session, draft / FILE, marts)
        for mart in marts if with_parquet else []:
            session.execute(
                f"copy (from {mart.relation}) to {literal(f'{draft / PARQUET_FOLDER / mart.name}.parquet')}"
            )
        (draft / CONTENTS).write_text(json.dumps(contents, indent=1), encoding="utf-8")
        # A reader that wrote to the last file may have left its log, which DuckDB would replay on the new one.
        (folder / f"{FILE}.wal").unlink(missing_ok=True)
        for file in [draft / FILE, draft / CONTENTS, *(draft / PARQUET_FOLDER).iterdir()]:
            with file.open("r+b") as written:
                os.fsync(written.fileno())
            (folder / file.relative_to(draft)).parent.mkdir(exist_ok=True)
            file.replace(folder / file.relative_to(draft))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _copy_marts(session: Session, file: Path, marts: list[Node]) -> None:
    session.execute(f"attach {literal(str(file))} as stallwise_draft (storage_version '{STORAGE_VERSION}')")
    try:
        with session.cursor() as draft:
            draft.execute("use stallwise_draft; begin; create schema marts")
            for mart in marts:
                table = f"marts.{quoted(mart.name)}"
                draft.execute(f"create table {table} as from {mart.relation}")
                draft.execute(f"comment on table {table} is {literal(mart.description)}")
                for column, description in (mart.column_descriptions or {}).items():
                    draft.execute(f"comment on column {table}.{quoted(column)} is {literal(description)}")
                if mart.stored_macro:
                    draft.execute(mart.stored_macro)
            draft.execute("commit; checkpoint stallwise_draft")
    finally:
        session.execute("detach stallwise_draft")
