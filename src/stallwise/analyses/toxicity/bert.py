"""A pretrained BERT classifier, run by ONNX Runtime from its safetensors file."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp

from stallwise.inputs.layout import snake_case
from stallwise.numerics.arrays import Floats
from stallwise.runtime.code_version import file_key
from stallwise.runtime.errors import UserError
from stallwise.runtime.parallel import in_parallel
from stallwise.text.language import known_languages, language_of_words, may_be_in
from stallwise.text.pretrained import VectorStore, cached_vectors, equal_lengths, loading, model_file, text_hashes

MAX_TOKENS, BATCH_TOKENS = 256, 384


class Bert:
    def __init__(self, model: str) -> None:
        self._model = model
        self._config = json.loads(model_file(model, "config.json").read_text(encoding="utf-8"))
        if self._config.get("architectures") != ["BertForSequenceClassification"]:
            raise UserError(f"toxicity_model is {model}, which is not a BertForSequenceClassification.")
        # transformers leaves the default names of two labels out of the file.
        names = self._config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
        self.labels = [snake_case(names[str(at)]) for at in range(len(names))]
        self.state_size: int = self._config["hidden_size"]
        self._vocabulary_file, self._weights_file = (
            model_file(model, "vocab.txt"),
            model_file(model, "model.safetensors"),
        )

    @cached_property
    def key(self) -> str:
        return f"{file_key(self._weights_file)}/{'softmax' if self._has_exclusive_labels else 'sigmoid'}"

    def languages(self) -> list[str]:
        """Those that its model card names, or else the one that its vocabulary is in. None at all stands for any."""
        from huggingface_hub import metadata_load

        try:
            card = model_file(self._model, "README.md")
        except UserError:
            return language_of_words(self._vocabulary)
        with loading(card):
            named = (metadata_load(card) or {}).get("language")
        return known_languages(np.ravel(named).tolist()) if named else language_of_words(self._vocabulary)

    def outputs(self, texts: list[str]) -> Floats:
        """The log odds of each label, and then the final state of the first token."""
        encoded = self._tokenizer.encode_batch([text[: 20 * MAX_TOKENS] for text in texts])
        places, batches = zip(*equal_lengths([text.ids for text in encoded], BATCH_TOKENS), strict=True)
        network = self._network
        by_batch = in_parallel(lambda ids: network.run(None, {"ids": ids.astype(np.int64)}), batches)
        logits, states = (np.vstack(parts) for parts in zip(*by_batch, strict=True))
        if self._has_exclusive_labels:
            logits = logits - logsumexp(logits[:, None], axis=2, b=1 - np.eye(len(self.labels)))
        return np.hstack([logits, states])[np.argsort(np.concatenate(places))]

    @property
    def _has_exclusive_labels(self) -> bool:
        """As the text-classification pipeline of transformers decides between softmax and sigmoid."""
        return len(self.labels) > 1 and self._config.get("problem_type") != "multi_label_classification"

    @cached_property
    def _network(self) -> Any:
        from stallwise.analyses.toxicity.bert_graph import bert_session

        with loading(self._weights_file):
            return bert_session(self._config, self._weights_file)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return self._vocabulary_file.read_text(encoding="utf-8").split("\n")

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import BertWordPieceTokenizer

        # An uncased model has also lost its accents.
        is_cased = any(token.istitle() and token.isalpha() and len(token) > 1 for token in self._vocabulary)
        tokenizer = BertWordPieceTokenizer(str(self._vocabulary_file), lowercase=not is_cased)
        tokenizer.enable_truncation(min(MAX_TOKENS, self._config["max_position_embeddings"]))
        return tokenizer


@dataclass(frozen=True)
class BertReader:
    """A model's outputs for texts in its languages. With a store, no text is read twice."""

    bert: Bert
    languages: list[str]
    # Whether the states are wanted beside the log odds. They take a hundred times the room.
    has_states: bool
    store: VectorStore | None = None
    # Under which the store keeps them.
    purpose: str = "toxicity"
    _read: list[str] = field(default_factory=list)

    def outputs(self, texts: list[str]) -> Floats:
        """NaN for a text in another language."""
        if not (self.store and texts):
            return self._computed(texts)
        self._read.extend(texts)
        return cached_vectors(self.store, self._key, texts, self._computed, "Reading comments", is_all=False)

    def forget_others(self) -> None:
        """Clears the store of all that this reader was not asked for."""
        if self.store:
            self.store.keep_only(self._key, text_hashes(self._read))

    @property
    def _key(self) -> str:
        return f"{self.purpose}/{self.bert.key}/{self.has_states}/{'+'.join(self.languages)}"

    def _computed(self, texts: list[str]) -> Floats:
        width = len(self.bert.labels) + self.bert.state_size * self.has_states
        found, rows = np.full((len(texts), width), np.nan, np.float32), np.flatnonzero(may_be_in(self.languages, texts))
        if len(rows):
            found[rows] = self.bert.outputs([texts[row] for row in rows])[:, :width]
        return found
