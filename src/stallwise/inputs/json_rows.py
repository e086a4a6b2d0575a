"""JSON Lines."""

from pathlib import Path

from stallwise.inputs.formats import NUMBER_MARK, FileRows
from stallwise.inputs.loading import Dialect, load_records
from stallwise.runtime.database import Session, literal
from stallwise.runtime.errors import UserError

# DuckDB's JSON reader drops the text of a broken line, so each line is read whole. JSON forbids a bare chr(1).
_WHOLE_LINES = Dialect("\x01", ["text"], quoting="none")


def read_jsonl(session: Session, path: Path, table: str, file: str) -> FileRows:
    lines = load_records(session, path, f"{table}_lines", _WHOLE_LINES, file)
    session.execute(f"""
        create temp table {table} as
        select
            line,
            coalesce(c0, raw) as text,
            case
                when starts_with(parse_error, 'the row is longer') then parse_error
                when not coalesce(case when json_valid(c0) then json_type(c0) = 'OBJECT' end, false)
                    then 'the line is not a JSON object'
            end as parse_error
        from ({lines})
        where trim(coalesce(c0, raw)) != '';
        drop table {table}_lines
    """)
    keys = f"select distinct unnest(json_keys(text)) from {table} where parse_error is null order by 1"
    headers = [key for (key,) in session.sql(keys).fetchall()]
    if not headers and session.sql(f"from {table} limit 1").fetchall():
        raise UserError(f"{file}: no line is a JSON object with a column. JSON Lines has one object on each line.")
    pointers = ", ".join(literal("/" + header.replace("~", "~0").replace("/", "~1")) for header in headers)
    columns = "".join(f", {_as_text(f'fields[{position + 1}]')} as c{position}" for position in range(len(headers)))
    return FileRows(
        f"""
        select line, parse_error, case when parse_error is not null then text end as raw {columns}
        from (
            select *, case when parse_error is null then json_extract(text, [{pointers}]::varchar[]) end as fields
            from {table}
        )
        """,
        headers,
        marks_numbers=True,
    )


def _as_text(value: str) -> str:
    is_fraction = rf"regexp_matches({value}, '^-?\d+\.')"
    return f"case when {is_fraction} then {value}::varchar || '{NUMBER_MARK}' else {value} ->> '$' end"
