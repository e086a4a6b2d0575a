"""A pretrained BERT classifier, run by ONNX Runtime from its safetensors file."""

import json
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from stallwise.inputs.layout import snake_case
from stallwise.numerics.arrays import Floats
from stallwise.runtime.code_version import file_key
from stallwise.runtime.errors import UserError
from stallwise.runtime.parallel import in_parallel
from stallwise.text.pretrained import equal_lengths, loading, model_file

MAX_TOKENS, BATCH_TOKENS = 256, 384


class Bert:
    def __init__(self, model: str) -> None:
        self._config = json.loads(model_file(model, "config.json").read_text(encoding="utf-8"))
        if self._config.get("architectures") != ["BertForSequenceClassification"]:
            raise UserError(f"toxicity_model is {model}, which is not a BertForSequenceClassification.")
        self.labels = [snake_case(self._config["id2label"][str(at)]) for at in range(len(self._config["id2label"]))]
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
        network = self._network
        logits = in_parallel(lambda ids: network.run(None, {"ids": ids.astype(np.int64)})[0], batches)
        return expit(np.vstack(logits))[np.argsort(np.concatenate(places))]

    @cached_property
    def _network(self) -> Any:
        from stallwise.analyses.toxicity.bert_graph import bert_session

        with loading(self._weights_file):
            return bert_session(self._config, self._weights_file)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import BertWordPieceTokenizer

        # A cased vocabulary has "The".
        is_cased = "The" in self._vocabulary_file.read_text(encoding="utf-8").split("\n")
        tokenizer = BertWordPieceTokenizer(str(self._vocabulary_file), lowercase=not is_cased)
        tokenizer.enable_truncation(min(MAX_TOKENS, self._config["max_position_embeddings"]))
        return tokenizer
