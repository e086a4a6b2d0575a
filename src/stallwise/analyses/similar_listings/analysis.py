"""Choosing how texts are compared. For many texts the fit also makes the lists, which later nights only update."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stallwise.analyses.similar_listings.lists import Texts, codes, require_memory
from stallwise.analyses.similar_listings.model import SimilarityModel
from stallwise.analyses.similar_listings.plan import SimilarityPlan
from stallwise.analyses.similar_listings.search import NO_SHOP, RerankCandidates, nearest_texts
from stallwise.analyses.similar_listings.space import MIXES, make_spaces
from stallwise.numerics.arrays import Floats, Integers
from stallwise.numerics.nearest import Search
from stallwise.runs.analysis import Analysis, Comparison
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData, UserError
from stallwise.text.encoder import Encoder, encoder_for

TRIAL_TEXTS, MIN_TRIAL_TEXTS, MEASURED_NEIGHBORS = 1500, 100, 5


@dataclass(frozen=True)
class SimilarListings(Analysis[pa.Table, SimilarityPlan, SimilarityModel]):
    texts: Relation

    name = "similar_listings"
    model_type = SimilarityModel
    methods = tuple(MIXES)
    baseline = "random"
    metrics = {"category_precision_5": True}
    # Categories are only a rough guide to likeness.
    margin = 0.05
    setting_names = ("text_encoder", "text_encoder_max_rows", "similar_listings_per_shop")
    path_settings = ("text_encoder",)

    def read(self) -> pa.Table:
        """A random sample, since the texts are in the order of a hash."""
        require_memory(self.texts, self.context.memory)
        sample = self.texts.order("text_number").limit(TRIAL_TEXTS).to_arrow_table()
        if len(sample) < 2:
            raise TooLittleData("fewer than two listings have a title or description of their own")
        return sample

    def plan(self, rows: pa.Table) -> SimilarityPlan:
        """That of all the texts, which scoring follows."""
        return SimilarityPlan.for_size(len(self.texts))

    def candidates(self, rows: pa.Table, plan: SimilarityPlan) -> list[str]:
        """Pinning a method that needs the encoder lifts these limits."""
        if self.settings["text_encoder"] != "none" and len(self.texts) > self.settings["text_encoder_max_rows"]:
            why_not = f"the {len(self.texts):,} texts are more than text_encoder_max_rows"
        elif isinstance(encoder := self._encoder(rows["text"]), str):
            why_not = encoder
        else:
            return ["mixed", "words"]
        self.context.notes.add(f"the encoder is not used, as {why_not}")
        return ["words"]

    def compare(self, rows: pa.Table, plan: SimilarityPlan, methods: list[str]) -> Comparison[SimilarityModel]:
        encoder = None if methods == ["words"] else self._encoder()
        if isinstance(encoder, str):
            raise UserError(f"similar_listings_method is {methods[0]}, which needs the encoder, but {encoder}.")

        def fit(method: str) -> SimilarityModel:
            if method != "words":
                self.context.notes.add(f"the encoder {self.settings['text_encoder']} is used")
            elif encoder or self.pinned_method:
                why_not = "words alone did better" if encoder else "the method is words"
                self.context.notes.add(f"the encoder is not used, as {why_not}")
            model = SimilarityModel(method, None if method == "words" else self.settings["text_encoder"])
            if not plan.keeps_lists:
                return model
            return replace(model, fit_day=Texts.read(self.context, model, self.texts).to_keep())

        categories = codes(rows["category"])
        if (categories >= 0).sum() < MIN_TRIAL_TEXTS or categories.max() == 0:
            return Comparison(fit)
        self.context.notes.sample("methods are compared", len(rows), len(self.texts), "texts")
        precisions = self._precisions(rows["text"], categories, encoder, methods)
        validation, test = (np.flatnonzero(categories >= 0)[half::2] for half in (0, 1))
        return Comparison(
            fit,
            {method: -precisions[method][validation].mean() for method in methods},
            {name: {"category_precision_5": found[test].mean()} for name, found in precisions.items()},
        )

    def _precisions(
        self, texts: pa.ChunkedArray, categories: Integers, encoder: Encoder | None, methods: list[str]
    ) -> dict[str, Floats]:
        """For the baseline and each method, the share of each text's neighbors that are in its category."""
        search, rows, sizes = Search(self.context.engine), np.arange(len(texts)), np.bincount(categories + 1)
        embeddings = encoder.encode(texts.to_pylist(), self.context.vectors, is_all=False) if encoder else None
        spaces = make_spaces(texts, embeddings, methods, SimilarityPlan.for_size(len(texts)), search)
        precisions = {self.baseline: (sizes[categories + 1] - 1) / (sizes[1:].sum() - 1)}
        for method, space in spaces.items():
            task = RerankCandidates.of(space, categories >= 0, rows, np.full(len(rows), NO_SHOP), 1)
            lists = task.lists(rows, nearest_texts(space, task.targets, search, rows), search.engine, len(rows))
            precisions[method] = _same_category(lists, categories)
        return precisions

    def _encoder(self, texts: pa.ChunkedArray | None = None) -> Encoder | str:
        return encoder_for(self.settings["text_encoder"], texts, self.context.notes.provisional)


def _same_category(lists: Iterable[pa.Table], categories: Integers) -> Floats:
    found = pa.concat_tables(lists)
    row, rank, other = (found[name].to_numpy() for name in ("row", "rank", "other"))
    is_hit = (rank <= MEASURED_NEIGHBORS) & (categories[row] == categories[other])
    return np.bincount(row, is_hit, len(categories)) / MEASURED_NEIGHBORS
