"""JSON values as text columns: a list becomes its items, and each key of an object a column of its own."""

from stallwise.inputs.layout import header_key
from stallwise.inputs.marks import LIST_MARK, NUMBER_MARK
from stallwise.runtime.database import Session, literal

# Of an object's keys, only the commonest become columns. Product details have thousands.
MAX_KEYS = 100


def pointer(key: str) -> str:
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))


def flattened(session: Session, rows: str, values: dict[str, str]) -> dict[str, str]:
    """From SQL for the JSON under each header, to SQL for the text under each. `details.colour` is a key's header."""
    if not values:
        return {}
    starts = ", ".join(f"list(distinct left({value}, 1))" for value in values.values())
    [first_letters] = session.sql(f"select {starts} from {rows}").fetchall()
    columns: dict[str, str] = {}
    for (header, value), found in zip(values.items(), first_letters, strict=True):
        kinds = set(found or []) - {None, "n"}
        if kinds != {"{"}:
            columns[header] = _as_text(value, "[" in kinds)
        if "{" in kinds:
            taken, inner = set(map(header_key, [*values, *columns])), {}
            for key in _commonest_keys(session, rows, value):
                if header_key(name := f"{header}.{key}") not in taken:
                    taken.add(header_key(name))
                    inner[name] = f"({value} -> {pointer(key)})"
            columns |= flattened(session, rows, inner)
    return columns


def _commonest_keys(session: Session, rows: str, value: str) -> list[str]:
    keys = f"select unnest(json_keys({value})) as key from {rows}"
    query = f"select key from ({keys}) group by key order by count(*) desc, key limit {MAX_KEYS}"
    return [key for (key,) in session.sql(query).fetchall()]


def _as_text(value: str, has_lists: bool) -> str:
    is_fraction = rf"regexp_matches({value}, '^-?\d+\.')"
    text = f"case when {is_fraction} then {value}::varchar || '{NUMBER_MARK}' else {value} ->> '$' end"
    if not has_lists:
        return text
    # Of several paths of categories, the first is the main one.
    items = f"case when starts_with({value}, '[[') then {value} ->> '$[0][*]' else {value} ->> '$[*]' end"
    return (
        f"case when starts_with({value}, '[') then nullif(array_to_string({items}, '{LIST_MARK}'), '') else {text} end"
    )
