"""The columns of the six inputs, and how a file's headers are matched to them."""

import ast
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from stallwise.runtime.errors import UserError
from stallwise.runtime.project import project_folder

Kind = Literal["id", "text", "number", "share", "boolean", "timestamp", "other"]

# In <input>_columns, for a column that is not to be read.
UNREAD = "-"
AVERAGES = "the ratings are averages, not votes"
_AVERAGE_COLUMN = re.compile(
    "(average|avg|mean)_?(rating|score|star)|(rating|score|star)s?_?(average|avg|mean)|^average$"
)
_STAR_COLUMN = re.compile(r"(?:ratings?|stars?|votes?|count)_?(\d\d?(?:_5)?)|(\d\d?(?:_5)?)(?:_?stars?(?:_count)?)?")


class MissingColumn(UserError):
    """A file lacks a column that its input needs."""


@dataclass(frozen=True)
class Layout:
    name: str
    columns: Mapping[str, Kind]
    # Each entry is needed, and any one of its names will do.
    required: Sequence[Sequence[str]]
    keeps_other_columns: bool = False


def _declared_layouts() -> dict[str, Layout]:
    """The macro input_layouts returns one literal, which Jinja and Python read alike."""
    macro = (project_folder() / "macros/staging/input_layouts.sql").read_text(encoding="utf-8")
    declared = ast.literal_eval(macro.partition("return(")[2].rpartition(")")[0])
    return {
        name: Layout(name, layout["columns"], layout["required"], layout.get("other_columns") == "kept")
        for name, layout in declared.items()
    }


LAYOUTS = _declared_layouts()


def snake_case(header: str) -> str:
    """The one normal form of a header, and of a setting that names one."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).lower()).strip("_")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What two spellings of one header share."""
    return snake_case(header).replace("_", "")


@dataclass(frozen=True)
class Match:
    """The positions of the layout's columns, and of the others: under their snake_case names, or their stars."""

    known: dict[str, int]
    others: dict[str, int]
    # Why none of the file's rows is used.
    left_out: str | None = None


class HeaderMatcher:
    """Finds an input's columns among a file's headers, whatever their letter case, spacing or order."""

    def __init__(self, layout: Layout, renames: Mapping[str, str], labels: Sequence[str] = ()) -> None:
        renames = {snake_case(name): header for name, header in renames.items()}
        self.layout, self.renames = layout, {name: header for name, header in renames.items() if header != UNREAD}
        if unknown := sorted(set(renames) - {*layout.columns, *labels}):
            raise UserError(
                f"{layout.name}_columns maps {', '.join(unknown)}, but the columns of {layout.name} are "
                f"{', '.join([*layout.columns, *labels])}. Put Stallwise's name first and yours second."
            )
        self._unread = {header_key(name) for name, header in renames.items() if header == UNREAD}
        taken = {header_key(header) for header in self.renames.values()} | self._unread
        self._keys = {name: header_key(name) for name in layout.columns if header_key(name) not in taken}
        self._keys |= {name: header_key(header) for name, header in self.renames.items()}

    def known_count(self, headers: Sequence[str]) -> int:
        return len(set(self._keys.values()) & {header_key(header) for header in headers})

    def match(self, headers: Sequence[str], file: str) -> Match:
        keys = [header_key(header) for header in headers]
        known = {name: keys.index(key) for name, key in self._keys.items() if key in keys}
        found = f"Its columns are: {', '.join(headers)}."
        for name in self.renames.keys() - known.keys():
            raise UserError(
                f"{file} has no column {self.renames[name]}, which {self.layout.name}_columns names. {found}"
            )
        others = {}
        for position, (header, key) in enumerate(zip(headers, keys, strict=True)):
            is_known = key in self._keys.values()
            if key and (is_known or (self.layout.keeps_other_columns and key not in self._unread)):
                if keys.count(key) > 1:
                    raise UserError(f"{file} has more than one column named {header}. Rename or remove the others.")
                if not is_known:
                    others[snake_case(header)] = position
        others |= {snake_case(name): known.pop(name) for name in known.keys() - self.layout.columns.keys()}
        match = Match(known, dict(sorted(others.items())))
        if self.layout.name == "ratings":
            match = _without_single_votes(match, headers) or match

        for names in self.layout.required:
            stands_in = names == ["rating"] and (match.others or match.left_out)
            if not stands_in and not any(name in known for name in names):
                advice = (
                    f"Say which one it is with the setting {self.layout.name}_columns: {{{names[0]}: YOUR_COLUMN}}."
                )
                if self.layout.name not in LAYOUTS:
                    advice = f"The {self.layout.name} needs it."
                raise MissingColumn(f"{file} has no column {' or '.join(names)}. {found} {advice}")
        return match


def _without_single_votes(match: Match, headers: Sequence[str]) -> Match | None:
    """A ratings file with a column of votes for each star, or with nothing but averages."""
    named = (_STAR_COLUMN.fullmatch(snake_case(header)) for header in headers)
    stars = {(found[1] or found[2]).replace("_", "."): at for at, found in enumerate(named) if found}
    # Beside a full tally, a rating column holds its average.
    if len(stars) >= (5 if "rating" in match.known else 2) and "user_id" not in match.known:
        return Match({name: at for name, at in match.known.items() if name not in ("rating", "count")}, stars)
    if "rating" not in match.known and any(_AVERAGE_COLUMN.search(snake_case(header)) for header in headers):
        return Match(match.known, {}, AVERAGES)
    return None
