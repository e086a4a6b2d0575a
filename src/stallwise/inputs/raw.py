"""All the files of one input as one relation of text, in the input's own columns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from stallwise.inputs.discovery import data_folder
from stallwise.inputs.file_keys import FileKeys
from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import LAYOUTS, HeaderMatcher, Kind, Match, MissingColumn
from stallwise.inputs.preset_rows import PresetReader
from stallwise.inputs.proposals import advice
from stallwise.inputs.values import ValueParser
from stallwise.runtime.database import Relation, Session, literal, quoted
from stallwise.runtime.errors import UserError, plain_errors
from stallwise.runtime.progress import log, step
from stallwise.runtime.project import Settings

_ABOUT_A_ROW = ("encoding", "parse_error", "raw", "left_out")


def read_input(
    session: Session, settings: Settings, input_files: Relation, name: str, previous: object = None
) -> Relation:
    """The input's rows. An input with no files gives no rows, in the same columns.

    A file that has not changed since it went into the table `previous` is not read again.
    """
    layout = LAYOUTS[name]
    files = [InputFile(**row) for row in input_files.to_arrow_table().to_pylist()]
    columns = "".join(f", {quoted(column)} varchar" for column in (*_ABOUT_A_ROW, *layout.columns))
    columns += ", other_columns map(varchar, varchar)" if layout.keeps_other_columns or name == "ratings" else ""
    columns += ", preset_scale double[]" if name == "ratings" else ""
    session.execute(f"create temp table raw_rows (file varchar, line bigint{columns}, file_key varchar)")
    parts, keys = [file for file in files if file.input == name], FileKeys(settings, files)
    kept = keys.found_in(session, previous, parts)
    unread = [file for file in parts if file not in kept]
    queries = ["from raw_rows"]
    if kept:
        queries.append(f"from {previous} where file_key in ({', '.join(map(literal, kept.values()))})")
    with plain_errors(), step(f"Reading {name}"):
        reader = InputReader(session, settings, files, name) if unread else None
        for file in reversed(unread):
            assert reader
            with _advising(file, settings), naming(file):
                rows = reader.rows_of(file)
                if not rows.headers:
                    continue
                others = _OtherFiles(session, settings, files, file)
                query = _in_layout(session, rows, reader.matcher, file.file, settings, others.have_plain_ids)
                key = keys.of(file, depends_on_others=others.were_read)
                query = f"select *, {literal(key)} as file_key from ({query})"
                if len(unread) == 1 and rows.is_loaded:
                    # dbt copies the rows, so a lone file is spared a copy here.
                    queries.append(query)
                else:
                    session.execute(f"insert into raw_rows by name {query}")
    return session.sql(" union all by name ".join(queries))


@contextmanager
def _advising(file: InputFile, settings: Settings) -> Iterator[None]:
    try:
        yield
    except MissingColumn as error:
        place = data_folder(settings)
        if file.path and Path(file.path).parent != place:
            place = Path(file.path)
        raise UserError(f"{error}{advice(place, settings)}") from error


class InputReader:
    """Reads the files of one input, through the preset where they are its sources."""

    def __init__(self, session: Session, settings: Settings, files: list[InputFile], name: str) -> None:
        self._session, self._settings = session, settings
        self._presets = PresetReader(session, settings, files, name)
        labels = settings["toxicity_labels"] if name == "comments" else []
        self.matcher = HeaderMatcher(LAYOUTS[name], settings[f"{name}_columns"] or {}, labels)

    def rows_of(self, file: InputFile) -> FileRows:
        if file.source:
            return self._presets.mapped(file)
        return read_file(self._session, file, self.matcher, self._settings["encoding"])


@dataclass
class _OtherFiles:
    session: Session
    settings: Settings
    files: list[InputFile]
    but: InputFile
    were_read: bool = False

    def have_plain_ids(self, column: str) -> bool:
        """Whether one of them writes this kind of id as a plain whole number."""
        self.were_read = True
        others = (file for file in self.files if file != self.but and file.input in LAYOUTS)
        return any(self._has_plain_ids(file, column) for file in others if column in LAYOUTS[file.input].columns)

    def _has_plain_ids(self, file: InputFile, column: str) -> bool:
        # A fault in that file is reported when its turn comes.
        with self.session.cursor() as cursor, suppress(UserError), naming(file):
            reader = InputReader(cursor, self.settings, self.files, file.input)
            rows = reader.rows_of(file)
            position = reader.matcher.match(rows.headers, file.file).known.get(column)
            parser = ValueParser(cursor, rows, file.file, self.settings)
            return position is not None and parser.has_plain_ids(f"c{position}")
        return False


def _describe(match: Match, headers: list[str]) -> str:
    named = [name if headers[at] == name else f"{name} (from {headers[at]})" for name, at in match.known.items()]
    unused = [header for at, header in enumerate(headers) if at not in (match.known | match.others).values()]
    groups = {"": named, "other columns: ": [headers[at] for at in match.others.values()], "not read: ": unused}
    return "; ".join(title + ", ".join(names) for title, names in groups.items() if names)


def _in_layout(
    session: Session,
    rows: FileRows,
    matcher: HeaderMatcher,
    file: str,
    settings: Settings,
    has_plain_ids_elsewhere: Callable[[str], bool],
) -> str:
    match = matcher.match(rows.headers, file)
    log.debug("%s in %s: %s", matcher.layout.name, file, _describe(match, rows.headers))
    parser = ValueParser(session, rows, file, settings)

    def as_text(position: int, name: str, kind: Kind) -> str:
        if kind == "id":
            return parser.id(f"c{position}", name, has_plain_ids_elsewhere)
        return parser.normalised(f"c{position}", name, kind)

    kinds = matcher.layout.columns
    known = {name: as_text(at, name, kinds[name]) for name, at in match.known.items()}
    if amounts := [match.known[name] for name in ("price", "amount", "unit_price") if name in match.known]:
        given = f"nullif(trim({known.get('currency', 'null')}), '')"
        known["currency"] = f"coalesce({given}, {', '.join(parser.currency(f'c{at}') for at in amounts)})"
    columns = [f"{text} as {quoted(name)}" for name, text in known.items()]
    if match.others or matcher.layout.keeps_other_columns:
        cells = ", ".join(f"{literal(name)}: {as_text(at, name, 'other')}" for name, at in match.others.items())
        # The cast of a struct is three times as fast as map().
        columns.append(f"{f'{{{cells}}}' if cells else 'map()'}::map(varchar, varchar) as other_columns")
    if rows.rating_scale:
        columns.append(f"{list(rows.rating_scale)}::double[] as preset_scale")
    left_out = "left_out" if rows.can_leave_out else "null::varchar"
    return f"""
        select
            {literal(file)} as file, line, parse_error, raw,
            {literal(rows.encoding) if rows.encoding else "null::varchar"} as encoding,
            {literal(match.left_out) if match.left_out else left_out} as left_out, {", ".join(columns)}
        from ({rows.filled()})
    """
