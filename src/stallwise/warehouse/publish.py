"""Writing published.duckdb beside the warehouse. It is whole before it takes the place of the last one."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stallwise.market.files import CONTENTS, FILE, MANIFEST_MACRO, MODELS_FOLDER
from stallwise.runtime.database import Session, database_file, literal, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings
from stallwise.warehouse.contents import Contents, parse_contents, why_it_stays
from stallwise.warehouse.destinations import to_postgres, to_s3
from stallwise.warehouse.invocation import Invocation, Node
from stallwise.warehouse.ledger import publishable_marts
from stallwise.warehouse.market_files import remove_unused, write_market_files

PARQUET_FOLDER = "published_parquet"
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
    warehouse = database_file(session)
    if not warehouse or publishing_format(settings, invocation) == "none":
        return
    if warehouse.name == FILE:
        raise UserError(f"The warehouse is named {FILE}, which is the name of its published copy. Rename it.")
    if (owner := _other_owner(warehouse, invocation)) and not settings["is_demo"]:
        raise UserError(
            f"{warehouse.with_name(FILE)} is published from {owner}. Give this warehouse a folder of its own, or set "
            f"publish: none. To replace that file, delete it and {CONTENTS}."
        )


def publish(session: Session, invocation: Invocation, settings: Settings) -> Iterator[str]:
    """Yields a line for the log about each destination. The file comes last, so it stays if another fails."""
    file_format, marts = publishing_format(settings, invocation), invocation.marts
    if file_format == "none" or invocation.command == "run":
        return
    if not all(result.has_passed for result in invocation.results):
        yield f"Something failed, so {FILE} stays as it was"
        return
    names, warehouse = publishable_marts(session, invocation) - NEVER, database_file(session)
    if not names - ALWAYS or not warehouse:
        yield "No mart in a warehouse file is both built from the latest input and tested, so nothing is published"
        return
    require_own_folder(session, invocation, settings)

    folder, tables = warehouse.parent, sorted(names | ALWAYS)
    [(dataset, is_demo)] = session.sql("select dataset, is_demo from stallwise_state.latest_load").fetchall()
    contents = {"dataset": dataset, "is_demo": is_demo, "tables": tables}
    contents |= {"warehouse": warehouse.name, "schema": invocation.marts_schema}
    why = why_it_stays(FILE, _read_contents(folder), contents, marts)
    if owner := _other_owner(warehouse, invocation):
        why = f"{FILE} is published from {owner}, and the demo does not replace it"
    if why:
        yield why
        return
    with _draft(folder) as draft:
        manifest = write_market_files(session, invocation, names, draft, folder)
        files = _write(
            session, draft, [marts[name] for name in tables], contents | {"market": manifest}, file_format == "parquet"
        )
        if file_format == "postgres":
            yield to_postgres(session, invocation, contents)
        elif file_format == "parquet":
            yield to_s3(files, invocation, contents)
        # The market's files have names of their own, so no reader looks at them until the new file names them.
        _put_in_place([*sorted(draft.glob(f"{MODELS_FOLDER}/*")), draft / FILE, *files], draft, folder)
    remove_unused(folder, manifest)
    yield f"Published {len(tables)} tables to {folder / FILE}"


def _read_contents(folder: Path) -> Contents | None:
    is_there = (folder / FILE).exists() and (folder / CONTENTS).exists()
    return parse_contents((folder / CONTENTS).read_bytes(), folder / CONTENTS) if is_there else None


def _other_owner(warehouse: Path, invocation: Invocation) -> str | None:
    """A warehouse that is gone, as a renamed one is, owns nothing."""
    earlier = _read_contents(warehouse.parent) or {}
    name, schema = earlier.get("warehouse", warehouse.name), earlier.get("schema", invocation.marts_schema)
    is_other = (name, schema) != (warehouse.name, invocation.marts_schema)
    return f"the schema {schema} of {name}" if is_other and warehouse.with_name(name).exists() else None


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    draft = folder / ".published_draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        (draft / PARQUET_FOLDER).mkdir(parents=True)
        yield draft
    except (OSError, duckdb.Error) as error:
        raise UserError(
            f"{FILE} could not be written, and stays as it was. Make room or allow writing there, and run `dbt test`. "
            f"The cause: {error}"
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write(session: Session, draft: Path, marts: list[Node], contents: Contents, with_parquet: bool) -> list[Path]:
    """Returns the files beside the DuckDB one, with the list of contents last."""
    _copy_marts(session, draft / FILE, marts, json.dumps(contents["market"]))
    files = {mart.relation: draft / PARQUET_FOLDER / f"{mart.name}.parquet" for mart in marts if with_parquet}
    for relation, file in files.items():
        session.execute(f"copy (from {relation}) to {literal(str(file))}")
    (draft / CONTENTS).write_text(json.dumps(contents, indent=1), encoding="utf-8")
    return [*files.values(), draft / CONTENTS]


def _put_in_place(files: list[Path], draft: Path, folder: Path) -> None:
    # A reader that wrote to the last file may have left its log, which DuckDB would replay on the new one.
    (folder / f"{FILE}.wal").unlink(missing_ok=True)
    for file in files:
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        (folder / file.relative_to(draft)).parent.mkdir(exist_ok=True)
        file.replace(folder / file.relative_to(draft))


def _copy_marts(session: Session, file: Path, marts: list[Node], manifest: str) -> None:
    session.execute(f"attach {literal(str(file))} as stallwise_draft (storage_version '{STORAGE_VERSION}')")
    try:
        with session.cursor() as draft:
            draft.execute("use stallwise_draft; begin; create schema marts")
            draft.execute(f"create macro main.{MANIFEST_MACRO}() as {literal(manifest)}")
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
