"""Sentence embeddings from a pretrained encoder in ONNX."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from stallwise.numerics.arrays import Floats
from stallwise.runtime.code_version import file_key
from stallwise.runtime.onnx_session import onnx_session
from stallwise.runtime.parallel import in_parallel
from stallwise.text.language import MOST, may_be_in
from stallwise.text.pretrained import Unreachable, VectorStore, cached_vectors, loading, model_file
from stallwise.text.tokens import count_matrix

# The default of the setting text_encoder. Any other is trusted with any language.
ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS, LANGUAGE_TEXTS = 128, 300


class Encoder:
    def __init__(self, model: str) -> None:
        self.name = model
        self._network_file = model_file(model, "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
        self._tokenizer_file = model_file(model, "tokenizer.json")

    def encode(self, texts: list[str], store: VectorStore, is_all: bool) -> Floats:
        key = f"encoder/{file_key(self._network_file)}{file_key(self._tokenizer_file)}"
        return cached_vectors(store, key, texts, self.mean_states, "Encoding listings", is_all)

    def mean_states(self, texts: list[str]) -> Floats:
        """Each text is run alone: a quantised network scales its values by the whole batch's range."""
        network, names = self._network, [given.name for given in self._network.get_inputs()]

        def run(ids: np.ndarray) -> Floats:
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return network.run(None, {name: given[name] for name in names})[0].mean(axis=1)

        encoded = self._tokenizer.encode_batch([text[: 20 * MAX_TOKENS] for text in texts])
        return np.vstack(in_parallel(run, [np.array([text.ids], np.int64) for text in encoded]))

    def word_vectors(self, words: list[str]) -> Floats:
        """The mean of the input embeddings of each word's tokens, up to a scale and a shift. The network is not run."""
        import onnx

        with loading(self._network_file):
            tables = onnx.load(self._network_file).graph.initializer
            embeddings = onnx.numpy_helper.to_array(max(tables, key=lambda table: max(table.dims[:1], default=0)))
            tokens = [word.ids for word in self._tokenizer.encode_batch(words, add_special_tokens=False)]
            offsets = np.cumsum([0, *map(len, tokens)])
            counts = count_matrix(np.fromiter(chain(*tokens), int), offsets, len(embeddings))
        lengths = np.diff(offsets)[:, None]
        return counts @ embeddings.astype(np.float32) / np.where(lengths, lengths, np.nan)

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


def encoder_for(model: str, texts: pa.ChunkedArray | None, if_unreachable: Callable[[], None]) -> Encoder | str:
    """The encoder of the setting text_encoder, or why there is none. Without texts, their language is no obstacle."""
    if model == "none":
        return "text_encoder is none"
    if model == ENGLISH_ENCODER and texts is not None:
        sample = texts.take(np.arange(0, len(texts), 1 + len(texts) // LANGUAGE_TEXTS))
        if may_be_in(["en"], sample.to_pylist()).mean() < MOST:
            return "it knows English only"
    try:
        return Encoder(model)
    except Unreachable as error:
        if_unreachable()
        return str(error)
