"""A publisher's files as the rows of an input, by the SQL of a preset."""

from dataclasses import replace

from stallwise.inputs.files import InputFile, naming, read_file
from stallwise.inputs.formats import FileRows
from stallwise.inputs.layout import HeaderMatcher, Kind, Layout, header_key, snake_case
from stallwise.inputs.loading import Dialect
from stallwise.inputs.marks import NUMBER_MARK, unmarked
from stallwise.inputs.presets import Source, read_preset
from stallwise.inputs.values import ValueParser
from stallwise.runtime.database import Session, literal, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

_MACROS = """
    create or replace temp macro hashed(text) as sha256(nullif(lower(trim(text)), ''));
    create or replace temp macro as_number(text) as try_cast(text as double);
"""


class PresetReader:
    """Shows each source to the preset's SQL as a view of text columns, with `file` and `line`."""

    def __init__(self, session: Session, settings: Settings, files: list[InputFile], input: str) -> None:
        self._session, self._settings, self._preset = session, settings, read_preset(settings)
        if any(file.input == input and file.source for file in files):
            self._mapping = self._preset.inputs[input]
            session.execute(f"{_MACROS} create or replace temp table preset_keys (key varchar)")
            joined = [file for file in files if file.input == f"{input} (joined)"]
            for name in self._preset.joins_of(input):
                self._join(name, [file for file in joined if file.source == name])

    def _join(self, name: str, files: list[InputFile]) -> None:
        source = self._preset.sources[name]
        nulls = "".join(
            f", null::varchar as {quoted(column)}" for column in ["file", *source.columns, *source.optional]
        )
        parts = [f"select 0::bigint as line {nulls} where false"]
        for file in files:
            with naming(file):
                rows = self._read(file, source)
                # A file that is an input too has its faults counted there.
                if rows.headers and all(mapping["from"] != name for mapping in self._preset.inputs.values()):
                    broken = f"select line, parse_error from ({rows.query}) where parse_error is not null limit 1"
                    for line, error in self._session.sql(broken).fetchall():
                        raise UserError(f"{file.file}, line {line}: {error}.")
                parts += [self._named(file, source, rows)] if rows.headers else []
        self._show(name, " union all by name ".join(parts))

    def mapped(self, file: InputFile) -> FileRows:
        """The file's rows in the preset's columns, or none if it lacks a column that the input needs."""
        mapping, source = self._mapping, self._preset.sources[str(file.source)]
        rows = self._read(file, source)
        if not rows.headers or not set(mapping.get("needs", [])) <= _positions(source, rows).keys():
            return FileRows("", [])
        self._show(mapping["from"], self._named(file, source, rows))
        for view in mapping.get("views", []):
            self._show(view, self._preset.views[view])
        self._session.execute(f"create or replace temp table preset_rows as {mapping['select']}")
        self._session.execute("alter table preset_rows add column if not exists left_out varchar")
        if "once_per" in mapping:
            self._leave_out_repeats(mapping["once_per"])
        headers = [name for name in self._session.table("preset_rows").columns if name not in ("line", "left_out")]
        columns = ", ".join(f"{quoted(name)} as c{position}" for position, name in enumerate(headers))
        is_footer = f"coalesce(regexp_matches(raw, {literal(source.footer)}), false)" if source.footer else "false"
        query = f"""
            select line, left_out, {columns} from preset_rows
            union all by name
            select
                line,
                parse_error,
                case when {is_footer} then 'the row is a summary' end as left_out,
                {"'not shown, as it may name a buyer'" if source.is_personal else "raw"} as raw
            from ({rows.query})
            where parse_error is not null
        """
        scale = self._rating_scale(mapping["scale"]) if "scale" in mapping else None
        return replace(rows, query=query, headers=headers, can_leave_out=True, rating_scale=scale, has_marks=False)

    def _leave_out_repeats(self, columns: list[str]) -> None:
        """Exports of periods that overlap hold the same orders. The files are read from the last name to the first."""
        key = f"concat_ws(chr(31), {', '.join(map(quoted, columns))})"
        self._session.execute(f"""
            update preset_rows set left_out = 'a later file has it too'
            where left_out is null and {key} in (from preset_keys);
            insert into preset_keys select distinct {key} from preset_rows where {quoted(columns[0])} is not null
        """)

    def _read(self, file: InputFile, source: Source) -> FileRows:
        names = [name for column in [*source.columns, *source.optional] for name in source.spellings(column)]
        columns: dict[str, Kind] = dict.fromkeys(names, "text")
        layout = Layout(f"preset {self._preset.name}", columns, list(map(source.spellings, source.columns)))
        form = source.headerless_form(file.file)
        dialect = Dialect(form["separator"], form["headers"], may_be_quoted=False) if form else None
        encoding = self._settings["encoding"] or (form or {}).get("encoding") or source.encoding
        rows = read_file(self._session, file, HeaderMatcher(layout, {}), encoding, dialect)
        if rows.headers:
            HeaderMatcher(layout, {}).match(rows.headers, file.file)
        return rows

    def _named(self, file: InputFile, source: Source, rows: FileRows) -> str:
        parser = ValueParser(self._session, rows, file.file, self._settings)
        columns = dict.fromkeys([*source.columns, *source.optional], "null")
        for name, position in _positions(source, rows).items():
            text = f"c{position}"
            # With an exponent, 1.125 can be cast, and is not taken for 1125 when the input's values are read.
            if name in source.numbers:
                text = rf"regexp_replace({parser.normalised(text, name, 'number')}, '^(-?\d+\.\d\d\d)$', '\1e0')"
            elif rows.has_marks:
                text = unmarked(rf"regexp_replace({text}, '(\.\d\d\d){NUMBER_MARK}', '\1e0')", name)
            columns[name] = f"nullif(trim({text}), '')"
        named = "".join(f", {text}::varchar as {quoted(name)}" for name, text in columns.items())
        return f"select {literal(file.file)} as file, line{named} from ({rows.filled()}) where parse_error is null"

    def _show(self, source: str, query: str) -> None:
        self._session.execute(f"create or replace temp view {quoted(source)} as {query}")

    def _rating_scale(self, query: str) -> tuple[float, float]:
        """For a layout that several publishers use with different scales. The user's own settings stand."""
        [ends] = self._session.sql(query).fetchall()
        low, high = (
            float(self._settings[name] if name in self._settings["given_settings"] else found)
            for name, found in zip(("rating_min", "rating_max"), ends, strict=True)
        )
        return low, high


def _positions(source: Source, rows: FileRows) -> dict[str, int]:
    """Of the source's columns. Files that it knows by name show their other columns too."""
    positions = {snake_case(header): at for at, header in enumerate(rows.headers) if source.files}
    keys = [header_key(header) for header in rows.headers]
    for column in [*source.columns, *source.optional]:
        for key in [key for key in map(header_key, source.spellings(column)) if key in keys][:1]:
            positions[column] = keys.index(key)
    return {name: at for name, at in positions.items() if name not in ("", "file", "line")}
