"""A pretrained BERT classifier, run in NumPy from its safetensors file."""

import json
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from stallwise.arrays import Floats, Integers
from stallwise.errors import UserError
from stallwise.parallel import in_parallel, one_thread_each
from stallwise.text.pretrained import equal_lengths, file_key, model_file

MAX_TOKENS, BATCH_TOKENS = 256, 384


class Bert:
    def __init__(self, model: str) -> None:
        self._config = json.loads(model_file(model, "config.json").read_text(encoding="utf-8"))
        if self._config.get("architectures") != ["BertForSequenceClassification"]:
            raise UserError(f"toxicity_model is {model}, which is not a BertForSequenceClassification.")
        self.labels = [self._config["id2label"][str(at)].lower() for at in range(len(self._config["id2label"]))]
        self._vocabulary_file, self._weights_file = (
            model_file(model, "vocab.txt"),
            model_file(model, "model.safetensors"),
        )

    @cached_property
    def key(self) -> str:
        return f"toxicity/{file_key(self._weights_file)}"

    def probabilities(self, texts: list[str]) -> Floats:
        encoded = self._tokenizer.encode_batch([text[: 20 * MAX_TOKENS] for text in texts])
        places, batches = zip(*equal_lengths([text.ids for text in encoded], BATCH_TOKENS), strict=True)
        assert self._weights
        with one_thread_each():
            return expit(np.vstack(in_parallel(self._logits, batches)))[np.argsort(np.concatenate(places))]

    def _logits(self, ids: Integers) -> Floats:
        weights, (count, length) = self._weights, ids.shape
        heads, layers = self._config["num_attention_heads"], self._config["num_hidden_layers"]

        def dense(name: str, states: Floats) -> Floats:
            return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

        def normalised(name: str, states: Floats) -> Floats:
            states = states - states.mean(axis=-1, keepdims=True)
            states /= np.sqrt((states**2).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
            return states * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

        word, place, kind = (
            weights[f"bert.embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        states = normalised("bert.embeddings", word[ids] + place[:length] + kind[0]).reshape(count * length, -1)
        for layer in (f"bert.encoder.layer.{at}" for at in range(layers)):
            query, key, value = (
                dense(f"{layer}.attention.self.{name}", states).reshape(count, length, heads, -1).swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            attended = (softmax(query @ key.mT * query.shape[-1] ** -0.5, axis=-1) @ value).swapaxes(1, 2)
            mixed = dense(f"{layer}.attention.output.dense", attended.reshape(states.shape))
            states = normalised(f"{layer}.attention.output", states + mixed)
            wide = dense(f"{layer}.intermediate.dense", states)
            # GELU by its tanh form, which is within 0.001 of the exact one and ten times faster.
            wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))
            states = normalised(f"{layer}.output", states + dense(f"{layer}.output.dense", wide))
        return dense("classifier", np.tanh(dense("bert.pooler.dense", states[::length])))

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        from safetensors.numpy import load_file

        return load_file(self._weights_file)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import BertWordPieceTokenizer

        # A cased vocabulary has "The".
        is_cased = "The" in self._vocabulary_file.read_text(encoding="utf-8").split("\n")
        tokenizer = BertWordPieceTokenizer(str(self._vocabulary_file), lowercase=not is_cased)
        tokenizer.enable_truncation(min(MAX_TOKENS, self._config["max_position_embeddings"]))
        return tokenizer
