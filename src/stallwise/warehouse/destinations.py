"""Publishing to what STALLWISE_DESTINATION names: Postgres, or Parquet in S3. Each returns a line for the log."""

import os
from pathlib import Path

from stallwise.inputs.layout import LAYOUTS
from stallwise.market.files import CONTENTS
from stallwise.remote.database import DESTINATION, Database
from stallwise.remote.postgres import SCHEMA, Publication, Table
from stallwise.remote.s3 import is_s3, open_bucket, path_of
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import step
from stallwise.warehouse.contents import Contents, parse_contents, why_it_stays
from stallwise.warehouse.invocation import Invocation, Node

IDS = {column for layout in LAYOUTS.values() for column, kind in layout.columns.items() if kind == "id"}


def postgres_destination() -> Database:
    if not (database := Database.named_by(DESTINATION)).is_postgres:
        raise UserError(f"publish is postgres, so {DESTINATION} must begin with postgresql://.")
    return database


def to_postgres(session: Session, invocation: Invocation, contents: Contents) -> str:
    database = postgres_destination()
    stopping = database.stopping(
        "Nothing was published, and readers keep their tables", "To try again, run `dbt test`."
    )
    with stopping, database.transaction() as cursor, step(f"Publishing to {database.name}"):
        publication = Publication(cursor)
        if why := why_it_stays(database.name, publication.earlier(), contents, invocation.marts):
            return why
        for name in contents["tables"]:
            table = _table(session, invocation, invocation.marts[name])
            publication.replace(table, contents["dataset"], contents["is_demo"])
    return f"Published {len(contents['tables'])} tables to the schema {SCHEMA} of {database.name}"


def _table(session: Session, invocation: Invocation, mart: Node) -> Table:
    """Its key is the one that its dbt test has just checked."""
    rows = session.sql(f"from {mart.relation}")
    keys = (node.key for node in invocation.nodes if node.attached_node == mart.unique_id and node.key)
    key = [name.strip('"') for name in next(keys, [])]
    ids = [name for name in rows.columns if name in IDS]
    return Table(
        mart.name,
        rows,
        key if set(key) <= set(rows.columns) else [],
        ids,
        mart.description,
        mart.column_descriptions or {},
    )


def to_s3(files: list[Path], invocation: Invocation, contents: Contents) -> str:
    """Does nothing unless the destination is in S3."""
    if not is_s3(address := os.environ.get(DESTINATION, "")):
        return ""
    folder = path_of(address)
    with open_bucket(address, f"Publishing to {address} failed") as bucket, step(f"Publishing to {address}"):
        text = bucket.read(f"{folder}/{CONTENTS}")
        earlier = None if text is None else parse_contents(text, f"{address.rstrip('/')}/{CONTENTS}")
        if why := why_it_stays(address, earlier, contents, invocation.marts):
            return why
        bucket.replace(folder, files)
    return f"Published {len(contents['tables'])} tables to {address}"
