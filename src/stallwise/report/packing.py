"""Rows as the page embeds them: chunks of columns, as JSON, compressed, and as many as the file has room for."""

import base64
import gzip
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from stallwise.report.marts import Marts

# The quotes and the comma around a chunk.
CHUNK_OVERHEAD = 3


@dataclass(frozen=True)
class Source:
    name: str
    # Gives $1 rows from the offset $2, the most wanted first.
    query: str
    total: int
    # Its share of the room, against the others', where not all fit.
    weight: float = 1
    chunk_rows: int = 250
    query_rows: int = 10_000
    # Until it has so many rows, it goes before the others.
    assured_rows: int = 0


def source(marts: Marts, name: str, query: str, **options: Any) -> Source:
    """Of a query that orders its rows completely."""
    return Source(name, f"{query} limit $1 offset $2", marts.count(f"({query})"), **options)


@dataclass
class Packed:
    source: Source
    chunks: list[str] = field(default_factory=list)
    count: int = 0
    size: int = 0

    def embedded(self) -> dict[str, Any]:
        described = {"total": self.source.total, "count": self.count, "chunkRows": self.source.chunk_rows}
        return described | {"chunks": self.chunks}


def compressed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


def compressed_json(value: object) -> str:
    options: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False, "default": str}
    try:
        text = json.dumps(value, allow_nan=False, **options)
    except ValueError:
        # JSON has no NaN or infinity.
        text = json.dumps(json.loads(json.dumps(value, **options), parse_constant=lambda _: None), **options)
    return compressed(text.encode())


def pack(marts: Marts, sources: Sequence[Source], room: float = math.inf) -> dict[str, Packed]:
    """Adds a chunk at a time to the source that has least for its weight, so what one leaves goes to the others."""
    packs = {each.name: Packed(each) for each in sources}
    unfinished = {each.name: _chunks(marts, each) for each in sources}

    def claim(name: str) -> tuple[bool, bool, float]:
        packed = packs[name]
        return packed.count > 0, packed.count >= packed.source.assured_rows, packed.size / packed.source.weight

    while unfinished:
        name = min(unfinished, key=claim)
        count, chunk = next(unfinished[name], (0, ""))
        size = len(chunk) + CHUNK_OVERHEAD
        if not count or size > room:
            del unfinished[name]
            continue
        packs[name].chunks.append(chunk)
        packs[name].count += count
        packs[name].size += size
        room -= size
    return packs


def _chunks(marts: Marts, source: Source) -> Iterator[tuple[int, str]]:
    """Each with its number of rows. All but the last have chunk_rows, by which the page finds a row's chunk."""
    query_rows = source.query_rows // source.chunk_rows * source.chunk_rows
    for offset in range(0, source.total, query_rows):
        rows = marts.table(source.query, query_rows, offset)
        for start in range(0, len(rows), source.chunk_rows):
            chunk = rows.slice(start, source.chunk_rows)
            yield len(chunk), compressed_json(chunk.to_pydict())
