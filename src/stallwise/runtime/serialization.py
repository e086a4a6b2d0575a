"""Dataclasses as named parts, each in a format that runs no code when it is opened.

A field may be a number, text, a NumPy array, a SciPy sparse matrix, an Arrow table, None, or a dataclass, list or dict
of those. A part's name is its path through them, such as `members/0/name`. A dict comes back in the order of its keys.
"""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp

Value = TypeVar("Value")


class Part(NamedTuple):
    format: str
    content: bytes
    # Of a table, those to read. None stands for all.
    columns: list[str] | None = None


def to_parts(value: Any, path: str = "") -> Iterator[tuple[str, Part]]:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from to_parts(child, f"{path}{key}/")
    elif value is not None:
        yield path.removesuffix("/"), _encode(value)


def from_parts(kind: type[Value], parts: Mapping[str, Part]) -> Value:
    """The type hints of `kind` say what to build. Parts that it has no field for are passed over."""
    return _build(kind, parts)


def _build(kind: Any, parts: Mapping[str, Part]) -> Any:
    if get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind):
        if not parts:
            return None
        kind = get_args(kind)[0]
    children: dict[str, dict[str, Part]] = defaultdict(dict)
    for path, part in parts.items():
        key, _, rest = path.partition("/")
        children[key][rest] = part
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{field.name: _build(hints[field.name], children[field.name]) for field in fields(kind)})
    if get_origin(kind) is list:
        return [_build(get_args(kind)[0], children[key]) for key in sorted(children, key=int)]
    if get_origin(kind) is dict:
        return {key: _build(get_args(kind)[1], children[key]) for key in sorted(children)}
    value = _decode(parts[""])
    return kind(value) if kind in (bool, int, float) else value


def _encode(value: Any) -> Part:
    if isinstance(value, str):
        return Part("text", value.encode())
    content = io.BytesIO()
    if isinstance(value, pa.Table):
        pq.write_table(value, content, compression="zstd")
        return Part("parquet", content.getvalue())
    if sp.issparse(value):
        sp.save_npz(content, value, compressed=False)
        return Part("npz", content.getvalue())
    np.save(content, value, allow_pickle=False)
    return Part("npy", content.getvalue())


def _decode(part: Part) -> Any:
    if part.format == "text":
        return part.content.decode()
    if part.format == "parquet":
        return pq.ParquetFile(pa.BufferReader(part.content)).read(part.columns)
    if part.format == "npz":
        return sp.load_npz(io.BytesIO(part.content))
    return np.load(io.BytesIO(part.content), allow_pickle=False)
