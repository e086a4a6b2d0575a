"""Fitting the linear model and the LSTM on labelled comments, and scoring with them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.arrays import Floats, Integers, positions
from stallwise.modelling.interface import Model
from stallwise.text.tokens import Tokens, tokenize
from stallwise.toxicity import linear, word_vectors
from stallwise.toxicity.calibration import log_losses

# Each method's weights on its members' log odds.
MIXES = {"blend": {"linear": 0.65, "lstm": 0.35}, "linear": {"linear": 1.0}, "lstm": {"lstm": 1.0}}
MAX_LSTM_WORDS = 30_000
# The LSTM makes three passes, or fewer if it would see more comments than this. It then is not fitted a second time.
LSTM_EPOCHS, MAX_LSTM_EXAMPLES = 3, 250_000


@dataclass
class Training:
    """The fits on one set of comments. The vocabulary and the word vectors use no label, and come from all of them."""

    texts: pa.ChunkedArray
    labels: Floats
    vectors_path: str | None
    losses: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._tokens = tokenize(self.texts)
        self.model, self._matrix = linear.learn_matrix(self._tokens)

    def fit(self, member: str, rows: Integers, watched: Integers | None = None) -> None:
        """A second fit replaces the first. The LSTM's loss on the watched rows is recorded after each epoch."""
        if member == "linear":
            labels = np.full_like(self.labels, np.nan)
            labels[rows] = self.labels[rows]
            self.model |= linear.fit(self._matrix, labels, self.model.get("weights"))
            return
        # gensim uses one core, and importing TensorFlow takes nearly as long on another.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(lambda: self._vectors)
            from stallwise.toxicity import lstm

        epochs = int(np.clip(MAX_LSTM_EXAMPLES // len(rows), 1, LSTM_EPOCHS))
        if "vectors" in self.model and epochs < LSTM_EPOCHS:
            return

        def report(epoch: int, loss: float, model: Model) -> None:
            if watched is not None:
                held_out = log_losses(lstm.logits(model, self._sequences, watched), self.labels[watched]).mean()
                self.losses.append({"epoch": epoch, "training_loss": loss, "validation_loss": held_out})

        start = lstm.untrained(self._vectors, self.labels[rows])
        self.model |= lstm.train(start, self._sequences, self.labels, rows, epochs, report)

    def logits(self, member: str, rows: Integers) -> Floats:
        if member == "linear":
            return linear.logits(self.model, self._matrix.rows(rows))
        from stallwise.toxicity import lstm

        return lstm.logits(self.model, self._sequences, rows)

    @cached_property
    def _sequences(self) -> tuple[Integers, Integers]:
        return _sequences(self.model, self._tokens)

    @cached_property
    def _vectors(self) -> Floats:
        words = _lstm_words(self.model)
        own = word_vectors.from_text(self._tokens.words, words)
        # A file's vectors come from polite text, and lack many of the words that matter here.
        return (
            word_vectors.combined(word_vectors.from_file(self.vectors_path, words), own) if self.vectors_path else own
        )


def logits_of(model: Model, texts: pa.ChunkedArray) -> Floats:
    tokens, mix = tokenize(texts), MIXES[model["method"]]
    total = mix["linear"] * linear.logits(model, linear.matrix_of(model, tokens)) if "linear" in mix else 0
    if "lstm" in mix:
        from stallwise.toxicity import lstm

        total += mix["lstm"] * lstm.logits(model, _sequences(model, tokens), np.arange(len(texts)))
    return np.asarray(total)


def _lstm_words(model: Model) -> pa.Array:
    return model["words"].filter(pc.field("pair") < 0)["term"].combine_chunks()[:MAX_LSTM_WORDS]


def _sequences(model: Model, tokens: Tokens) -> tuple[Integers, Integers]:
    words = _lstm_words(model)
    numbers = positions(tokens.words.spellings, words)
    return np.append(np.where(numbers < 0, len(words), numbers)[tokens.words.ids], len(words)), tokens.words.offsets
