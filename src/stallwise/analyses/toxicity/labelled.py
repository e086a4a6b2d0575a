"""The labelled comments."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Floats, Integers
from stallwise.runs.analysis import Split
from stallwise.text.tokens import MAX_CHARACTERS

# The memory that a comment takes while all are worked on at once.
ROW_BYTES = f"1000 + 18 * least(strlen(text), {MAX_CHARACTERS})"


@dataclass(frozen=True)
class Labelled:
    comments: pa.Table
    names: list[str]
    # Comments by labels, with NaN where one is unknown.
    labels: Floats

    def rows_of(self, split: Split) -> Integers:
        return np.flatnonzero(self.comments["split"].to_numpy() == split)
