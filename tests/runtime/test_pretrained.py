import re
import shutil

import numpy as np
import pytest
from support import new_context

from stallwise.runtime.errors import UserError
from stallwise.text.encoder import ENGLISH_ENCODER, Encoder
from stallwise.text.pretrained import REVISIONS, model_file
from stallwise.warehouse.declarations import declared_settings

# Of one length in tokens, so that they could share a batch.
TEXTS = ["red wool coat", "old oak chair", "small blue lamp", "tax law book"]


def encode(model, texts):
    return Encoder(model).encode(texts, new_context().vectors, is_all=True)


def test_a_texts_embedding_does_not_depend_on_its_batch():
    np.testing.assert_array_equal(encode(ENGLISH_ENCODER, TEXTS)[:1], encode(ENGLISH_ENCODER, TEXTS[:1]))


def test_the_default_models_are_fetched_at_their_pinned_commits(monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda model, name, revision, **_: f"{model}/{revision}")
    for setting in ("text_encoder", "toxicity_model"):
        default = declared_settings()[setting].default
        assert model_file(default, "config.json").name == REVISIONS[default]
        assert re.fullmatch("[0-9a-f]{40}", REVISIONS[default])
    assert model_file("own/model@v2", "config.json").as_posix() == "own/model/v2"


def test_a_damaged_model_file_is_named(tmp_path):
    shutil.copy(model_file(ENGLISH_ENCODER, "tokenizer.json"), tmp_path)
    (tmp_path / "model.onnx").write_bytes(b"half a download")
    with pytest.raises(UserError, match=r"model.onnx is damaged.* delete "):
        encode(str(tmp_path), TEXTS)
