"""Sentence embeddings from a pretrained encoder in ONNX."""

from functools import cached_property
from typing import Any

import numpy as np

from stallwise.numerics.arrays import Floats
from stallwise.runtime.code_version import file_key
from stallwise.runtime.onnx_session import onnx_session
from stallwise.runtime.parallel import in_parallel
from stallwise.text.pretrained import VectorStore, cached_vectors, loading, model_file

# The default of the setting text_encoder. Any other is trusted with any language.
ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 128


class Encoder:
    def __init__(self, model: str) -> None:
        self._network_file = model_file(model, "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
        self._tokenizer_file = model_file(model, "tokenizer.json")

    def encode(self, texts: list[str], store: VectorStore, is_all: bool) -> Floats:
        key = f"encoder/{file_key(self._network_file)}{file_key(self._tokenizer_file)}"
        return cached_vectors(store, key, texts, self._mean_states, "Encoding listings", is_all)

    def _mean_states(self, texts: list[str]) -> Floats:
        """Each text is run alone: a quantised network scales its values by the whole batch's range."""
        network, names = self._network, [given.name for given in self._network.get_inputs()]

        def run(ids: np.ndarray) -> Floats:
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return network.run(None, {name: given[name] for name in names})[0].mean(axis=1)

        encoded = self._tokenizer.encode_batch([text[: 20 * MAX_TOKENS] for text in texts])
        return np.vstack(in_parallel(run, [np.array([text.ids], np.int64) for text in encoded]))

    @cached_property
    def _network(self) -> Any:
        with loading(self._network_file):
            return onnx_session(str(self._network_file))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        with loading(self._tokenizer_file):
            tokenizer = Tokenizer.from_file(str(self._tokenizer_file))
        tokenizer.enable_truncation(MAX_TOKENS)
        tokenizer.no_padding()
        return tokenizer
