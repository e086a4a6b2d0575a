"""Similar listings as an analysis. Nothing in it is learned from a target, so its fit only chooses the method."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.arrays import Floats, Integers
from stallwise.engines.memory import require_memory
from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.interface import Analysis, Model, Trained
from stallwise.modelling.samples import note_sample
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.similar_listings.search import similar_texts
from stallwise.similar_listings.space import MIXES, make_spaces
from stallwise.text.encoder import ENGLISH_ENCODER, Encoder
from stallwise.text.language import may_be_english
from stallwise.text.pretrained import Unreachable
from stallwise.text.tokens import MAX_CHARACTERS
from stallwise.warehouse import Relation, Session, Settings

TRIAL_TEXTS, MIN_TRIAL_TEXTS, MEASURED_NEIGHBORS = 1500, 100, 5
LANGUAGE_TEXTS, ENGLISH_SHARE = 300, 0.8
# Categories are a rough guide to likeness, so words alone must beat the mix by this much.
CLEAR_WIN = 1.05


class SimilarListings(Analysis[pa.Table]):
    """Its input is int_distinct_texts."""

    name = "similar_listings"
    baseline = "random"
    methods = tuple(MIXES)
    metrics = {"category_precision_5": True}
    setting_names = ("text_encoder", "text_encoder_max_rows")

    def __init__(self, settings: Settings, texts: Relation, session: Session) -> None:
        super().__init__(settings, texts)
        self._session = session

    def read(self) -> pa.Table:
        """A sample, since the texts are in the order of a hash."""
        _require_memory(self.inputs[0])
        texts = self.inputs[0].order("text_number").limit(TRIAL_TEXTS).to_arrow_table()
        if len(texts) < 2:
            raise TooLittleData("fewer than two listings have a title or description of their own")
        return texts

    def train(self, rows: pa.Table, pinned: str | None) -> Trained:
        model: Model = {}
        encoder, why_not = (None, "the method is words") if pinned == "words" else self._encoder(rows, pinned, model)
        if pinned and pinned != "words" and not encoder:
            raise UserError(f"similar_listings_method is {pinned}, which needs the encoder, but {why_not}.")
        methods = [pinned] if pinned else ["mixed", "words"] if encoder else ["words"]
        chosen, metrics, category = methods[0], {}, _numbers(rows["category"])
        if (category >= 0).sum() >= MIN_TRIAL_TEXTS and category.max() > 0:
            note_sample("methods are compared", len(rows), len(self.inputs[0]), "texts")
            embeddings = encoder.encode(rows["text"].to_pylist(), is_all=False) if encoder else None
            spaces = make_spaces(rows["text"], embeddings, methods)
            shares = {
                name: _same_category(similar_texts(space, category >= 0, np.full(len(rows), -1), 1), category)
                for name, space in spaces.items()
            }
            sizes = np.bincount(category + 1)
            shares = {self.baseline: (sizes[category + 1] - 1) / (sizes[1:].sum() - 1)} | shares
            validation, test = (np.flatnonzero(category >= 0)[half::2] for half in (0, 1))
            chosen = max(
                methods, key=lambda name: shares[name][validation].mean() * (CLEAR_WIN if name == chosen else 1)
            )
            metrics = {name: {"category_precision_5": found[test].mean()} for name, found in shares.items()}
        why_not = why_not or "words alone did better"
        note = (
            f"the encoder is not used, as {why_not}" if chosen == "words" else f"the encoder {model['encoder']} is used"
        )
        return Trained(chosen, model | {"method": chosen, "note": note}, metrics)

    def _encoder(self, rows: pa.Table, pinned: str | None, model: Model) -> tuple[Encoder | None, str]:
        """The encoder, or why it does not serve. Pinning a method that needs it lifts the limits."""
        name, [(count,)] = self.settings["text_encoder"], self.inputs[0].aggregate("count(*)").fetchall()
        if name == "none":
            return None, "text_encoder is none"
        if not pinned and count > self.settings["text_encoder_max_rows"]:
            return None, f"the {count:,} texts are more than text_encoder_max_rows"
        if (
            not pinned
            and name == ENGLISH_ENCODER
            and may_be_english(rows["text"][:LANGUAGE_TEXTS].to_pylist()).mean() < ENGLISH_SHARE
        ):
            return None, "it knows English only"
        try:
            model["encoder"] = name
            return Encoder(self._session, name), ""
        except Unreachable as error:
            model["provisional"] = "offline"
            return None, str(error)


def _require_memory(texts: Relation) -> None:
    require_memory("Finding similar listings", texts, f"2400 + 11 * least(strlen(text), {MAX_CHARACTERS})")


def _numbers(labels: pa.ChunkedArray) -> Integers:
    return pc.index_in(labels, labels.drop_null().unique()).fill_null(-1).to_numpy()


def _same_category(lists: Iterator[pa.Table], category: Integers) -> Floats:
    found = pa.concat_tables(lists)
    row, rank, other = (found[name].to_numpy() for name in ("row", "rank", "other"))
    return (
        np.bincount(row, (rank <= MEASURED_NEIGHBORS) & (category[row] == category[other]), len(category))
        / MEASURED_NEIGHBORS
    )


def _similar(scoring: Scoring) -> Iterator[pa.Table]:
    _require_memory(scoring.inputs[0])
    method, texts = scoring.model["method"], scoring.inputs[0].order("text_number").to_arrow_table()
    is_active = texts["is_active"].to_numpy()
    if len(texts) < 2 or not is_active.any():
        return iter([])
    embeddings = None
    if method != "words":
        embeddings = Encoder(scoring.session, scoring.model["encoder"]).encode(texts["text"].to_pylist(), is_all=True)
    space = make_spaces(texts["text"], embeddings, [method])[method]
    found = similar_texts(space, is_active, _numbers(texts["shop_id"]), scoring.settings["similar_listings_per_shop"])
    return (table.rename_columns({"row": "text_number", "other": "other_number"}) for table in found)


SIMILAR = Scorer(
    columns(int32="text_number rank other_number", float64="similarity", string="shared_words"),
    _similar,
    ("similar_listings_per_shop",),
)
