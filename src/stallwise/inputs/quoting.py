"""Files that depart from RFC 4180: finds how they quote, and copies their records in the standard form."""

import mmap
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stallwise.inputs import records
from stallwise.runtime.errors import UserError

MISPLACED_QUOTE = "the row has a misplaced quote"


@dataclass(frozen=True)
class Quoting:
    # What may stand between a field's quotes, or None if quotes are plain text.
    content: bytes | None
    unescape: Callable[[bytes], bytes] = bytes


QUOTINGS = {
    "doubled": Quoting(rb'(?:[^"]++|"")*+', lambda text: text.replace(b'""', b'"')),
    "backslash": Quoting(rb'(?:[^"\\]++|\\.)*+', lambda text: re.sub(rb'\\(["\\])', rb"\1", text)),
    # PHP's fputcsv doubles every quote but one that follows a backslash.
    "php": Quoting(rb'(?:[^"\\]++|\\++"?|"")*+', lambda text: re.sub(rb'(\\")|"(")', rb"\1\2", text)),
    "none": Quoting(None),
}


@dataclass(frozen=True)
class Record:
    text: bytes
    # As written, with their quotes. None if the record has no quote, or is refused.
    fields: list[bytes] | None = None
    fault: str | None = None
    # Whether a quote that is left open has taken in the rows after it, or may have.
    swallows_rows: bool = False
    has_stray_quote: bool = False
    # Whether a field of several lines is closed by a quote that stands where a field could start.
    may_end_early: bool = False


@dataclass
class Splitter:
    """Splits a file's content into records by one way of quoting."""

    separator: bytes
    width: int
    quoting: Quoting
    _field: re.Pattern[bytes] = field(init=False)
    _quoted: re.Pattern[bytes] = field(init=False)

    def __post_init__(self) -> None:
        separator = re.escape(self.separator)
        quoted = b' *"(%s)" *' % (self.quoting.content or QUOTINGS["doubled"].content)
        self._quoted = re.compile(quoted, re.DOTALL)
        self._field = re.compile(rb'(%s|(?!")[^%s\n]*+)(%s|\n|\Z)' % (quoted, separator, separator), re.DOTALL)

    def split(self, content: mmap.mmap, start: int) -> Iterator[Record]:
        while start < len(content):
            end = content.find(b"\n", start) % (len(content) + 1)
            record = Record(content[start:end])
            if self.quoting.content and b'"' in record.text:
                record = self._quoted_record(content, start, record.text)
            if len(record.text) > records.MAX_ROW_BYTES:
                swallows_rows = record.swallows_rows or holds_rows(record.text, self.separator, self.width)
                record = Record(record.text, None, records.TOO_LONG, swallows_rows)
            yield record
            start += len(record.text) + 1

    def _quoted_record(self, content: mmap.mmap, start: int, line: bytes) -> Record:
        fields, position = [], start
        while found := self._field.match(content, position):
            fields.append(found[1])
            position = found.end()
            if found[3] != self.separator:
                text = content[start : found.end(1)]
                has_stray_quote = any(b'"' in part and not self._quoted.fullmatch(part) for part in fields)
                ends = (part.rstrip(b'" ')[-1:] for part in fields if b"\n" in part)
                may_end_early = any(end in (self.separator, b"\n") for end in ends)
                is_faulty = has_stray_quote or len(fields) != self.width
                swallows_rows = is_faulty and (may_end_early or holds_rows(text, self.separator, self.width))
                return Record(text, fields, None, swallows_rows, has_stray_quote, may_end_early)
        closed = self._quoted.match(content, position)
        return Record(line, None, MISPLACED_QUOTE, not closed or closed.end() > start + len(line), has_stray_quote=True)

    def misfit(self, record: Record) -> float:
        """How many lines of the record speak against this way of quoting."""
        if not self.quoting.content:
            fields = record.text.split(self.separator)
            return len(fields) != self.width or any(re.fullmatch(b'".*"', text) for text in fields)
        if record.fields is None:
            return bool(record.fault) or record.text.count(self.separator) + 1 != self.width
        lines = record.text.split(b"\n")
        are_rows = len(lines) > 1 and all(line.count(self.separator) + 1 == self.width for line in lines)
        is_odd = len(record.fields) != self.width or record.has_stray_quote
        # A backslash before a quote is more often an escape than text.
        keeps_backslash = self.quoting == QUOTINGS["php"] and b'\\"' in record.text and b'""' not in record.text
        return keeps_backslash / 2 + len(lines) * (is_odd or (are_rows and self.separator == b"\t"))

    def in_standard_form(self, record: Record) -> bytes:
        if record.fields is None:
            return record.text
        matches = ((text, self._quoted.fullmatch(text)) for text in record.fields)
        values = (self.quoting.unescape(quoted[1]) if quoted else text for text, quoted in matches)
        return self.separator.join(b'"%s"' % value.replace(b'"', b'""') for value in values)


def holds_rows(text: bytes, separator: bytes, width: int) -> bool:
    """Whether a later line of a faulty record could be a row of its own."""
    return any(line.count(separator) + 1 >= width for line in text.split(b"\n")[1:])


def open_quote_error(file: str, line: int) -> UserError:
    return UserError(
        f'{file}, line {line}: a quote (") is not closed, or one within quoted text is not doubled, '
        "so the rows from there on cannot be told apart."
    )


@dataclass(frozen=True)
class StandardCopy:
    """It has no header, and a blank line for each refused record."""

    census: records.Census
    # The number, the reason and the start of each refused record.
    refused: list[tuple[int, str, str]]
    is_quoted: bool


def copy_in_standard_form(
    path: Path, copy: Path, splitters: list[Splitter], header_end: int, header_line: int, file: str
) -> StandardCopy:
    """By the splitter that fits most lines, or the first of equals. The header ends after `header_end` line breaks."""
    with path.open("rb") as source, mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = sum(len(content.readline()) for _ in range(header_end))
        if content.find(b'\\"') < 0:
            escaped = (QUOTINGS["backslash"], QUOTINGS["php"])
            splitters = [splitter for splitter in splitters if splitter.quoting not in escaped] or splitters
        splitter = splitters[0]
        if len(splitters) > 1:
            splitter = min(splitters, key=lambda option: sum(map(option.misfit, option.split(content, start))))
        refused, blank_lines, number, suspect = [], [], 0, 0
        with copy.open("wb") as output:
            for number, record in enumerate(splitter.split(content, start), start=1):
                if suspect and record.has_stray_quote:
                    raise open_quote_error(file, header_line + suspect)
                if record.swallows_rows:
                    raise open_quote_error(file, header_line + number)
                if len(record.fields or []) == splitter.width:
                    suspect = number if record.may_end_early else 0
                if record.fault:
                    shown = record.text[: records.SHOWN_BYTES if record.fault == records.TOO_LONG else None]
                    refused.append((number, record.fault, shown.decode(errors="replace")))
                text = b"" if record.fault else splitter.in_standard_form(record)
                if not text:
                    blank_lines.append(number)
                output.write(text + b"\n")
    return StandardCopy(records.Census(number, blank_lines), refused, bool(splitter.quoting.content))
