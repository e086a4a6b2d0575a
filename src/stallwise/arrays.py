"""Array types, and looking ids up."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def positions(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> Integers:
    """Where each id stands in `among`, or -1."""
    return pc.index_in(ids, among).fill_null(-1).to_numpy()
