"""A model's parts as bytes, in formats that run no code when they are opened."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp


def encode_part(part: Any) -> tuple[str, bytes]:
    """Returns the name of the format too."""
    if isinstance(part, str):
        return "text", part.encode()
    content = io.BytesIO()
    if isinstance(part, pa.Table):
        pq.write_table(part, content, compression="zstd")
        return "parquet", content.getvalue()
    if sp.issparse(part):
        sp.save_npz(content, part, compressed=False)
        return "npz", content.getvalue()
    np.save(content, part, allow_pickle=False)
    return "npy", content.getvalue()


def decode_part(part_format: str, content: bytes) -> Any:
    if part_format == "text":
        return content.decode()
    if part_format == "parquet":
        return pq.read_table(pa.BufferReader(content))
    if part_format == "npz":
        return sp.load_npz(io.BytesIO(content))
    return np.load(io.BytesIO(content), allow_pickle=False)
