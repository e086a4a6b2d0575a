"""Fitting the linear model and the LSTM on labelled comments."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from stallwise.analyses.toxicity import word_vectors
from stallwise.analyses.toxicity.calibration import log_losses
from stallwise.analyses.toxicity.classifier import MIXES, Classifier, LstmWeights, Sequences, lstm_words, sequences
from stallwise.analyses.toxicity.cross_fitting import CrossFitted, cross_fit
from stallwise.analyses.toxicity.labelled import Labelled
from stallwise.analyses.toxicity.linear import LinearModel, fit_linear, learn_design
from stallwise.analyses.toxicity.plan import MAX_EPOCHS, ToxicityPlan
from stallwise.numerics.arrays import Floats, Integers
from stallwise.runs.context import Notes
from stallwise.text.encoder import Encoder
from stallwise.text.tokens import tokenize


class Training:
    """The fits on one set of comments. The vocabulary and the word vectors use no label, and come from all of them."""

    def __init__(
        self,
        rows: Labelled,
        encoder: Encoder | None,
        vectors_path: str | None,
        plan: ToxicityPlan,
        notes: Notes,
    ) -> None:
        self._rows, self._labels, self._plan, self._notes = rows, rows.labels, plan, notes
        self._encoder, self._vectors_path = encoder, vectors_path
        self._tokens = tokenize(rows.comments["text"])
        self._vectorizer, self._design = learn_design(self._tokens)
        self._linear: LinearModel | None = None
        self._lstms: list[LstmWeights] = []
        # Of the LSTM's first fit, by epoch.
        self.losses: list[dict[str, Any]] = []

    def fit(self, member: str, rows: Integers, validation: Integers | None = None) -> None:
        """A second linear fit replaces the first. The validation loss of an LSTM is recorded."""
        if member == "linear":
            labels = np.full_like(self._labels, np.nan)
            labels[rows] = self._labels[rows]
            self._linear = fit_linear(self._design, labels, self._encoder_vectors, self._linear)
        elif not self._lstms:
            self._fit_lstm(rows, validation)
        elif self._plan.lstm_epochs(len(rows)) == MAX_EPOCHS:
            self._refit_lstm(rows)

    def logits(self, member: str, rows: Integers) -> Floats:
        if member == "linear":
            assert self._linear
            return self._linear.logits(self._design.rows(rows))
        from stallwise.analyses.toxicity import lstm

        return lstm.logits(self._lstms[-1], self._sequences, rows)

    @cached_property
    def cross_fitted(self) -> CrossFitted:
        return cross_fit(self._design, self._rows, self._encoder_vectors, self._plan.fold_count)

    def classifier(self, method: str) -> Classifier:
        linear, lstms = (
            self._linear if "linear" in MIXES[method] else None,
            list(self._lstms) if "lstm" in MIXES[method] else [],
        )
        return Classifier(method, self._vectorizer, linear, lstms)

    def _fit_lstm(self, rows: Integers, validation: Integers | None) -> None:
        # gensim uses one core, so other work is done meanwhile.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(lambda: self._word_vectors)
            from stallwise.analyses.toxicity import lstm

            _ = self.cross_fitted

        start, epochs = lstm.untrained(self._word_vectors, self._labels[rows]), self._plan.lstm_epochs(len(rows))
        trained = lstm.train(start, self._sequences, self._labels, rows, epochs, self._plan.lstm_steps)
        self._lstms.append(start)
        for epoch, (weights, loss) in enumerate(trained, start=1):
            self._lstms[-1] = weights
            if validation is not None:
                held_out = log_losses(self.logits("lstm", validation), self._labels[validation]).mean()
                self.losses.append({"epoch": epoch, "training_loss": loss, "validation_loss": held_out})

    def _refit_lstm(self, rows: Integers) -> None:
        """From pretrained vectors, one more epoch does as well as a second network. From gensim's, it does not."""
        from stallwise.analyses.toxicity import lstm

        if self._encoder_vectors is None:
            self._fit_lstm(rows, None)
        else:
            [(weights, _)] = lstm.train(self._lstms[0], self._sequences, self._labels, rows, 1, self._plan.lstm_steps)
            self._lstms = [weights]

    @cached_property
    def _sequences(self) -> Sequences:
        return sequences(self._vectorizer, self._tokens)

    @cached_property
    def _encoder_vectors(self) -> Floats | None:
        words = lstm_words(self._vectorizer)
        return word_vectors.from_encoder(self._encoder, words) if self._encoder and len(words) > 1 else None

    @cached_property
    def _word_vectors(self) -> Floats:
        words, stream, most = lstm_words(self._vectorizer), self._tokens.words, self._plan.word2vec_words
        if (own := self._encoder_vectors) is None:
            self._notes.sample("word vectors are trained", most, len(stream.ids), "words")
            own = word_vectors.from_text(stream, words, most)
        # A file's vectors come from polite text, and lack many of the words that matter here.
        if self._vectors_path:
            return word_vectors.combined(word_vectors.from_file(self._vectors_path, words), own)
        return own
