"""The stored model of similar listings."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.runs.analysis import Model
from stallwise.runs.scorer import columns

LISTS = columns(int32="text_number rank other_number", float32="similarity", string="shared_words")


@dataclass(frozen=True)
class FitDayLists:
    # In the order of that day's text numbers: text_key, product_text_number and is_target.
    texts: pa.Table
    # In the schema above.
    lists: pa.Table
    most_per_shop: int


@dataclass(frozen=True)
class SimilarityModel(Model):
    version = 1

    method: str
    encoder: str | None
    # Where the plan has them kept. Without, every list is made anew.
    fit_day: FitDayLists | None = None
