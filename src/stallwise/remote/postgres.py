"""Replacing the rows of tables in Postgres, all in one transaction.

The tables themselves stay, and with them their grants and the views on them. Rows are deleted and not truncated:
TRUNCATE would block readers, and show an empty table to one whose transaction began earlier.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stallwise.runtime.code_version import digest
from stallwise.runtime.database import Relation, literal, quoted
from stallwise.runtime.errors import UserError

SCHEMA = "marts"
# One row for each table that Stallwise has made. It touches no other.
REGISTER = f"{SCHEMA}.stallwise_tables"
BATCH_ROWS = 100_000
# From DuckDB's names, as format_type() gives them. Any other type goes as JSON.
_SCALARS = {
    "VARCHAR": "text",
    "DOUBLE": "double precision",
    "FLOAT": "real",
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
}
TYPES = _SCALARS | {f"{name}[]": f"{_SCALARS[name]}[]" for name in ("VARCHAR", "DOUBLE", "INTEGER", "BIGINT")}


@dataclass(frozen=True)
class Table:
    name: str
    rows: Relation
    key: Sequence[str]
    # The columns by which rows are looked up.
    ids: Sequence[str]
    description: str
    column_descriptions: Mapping[str, str]

    @property
    def relation(self) -> str:
        return f"{SCHEMA}.{quoted(self.name)}"

    @property
    def types(self) -> dict[str, str]:
        return {
            name: TYPES.get(str(kind), "json") for name, kind in zip(self.rows.columns, self.rows.types, strict=True)
        }


class Publication:
    """Within the cursor's transaction. A second publisher waits for the first."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor
        self._run("set transaction isolation level read committed", "set local standard_conforming_strings = on")
        self._run("set local client_min_messages = warning")
        self._rows(f"select pg_advisory_xact_lock(hashtext('{REGISTER}'))::text")
        # Even with `if not exists`, this needs a right that the owner of the schema may lack.
        if not self._rows(f"select 1 from pg_namespace where nspname = '{SCHEMA}'"):
            self._run(f"create schema {SCHEMA}")
        self._run(f"""
            create table if not exists {REGISTER} (
                table_name text primary key, table_key text, dataset text, is_demo boolean, published_at timestamptz
            )
        """)

    def earlier(self) -> dict[str, Any] | None:
        """What the last publication holds, as published.json has it."""
        rows = self._rows(f"select dataset, is_demo, table_name from {REGISTER} order by published_at desc")
        return {"dataset": rows[0][0], "is_demo": rows[0][1], "tables": [row[2] for row in rows]} if rows else None

    def replace(self, table: Table, dataset: str, is_demo: bool) -> None:
        registered = self._rows(f"select table_key from {REGISTER} where table_name = {literal(table.name)}")
        columns = dict(
            self._rows(f"""
                select attname::text, format_type(atttypid, atttypmod) from pg_attribute
                where attrelid = to_regclass({literal(table.relation)}) and attnum > 0 and not attisdropped
            """)
        )
        if columns and not registered:
            raise UserError(
                f"The destination has a table {SCHEMA}.{table.name} that Stallwise did not make, so nothing is "
                "published. Rename it, or publish to another database."
            )
        key = _key(table)
        has_key = bool(columns) and registered == [(key,)]
        if columns:
            self._run(f"delete from {table.relation}")
            self._alter(table, columns, has_key)
        else:
            definitions = ", ".join(f"{quoted(name)} {kind}" for name, kind in table.types.items())
            self._run(f"create table {table.relation} ({definitions})")
        rows = table.rows.select(", ".join(_as_sent(name, kind) for name, kind in table.types.items()))
        self._cursor.adbc_ingest(table.name, rows.to_arrow_reader(BATCH_ROWS), mode="append", db_schema_name=SCHEMA)
        if key and not has_key:
            self._run(f"alter table {table.relation} add constraint {_name(table.name, 'key')} {key}")
        self._describe(table)
        self._run(
            f"delete from {REGISTER} where table_name = {literal(table.name)}",
            f"insert into {REGISTER} values ({', '.join(map(literal, (table.name, key, dataset)))}, {is_demo}, now())",
        )

    def _alter(self, table: Table, columns: Mapping[str, str], has_key: bool) -> None:
        """After an upgrade. A column that is no longer published stays, empty, since a view may name it."""
        changes = []
        if not has_key:
            self._run(f"alter table {table.relation} drop constraint if exists {_name(table.name, 'key')}")
            changes += [f"alter {quoted(name)} drop not null" for name in columns]
        for name, kind in table.types.items():
            if name not in columns:
                changes.append(f"add {quoted(name)} {kind}")
            elif columns[name] != kind:
                changes.append(f"alter {quoted(name)} type {kind} using null")
        self._run(*(f"alter table {table.relation} {change}" for change in changes))

    def _describe(self, table: Table) -> None:
        """Indexes, comments and the planner's statistics, none of which blocks a reader."""
        for name in (name for name in table.ids if name not in table.key[:1]):
            self._run(f"create index if not exists {_name(table.name, name)} on {table.relation} ({quoted(name)})")
        self._run(f"comment on table {table.relation} is {literal(table.description)}")
        for name, description in table.column_descriptions.items():
            self._run(f"comment on column {table.relation}.{quoted(name)} is {literal(description)}")
        self._run(f"analyze {table.relation}")

    def _run(self, *statements: str) -> None:
        for statement in statements:
            self._cursor.execute(statement)

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        self._cursor.execute(query)
        return self._cursor.fetchall()


def _key(table: Table) -> str:
    """A primary key cannot hold a null, as that of a category which was never seen."""
    if not table.key:
        return ""
    has_nulls = table.rows.filter(" or ".join(f"{quoted(name)} is null" for name in table.key)).limit(1).fetchall()
    return f"{'unique' if has_nulls else 'primary key'} ({', '.join(map(quoted, table.key))})"


def _as_sent(name: str, kind: str) -> str:
    """Postgres has no character zero."""
    column = quoted(name)
    forms = {"text": f"replace({column}, chr(0), chr(65533))", "json": f"to_json({column})::varchar"}
    return f"{forms.get(kind, column)} as {column}"


def _name(table: str, suffix: str) -> str:
    """Postgres cuts a name at 63 bytes, which could make two alike."""
    name = f"{table}_{suffix}"
    return quoted(name if len(name) <= 63 else f"{name[:46]}_{digest(name)}")
