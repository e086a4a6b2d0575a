"""A text file of any encoding, line ends and compression as the plain UTF-8 that DuckDB's strict reader needs."""

import codecs
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import chardet
import numpy as np
import pyarrow as pa

from stallwise.inputs.discovery import COMPRESSIONS, zip_members
from stallwise.runtime.errors import UserError

# What Windows and spreadsheets write. Among all the encodings there are, a short sample fits too many.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1250", "cp1251", "cp1252", "cp1253", "cp932")
BLOCK = 2**17
# A file may unpack to this many times its size, or to this many bytes if that is more.
MAX_PACKING, ALWAYS_UNPACKED = 200, 2**30


@dataclass(frozen=True)
class PlainText:
    path: Path
    # False only if every empty line lies within quotes or at the end.
    may_have_blank_lines: bool = True


def plain_text(path: Path, encoding: str | None, scratch: Path) -> PlainText:
    """The file itself if it is plain already, and otherwise a copy at `scratch`."""
    encoding = encoding or _encoding_of(path)
    if encoding in ("utf-8", "ascii") and path.suffix.lower() not in COMPRESSIONS and (plain := _as_it_is(path)):
        return plain
    with io.TextIOWrapper(_open(path), encoding, newline="") as text:
        _copy(text, scratch, path)
    return PlainText(scratch)


def _copy(text: IO[str], scratch: Path, path: Path) -> None:
    block = text.readline(BLOCK).removeprefix("\ufeff")
    # A lone carriage return ends lines in an old Mac's files. Elsewhere it is text, which writers often leave unquoted.
    lone_return = "\n" if block.endswith("\r") else " "
    with scratch.open("w", encoding="utf-8", newline="") as copy:
        size = copy.write(block.replace("\r\n", "\n").replace("\r", lone_return))
        while block := text.read(BLOCK):
            block += text.read(block.endswith("\r"))
            size += copy.write(block.replace("\r\n", "\n").replace("\r", lone_return))
            refuse_if_overpacked(path, size)


def refuse_if_overpacked(path: Path, unpacked_size: int) -> None:
    if unpacked_size > ALWAYS_UNPACKED and unpacked_size > MAX_PACKING * path.stat().st_size:
        raise UserError(
            f"{path.name} unpacks to more than 1 GB and {MAX_PACKING} times its size, which no real export does. "
            "If it is sound, unpack it first."
        )


def _encoding_of(path: Path) -> str:
    """Judged on the first lines that are not ASCII, which says nothing either way. UTF-16 shows in its zero bytes."""
    with _open(path) as content:
        size, block = 0, content.read(BLOCK)
        while block and block.isascii() and b"\0" not in block:
            refuse_if_overpacked(path, size := size + len(block))
            block = content.read(BLOCK)
        block += content.read(BLOCK)
    sample = block if b"\0" in block else b"\n".join(line for line in block.splitlines() if not line.isascii())
    return chardet.detect(sample, include_encodings=ENCODINGS, no_match_encoding="utf-8")["encoding"] or "utf-8"


def _as_it_is(path: Path) -> PlainText | None:
    """None if the file needs a copy. Whether its bytes are UTF-8 throughout is left to DuckDB."""
    quote_count, has_blank_line = 0, False
    with path.open("rb") as content:
        # No block ends on a line break but the last, and empty lines at the end shift no row's number.
        while block := content.read(BLOCK):
            while block.endswith(b"\n") and (more := content.read(BLOCK // 128)):
                block = block[: len(block.rstrip(b"\n")) + 2] + more
            if b"\r" in block or block.startswith(codecs.BOM_UTF8):
                return None
            codes = np.frombuffer(block.rstrip(b"\n"), np.uint8)
            is_break, is_quote = codes == ord("\n"), codes == ord('"')
            if (is_gap := is_break[1:] & is_break[:-1]).any():
                quotes_before = quote_count + np.searchsorted(np.flatnonzero(is_quote), np.flatnonzero(is_gap))
                has_blank_line |= bool((quotes_before % 2 == 0).any())
            quote_count += int(np.count_nonzero(is_quote))
    return PlainText(path, has_blank_line)


def _open(path: Path) -> IO[bytes]:
    compression = COMPRESSIONS.get(path.suffix.lower())
    if compression != "zip":
        return pa.input_stream(str(path), compression=compression)
    members = zip_members(path)
    if len(members) != 1:
        raise UserError(f"{path} holds {len(members)} files. Unpack it, or zip each file on its own.")
    with zipfile.ZipFile(path) as archive:
        return archive.open(members[0])
