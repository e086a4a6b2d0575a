"""Writing published.duckdb beside the warehouse. It is whole before it takes the place of the last one."""

import json
import os
import shutil
from pathlib import Path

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
# Users' refused text stays in the warehouse. The two views of the runs are always current.
NEVER, ALWAYS = {"rejected_rows"}, {"model_runs", "model_metrics"}


def publishing_format(settings: Settings, invocation: Invocation) -> str:
    if settings["is_check"]:
        return "none"
    if settings["publish"] == "auto":
        return "duckdb" if invocation.is_standalone else "none"
    return settings["publish"]


def publish(session: Session, invocation: Invocation, settings: Settings) -> str:
    """Returns a line for the log, or nothing."""
    file_format, marts = publishing_format(settings, invocation), invocation.marts
    if file_format == "none" or invocation.command == "run":
        return ""
    if not all(result.has_passed for result in invocation.results):
        return f"something failed, so {FILE} stays as it was"
    names = sound_marts(session, invocation) - NEVER
    [(path,)] = session.execute(
        "select path from duckdb_databases() where database_name = current_database()"
    ).fetchall()
    if not names - ALWAYS or not path:
        return "no mart in a warehouse file is both built from the latest input and tested, so nothing is published"
    if Path(path).name == FILE:
        raise UserError(f"the warehouse is named {FILE}, which is the name of its published copy. Rename it.")

    folder, names = Path(path).parent, names | ALWAYS
    [(dataset, is_demo)] = session.sql("select dataset, is_demo from stallwise_state.latest_load").fetchall()
    if (folder / FILE).exists() and (folder / CONTENTS).exists():
        earlier = json.loads((folder / CONTENTS).read_text(encoding="utf-8"))
        if is_demo and not earlier["is_demo"]:
            return f"{FILE} holds {earlier['dataset']}, and the demo does not replace it"
        if lost := sorted(set(earlier["tables"]) & marts.keys() - names):
            return f"{FILE} stays as it was, until these are built from the latest input and tested: {', '.join(lost)}"
    contents = {"dataset": dataset, "is_demo": is_demo, "tables": sorted(names)}
    try:
        _write(session, folder, [marts[name] for name in sorted(names)], contents, file_format == "parquet")
    except (OSError, duckdb.Error) as error:
        raise UserError(f"{FILE} could not be written, and stays as it was: {error}") from None
    return f"published {len(names)} tables to {folder / FILE}"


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
