"""A count of a text file's records that does not depend on DuckDB, whose reader can drop rows without a trace."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MAX_ROW_BYTES = 16 * 2**20
TOO_LONG = "the row is longer than 16 MB"
# How much of such a row rejected_rows shows.
SHOWN_BYTES = 1000
BLOCK = 2**18
_BREAK, _QUOTE = ord("\n"), ord('"')


@dataclass(frozen=True)
class Census:
    """Records are numbered from 1, as a spreadsheet numbers its rows: one with line breaks in quotes counts once."""

    record_count: int
    blank_lines: list[int]


def take_census(path: Path, separator: str, is_quoted: bool) -> Census | None:
    """None unless every record is within the limit and, where fields may be quoted, follows RFC 4180."""
    record_count, blank_lines, is_in_quotes, offset, last_end = 0, [], False, 0, -1
    is_edge = np.zeros(256, bool)
    is_edge[[_BREAK, _QUOTE, separator.encode()[0]]] = True
    for block in _padded_blocks(path):
        codes = block[1:-1]
        ends = np.flatnonzero(codes == _BREAK)
        if is_quoted:
            quotes = np.flatnonzero(codes == _QUOTE)
            opening, closing = quotes[int(is_in_quotes) :: 2], quotes[int(not is_in_quotes) :: 2]
            if not (is_edge[block[opening]].all() and is_edge[block[closing + 2]].all()):
                return None
            # Text seldom has tabs. Within quotes, they suggest that the quotes are themselves text.
            if separator == "\t" and (len(quotes) or is_in_quotes):
                tabs = np.flatnonzero(codes == ord("\t"))
                if (np.searchsorted(quotes, tabs) % 2 != is_in_quotes).any():
                    return None
            ends = ends[np.searchsorted(quotes, ends) % 2 == is_in_quotes]
            is_in_quotes ^= len(quotes) % 2 == 1
        if len(ends):
            lengths = np.diff(ends + offset, prepend=last_end) - 1
            if lengths.max() > MAX_ROW_BYTES:
                return None
            blank_lines += (np.flatnonzero(lengths == 0) + record_count + 1).tolist()
            record_count, last_end = record_count + len(ends), offset + int(ends[-1])
        offset += len(codes)
    last_length = offset - last_end - 1
    if is_in_quotes or last_length > MAX_ROW_BYTES:
        return None
    return Census(record_count + (last_length > 0), blank_lines)


def _padded_blocks(path: Path) -> Iterator[np.ndarray]:
    """Each with the byte before and after it. At the ends of the file, those are line breaks."""
    with path.open("rb") as content:
        before, block = b"\n", content.read(BLOCK)
        while block:
            following = content.read(BLOCK)
            yield np.frombuffer(b"".join([before, block, following[:1] or b"\n"]), np.uint8)
            before, block = block[-1:], following
