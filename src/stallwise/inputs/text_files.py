"""A text file of any encoding, line ends and compression as the plain UTF-8 that DuckDB's strict reader needs."""

import codecs
import io
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from stallwise.inputs.archives import files_within, open_file, refuse_if_overpacked
from stallwise.inputs.discovery import COMPRESSIONS
from stallwise.runtime.errors import UserError

WESTERN = "cp1252"
# What people's programs write. Among all the encodings there are, a short sample fits too many.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("big5", "euc-jp", "gb18030", "koi8-r", "mac-roman"),
)
# chardet's scores are similarities to a language. Below this, the text is like none that it knows.
MIN_SCORE = 0.02
BLOCK = 2**17


def plain_text(path: Path, encoding: str, scratch: Path) -> Path:
    """The file itself if it is plain already, and otherwise a copy at `scratch`."""
    if codecs.lookup(encoding).name == "utf-8" and path.suffix.lower() not in COMPRESSIONS and _is_plain(path):
        return path
    with io.TextIOWrapper(open_text_file(path), encoding, newline="") as text:
        _copy(text, scratch, path)
    return scratch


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


def encoding_of(path: Path) -> str:
    """Judged on the first lines that are not ASCII, which says nothing either way. UTF-16 shows in its zero bytes."""
    with open_text_file(path) as content:
        size, block = 0, content.read(BLOCK)
        while block and block.isascii() and b"\0" not in block:
            refuse_if_overpacked(path, size := size + len(block))
            block = content.read(BLOCK)
        block += content.read(BLOCK)
    sample = block if b"\0" in block else b"\n".join(line for line in block.splitlines() if not line.isascii())
    options: dict[str, Any] = {"include_encodings": ENCODINGS, "no_match_encoding": None, "compat_names": False}
    best, *others = chardet.detect_all(sample, ignore_threshold=True, **options)
    # A few signs such as £ fit several code pages about as well, and the Western one is by far the most used.
    if any(other["encoding"] == WESTERN and 2 * other["confidence"] >= best["confidence"] for other in others):
        return WESTERN
    if sample and best["encoding"] != WESTERN and best["confidence"] < MIN_SCORE:
        raise UserError(
            f"The encoding of {path.name} cannot be told from its text. Save it as UTF-8, or name its encoding with "
            "the setting encoding, such as cp1252 or gbk."
        )
    return str(best["encoding"])


def _is_plain(path: Path) -> bool:
    """Whether its bytes are UTF-8 throughout is left to DuckDB."""
    with path.open("rb") as content:
        blocks = iter(lambda: content.read(BLOCK), b"")
        return not any(b"\r" in block or block.startswith(codecs.BOM_UTF8) for block in blocks)


def open_text_file(path: Path) -> IO[bytes]:
    """Unpacked."""
    compression = COMPRESSIONS.get(path.suffix.lower())
    if compression != "zip":
        return pa.input_stream(str(path), compression=compression)
    members = files_within(path)
    if len(members) != 1:
        raise UserError(f"{path.name} is no zip of one file. Unpack it first.")
    return open_file(members[0])
