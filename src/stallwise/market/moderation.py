"""New comments, cleaned and scored as those of a build are."""

import threading

import numpy as np
import pandas as pd
import pyarrow as pa

from stallwise.analyses.toxicity.model import ToxicityModel
from stallwise.analyses.toxicity.moderator import Moderator
from stallwise.analyses.toxicity.scoring import CommentScores
from stallwise.market.build import Build
from stallwise.market.files import COMMENT_RULES, TOXICITY
from stallwise.market.queries import PublishedQueries

SHOWN = ["label", "probability", "is_flagged", "reason"]


class Moderation:
    def __init__(self, build: Build) -> None:
        self._model = build.model(TOXICITY, ToxicityModel)
        self._queries = PublishedQueries(build.table(COMMENT_RULES))
        self._moderator = Moderator.of(self._model)
        # The neural networks are built on their first use, and fill the cores with one batch.
        self._lock = threading.Lock()

    def moderate(self, texts: list[str | None]) -> pd.DataFrame:
        scores = CommentScores.schema.empty_table()
        if texts:
            # Without an id, none is taken for a comment that the model learned from.
            unknown = {"comment_id": pa.nulls(len(texts), pa.string()), "text_hash": np.zeros(len(texts), np.uint64)}
            with self._lock:
                scores = self._moderator(
                    pa.table(unknown | {"text": self._queries.run("comment_query", texts)["text"]})
                )
        found = scores.select(SHOWN).to_pandas()
        found.insert(0, "position", np.repeat(np.arange(len(texts)), len(self._model.labels)))
        return found
