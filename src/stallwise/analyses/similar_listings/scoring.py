"""Each different text's list, by the stored method."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.similar_listings.analysis import SimilarityMethod, codes, require_memory
from stallwise.analyses.similar_listings.plan import SimilarityPlan
from stallwise.analyses.similar_listings.search import similar_texts
from stallwise.analyses.similar_listings.space import make_spaces
from stallwise.numerics.nearest import Search
from stallwise.runs.scorer import Scorer, columns
from stallwise.runtime.database import Relation
from stallwise.text.encoder import Encoder

BATCH_ROWS = 50_000


@dataclass(frozen=True)
class SimilarTexts(Scorer[SimilarityMethod]):
    texts: Relation

    model_type = SimilarityMethod
    setting_names = ("similar_listings_per_shop",)
    schema = columns(int32="text_number rank other_number", float64="similarity", string="shared_words")

    def results(self, model: SimilarityMethod) -> Iterable[pa.Table]:
        require_memory(self.texts, self.context.memory)
        texts = self.texts.order("text_number").to_arrow_table()
        is_target, plan = texts["is_target"].to_numpy(), SimilarityPlan.for_size(len(texts))
        if len(texts) < 2 or not is_target.any():
            return []
        embeddings, search = None, Search(self.context.engine, plan.has_exact_search)
        if model.method != "words" and model.encoder:
            embeddings = Encoder(model.encoder).encode(texts["text"].to_pylist(), self.context.vectors, is_all=True)
        space = make_spaces(texts["text"], embeddings, [model.method], plan, search)[model.method]
        most_per_shop, batch_rows = (
            self.settings["similar_listings_per_shop"],
            self.context.memory.batch_rows(BATCH_ROWS),
        )
        shops, selves = codes(texts["shop_id"]), texts["product_text_number"].to_numpy()
        found = similar_texts(space, is_target, shops, most_per_shop, search, batch_rows, selves)
        return (table.rename_columns({"row": "text_number", "other": "other_number"}) for table in found)
