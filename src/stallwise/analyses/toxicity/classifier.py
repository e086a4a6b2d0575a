"""The linear model, the LSTM or their blend, ready to score texts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.toxicity.linear import LinearModel, Vectorizer
from stallwise.numerics.arrays import Floats, Integers, positions
from stallwise.text.tokens import Tokens, tokenize

# Each method's weights on its members' log odds.
MIXES = {"blend": {"linear": 0.6, "lstm": 0.4}, "linear": {"linear": 1.0}, "lstm": {"lstm": 1.0}}
MAX_LSTM_WORDS = 30_000


@dataclass(frozen=True)
class LstmWeights:
    """The last row of `embeddings` is the unknown word's. A kernel takes a word's embedding and the last state."""

    embeddings: Floats
    forward_kernel: Floats
    forward_bias: Floats
    backward_kernel: Floats
    backward_bias: Floats
    output_kernel: Floats
    output_bias: Floats


@dataclass(frozen=True)
class Sequences:
    """Each text's words as rows of the embeddings, end to end, and then one unknown word to pad with."""

    words: Integers
    offsets: Integers


@dataclass(frozen=True)
class Classifier:
    method: str
    vectorizer: Vectorizer
    linear: LinearModel | None
    # Their mean counts.
    lstms: list[LstmWeights]

    def logits(self, texts: pa.ChunkedArray) -> Floats:
        tokens, mix, members = tokenize(texts), MIXES[self.method], []
        if self.linear:
            members.append(mix["linear"] * self.linear.logits(self.vectorizer.design(tokens)))
        if self.lstms:
            from stallwise.analyses.toxicity import lstm

            words, rows = sequences(self.vectorizer, tokens), np.arange(len(texts))
            members.append(mix["lstm"] * np.mean([lstm.logits(each, words, rows) for each in self.lstms], axis=0))
        return np.sum(members, axis=0)


def lstm_words(vectorizer: Vectorizer) -> pa.Array:
    return vectorizer.words.filter(pc.field("pair") < 0)["term"].combine_chunks()[:MAX_LSTM_WORDS]


def sequences(vectorizer: Vectorizer, tokens: Tokens) -> Sequences:
    words = lstm_words(vectorizer)
    rows, unknown = positions(tokens.words.types, words), len(words)
    return Sequences(np.append(np.where(rows < 0, unknown, rows)[tokens.words.ids], unknown), tokens.words.offsets)
