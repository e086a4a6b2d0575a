"""JSON: one object on each line, an array of objects, or such an array as the one list of an object."""

import json
import re
import tempfile
from pathlib import Path

from stallwise.inputs import records
from stallwise.inputs.formats import FileRows, exact_path
from stallwise.inputs.loading import Dialect, load_records
from stallwise.inputs.nested import flattened, pointer
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError

# DuckDB's JSON reader drops the text of a broken line, so each line is read whole. JSON forbids a bare chr(1).
_WHOLE_LINES = Dialect("\x01", ["text"], may_be_quoted=False)


def read_json(session: Session, path: Path, table: str, file: str, may_be_document: bool) -> FileRows:
    items = _items(session, path, table, file, may_be_document)
    session.execute(f"""
        create temp table {table}_texts as
        select
            line,
            coalesce(c0, raw) as text,
            case
                when parse_error = '{records.TOO_LONG}' then parse_error
                when not coalesce(case when json_valid(c0) then json_type(c0) = 'OBJECT' end, false)
                    then 'the line is not a JSON object'
            end as parse_error
        from ({items})
        where trim(coalesce(c0, raw)) != '';
        drop table if exists temp.{table}_lines
    """)
    query = f"select distinct unnest(json_keys(text)) from {table}_texts where parse_error is null order by 1"
    keys = [key for (key,) in session.sql(query).fetchall()]
    if not keys and session.sql(f"from {table}_texts limit 1").fetchall():
        raise UserError(
            f"{file} holds no JSON object with a column. Save one object on each line, or an array of them."
        )
    fields = f"case when parse_error is null then json_extract(text, [{', '.join(map(pointer, keys))}]::varchar[]) end"
    session.execute(f"""
        create temp table {table} as
        select
            line, parse_error, case when parse_error is not null then text end as raw
            {"".join(f", fields[{position + 1}] as j{position}" for position in range(len(keys)))}
        from (select *, {fields} as fields from {table}_texts);
        drop table {table}_texts
    """)
    columns = flattened(session, table, {key: f"j{position}" for position, key in enumerate(keys)})
    named = "".join(f", {text} as c{position}" for position, text in enumerate(columns.values()))
    return FileRows(f"select line, parse_error, raw {named} from {table}", list(columns), has_marks=True)


def _items(session: Session, path: Path, table: str, file: str, may_be_document: bool) -> str:
    """A query of line, parse_error, raw and c0, the text of an item. In an array, the first is on line 1."""
    with path.open(encoding="utf-8") as text:
        start = text.read(records.BLOCK).lstrip()
    if start.startswith("["):
        is_too_long = f"strlen(json) > {records.MAX_ROW_BYTES}"
        return f"""
            select
                row_number() over () as line,
                case when {is_too_long} then '{records.TOO_LONG}' end as parse_error,
                case when {is_too_long} then left(json, {records.SHOWN_BYTES}) end as raw,
                case when not {is_too_long} then json(json)::varchar end as c0
            from read_json_objects({exact_path(path)}, format = 'array', maximum_object_size = {2**26})
        """
    if may_be_document and start.startswith("{") and not re.search(r"\}[ \t]*\n\s*\{", start):
        with tempfile.TemporaryDirectory() as folder:
            lines = Path(folder, "lines")
            lines.write_text("\n".join(map(json.dumps, _objects_of_document(path, file))), encoding="utf-8")
            return load_records(session, lines, f"{table}_lines", _WHOLE_LINES, file)
    return load_records(session, path, f"{table}_lines", _WHOLE_LINES, file)


def _objects_of_document(path: Path, file: str) -> list[object]:
    """An API's answer, such as {"count": 2, "products": [...]}, or else a single row."""
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{file} is not JSON: {error}") from error
    lists = [items for items in document.values() if isinstance(items, list) and items and isinstance(items[0], dict)]
    return lists[0] if len(lists) == 1 else [document]
