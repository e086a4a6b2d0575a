"""Each different text's list, by the stored method."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.similar_listings.lists import Texts
from stallwise.analyses.similar_listings.model import SimilarityModel
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation


@dataclass(frozen=True)
class SimilarTexts(Scorer[SimilarityModel]):
    texts: Relation

    model_type = SimilarityModel
    setting_names = ("similar_listings_per_shop",)
    schema = columns(int32="text_number rank other_number", float64="similarity", string="shared_words")

    def results(self, model: SimilarityModel) -> Iterable[pa.Table]:
        return Texts.read(self.context, model, self.texts).lists()
