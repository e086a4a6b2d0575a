"""All the files of one input as one relation of text, in the input's own columns."""

from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import LAYOUTS, HeaderMatcher, Kind, Match
from stallwise.inputs.presets import PresetReader
from stallwise.inputs.values import ValueParser
from stallwise.runtime.database import Relation, Session, literal, quoted
from stallwise.runtime.errors import plain_errors
from stallwise.runtime.progress import log, step
from stallwise.runtime.project import Settings


def read_input(session: Session, settings: Settings, input_files: Relation, name: str) -> Relation:
    """The input's rows. An input with no files gives no rows, in the same columns."""
    layout = LAYOUTS[name]
    files = [InputFile(**row) for row in input_files.to_arrow_table().to_pylist()]
    columns = "".join(f", {quoted(column)} varchar" for column in ("parse_error", "raw", "left_out", *layout.columns))
    columns += ", other_columns map(varchar, varchar)" if layout.keeps_other_columns or name == "ratings" else ""
    columns += ", preset_scale double[]" if name == "ratings" else ""
    session.execute(f"create temp table raw_rows (file varchar, line bigint{columns})")
    with plain_errors(), step(f"Reading {name}"):
        labels = settings["toxicity_labels"] if name == "comments" else []
        matcher = HeaderMatcher(layout, settings[f"{name}_columns"] or {}, labels)
        presets = PresetReader(session, settings)
        presets.join([file for file in files if file.input == f"{name} (joined)"])
        parts = [file for file in files if file.input == name]
        for file in parts:
            with naming(file):
                rows = presets.mapped(file) if file.source else read_file(session, file, matcher, settings["encoding"])
                if not rows.headers:
                    continue
                query = _in_layout(session, rows, matcher, file.file, settings)
                if len(parts) == 1 and rows.is_loaded:
                    # dbt copies the rows, so a lone file is spared a copy here.
                    return session.sql(f"from raw_rows union all by name {query}")
                session.execute(f"insert into raw_rows by name {query}")
    return session.table("raw_rows")


def _describe(match: Match, headers: list[str]) -> str:
    named = [name if headers[at] == name else f"{name} (from {headers[at]})" for name, at in match.known.items()]
    unused = [header for at, header in enumerate(headers) if at not in (match.known | match.others).values()]
    groups = {"": named, "other columns: ": [headers[at] for at in match.others.values()], "not read: ": unused}
    return "; ".join(title + ", ".join(names) for title, names in groups.items() if names)


def _in_layout(session: Session, rows: FileRows, matcher: HeaderMatcher, file: str, settings: Settings) -> str:
    match = matcher.match(rows.headers, file)
    log.debug("%s in %s: %s", matcher.layout.name, file, _describe(match, rows.headers))
    source = session.sql(rows.query)
    types = dict(zip(source.columns, map(str, source.types), strict=True))
    parser = ValueParser(session, rows.text(), file, settings, rows.has_decimal_points)

    def as_text(position: int, name: str, kind: Kind) -> str:
        column = f"c{position}"
        is_typed_number = kind in ("number", "share", "other") and types[column] != "VARCHAR"
        return column if is_typed_number else parser.normalised(column, name, kind)

    kinds = matcher.layout.columns
    columns = [f"{as_text(at, name, kinds[name])} as {quoted(name)}" for name, at in match.known.items()]
    if match.others or matcher.layout.keeps_other_columns:
        keys = ", ".join(map(literal, match.others))
        values = ", ".join(as_text(position, name, "other") for name, position in match.others.items())
        columns.append(f"map([{keys}]::varchar[], [{values}]::varchar[]) as other_columns")
    if rows.rating_scale:
        columns.append(f"{list(rows.rating_scale)}::double[] as preset_scale")
    left_out = "left_out" if rows.can_leave_out else "null::varchar"
    return f"""
        select
            {literal(file)} as file, line, parse_error, raw,
            {literal(match.left_out) if match.left_out else left_out} as left_out, {", ".join(columns)}
        from ({rows.filled()})
    """
