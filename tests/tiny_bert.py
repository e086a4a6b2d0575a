"""A BERT classifier of one layer, in a folder as transformers saves it, and its forward pass in NumPy."""

import json

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

SIZE, HEADS, LAYER = 32, 2, "bert.encoder.layer.0"
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def write_bert(folder, words, labels, rude=(), **config):
    """Its weights are random, but for the `rude` words, which share an embedding."""
    random, weights = np.random.default_rng(0), {}
    for name, count in {"word": len(SPECIAL) + len(words), "position": 64, "token_type": 2}.items():
        weights[f"bert.embeddings.{name}_embeddings.weight"] = random.normal(0, 0.3, (count, SIZE))
    weights["bert.embeddings.word_embeddings.weight"][len(SPECIAL) :][np.isin(words, rude)] = random.normal(0, 3, SIZE)
    inner = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    sizes = {f"{LAYER}.{name}": SIZE for name in [*inner, "intermediate.dense", "output.dense"]}
    for name, size in (sizes | {"bert.pooler.dense": SIZE, "classifier": len(labels)}).items():
        weights[f"{name}.weight"] = random.normal(0, 0.05 if "query" in name else 0.2, (size, SIZE))
        weights[f"{name}.bias"] = random.normal(0, 0.1, size)
    for name in ("bert.embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"] = random.normal(
            [[1], [0]], 0.1, (2, SIZE)
        )
    folder.mkdir()
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, folder / "model.safetensors")
    (folder / "vocab.txt").write_text("\n".join([*SPECIAL, *words]), encoding="utf-8")
    config |= {"architectures": ["BertForSequenceClassification"], "id2label": dict(enumerate(labels))}
    config |= {"hidden_size": SIZE, "num_hidden_layers": 1, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12, "max_position_embeddings": 64}))
    return str(folder)


def reference_logits(folder, word_numbers):
    weights, ids = load_file(f"{folder}/model.safetensors"), [2, *(len(SPECIAL) + at for at in word_numbers), 3]

    def dense(name, states):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(name, states):
        standard = (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"bert.embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    states = normalised("bert.embeddings", word[ids] + position[: len(ids)] + kind[0])
    by_head = (np.hsplit(dense(f"{LAYER}.attention.self.{n}", states), HEADS) for n in ("query", "key", "value"))
    attended = np.hstack(
        [softmax(q @ k.T / (SIZE / HEADS) ** 0.5, axis=1) @ v for q, k, v in zip(*by_head, strict=True)]
    )
    states = normalised(f"{LAYER}.attention.output", states + dense(f"{LAYER}.attention.output.dense", attended))
    inner = dense(f"{LAYER}.intermediate.dense", states)
    states = normalised(
        f"{LAYER}.output", states + dense(f"{LAYER}.output.dense", inner * (1 + erf(inner / 2**0.5)) / 2)
    )
    return dense("classifier", np.tanh(dense("bert.pooler.dense", states[0])))
