"""A bidirectional LSTM over trainable word vectors, pooled by maximum, in TensorFlow."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import logit

from stallwise.arrays import Floats, Integers
from stallwise.modelling.interface import SEED, Model
from stallwise.tensorflow_setup import Adam, tf

UNITS, MAX_WORDS = 48, 150
BATCH, RATE, MAX_STEPS = 64, 0.01, 2000
WORD_DROPOUT, VECTOR_DROPOUT = 0.1, 0.2
# The vectors are stored divided by this, so that they learn more slowly than the rest and overfit later.
VECTOR_SCALE = 0.5
PARTS = ("vectors", "forward", "forward_bias", "backward", "backward_bias", "output", "output_bias")

# Each text's words as rows of the vectors, one after the other, and where each text begins. The last row is unknown.
Texts = tuple[Integers, Integers]


def untrained(vectors: Floats, labels: Floats) -> Model:
    random, width = np.random.default_rng(SEED), vectors.shape[1]
    vectors = np.vstack([vectors, np.zeros(width)])
    model = {"vectors": np.where(np.isnan(vectors), random.normal(0, 0.1, vectors.shape), vectors) / VECTOR_SCALE}
    for direction in ("forward", "backward"):
        model[direction] = random.normal(0, (width + UNITS) ** -0.5, (width + UNITS, 4 * UNITS))
        model[f"{direction}_bias"] = np.zeros(4 * UNITS)
    model["output"] = random.normal(0, 0.1, (2 * UNITS, labels.shape[1]))
    model["output_bias"] = logit((np.nansum(labels, axis=0) + 1) / (len(labels) + 2))
    return {name: part.astype(np.float32) for name, part in model.items()}


def train(
    model: Model, texts: Texts, labels: Floats, rows: Integers, epochs: int, report: Callable[..., None]
) -> Model:
    """`report` gets each epoch's number, mean loss and model."""
    random, unknown = np.random.default_rng(SEED), len(model["vectors"]) - 1
    weights = [tf.Variable(model[name]) for name in PARTS]
    # More rows make larger batches, not more steps.
    size = max(BATCH, epochs * len(rows) // MAX_STEPS)
    optimizer = Adam(weights, RATE, epochs * -(-len(rows) // size))

    def update(words: tf.Tensor, lengths: tf.Tensor, kept: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            is_known = tf.cast(wanted >= 0, tf.float32)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(
                tf.nn.relu(wanted), _network(weights, words, lengths, kept)
            )
            loss = tf.reduce_mean(is_known * losses)
        optimizer.descend(tape, loss)
        return loss

    floats = tf.TensorSpec([None, None])
    compiled = tf.function(update, input_signature=[*_WORDS, floats, floats], autograph=False)
    for epoch in range(1, epochs + 1):
        batches, losses = list(_batches(texts, rows, size, random)), []
        for at in random.permutation(len(batches)):
            chosen, words, lengths = batches[at]
            words = np.where(random.random(words.shape) < WORD_DROPOUT, unknown, words)
            kept = (random.random((len(chosen), weights[0].shape[1])) > VECTOR_DROPOUT) / np.float32(1 - VECTOR_DROPOUT)
            losses.append(compiled(words, lengths, kept, np.nan_to_num(labels[chosen], nan=-1).astype(np.float32)))
        model = {name: weight.numpy() for name, weight in zip(PARTS, weights, strict=True)}
        report(epoch, float(np.mean(losses)), model)
    return model


def logits(model: Model, texts: Texts, rows: Integers) -> Floats:
    weights = [tf.constant(model[name]) for name in PARTS]
    found = np.zeros((len(texts[1]) - 1, len(model["output_bias"])), np.float32)
    for chosen, words, lengths in _batches(texts, rows, 256):
        found[chosen] = _compiled_network()(weights, words, lengths)
    return found[rows]


_WORDS = [tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)]


@cache
def _compiled_network() -> Any:
    weights = [tf.TensorSpec([None] * (1 if name.endswith("bias") else 2)) for name in PARTS]
    return tf.function(partial(_network, kept=1.0), input_signature=[weights, *_WORDS], autograph=False)


def _network(weights: list[Any], words: tf.Tensor, lengths: tf.Tensor, kept: Any) -> tf.Tensor:
    """`words` is steps by texts. BlockLSTM is one fused kernel, several times faster on a CPU than a loop of steps."""
    vectors, *directions, output, output_bias = weights
    steps = tf.gather(vectors, words) * kept * VECTOR_SCALE
    start, no_peephole = tf.zeros([tf.shape(words)[1], UNITS]), tf.zeros(UNITS)
    beyond_end = 2 * tf.cast(tf.range(tf.shape(words)[0])[:, None] >= lengths, tf.float32)[..., None]
    pooled = []
    for given, matrix, bias in ((steps, *directions[:2]), (tf.reverse_sequence(steps, lengths, 0, 1), *directions[2:])):
        states = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(words, tf.int64)[0],
            x=given,
            cs_prev=start,
            h_prev=start,
            w=matrix,
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=bias,
            cell_clip=-1,
        )
        pooled.append(tf.reduce_max(states.h - beyond_end, axis=0))
    return tf.concat(pooled, axis=1) @ output + output_bias


def _batches(
    texts: Texts, rows: Integers, size: int, random: np.random.Generator | None = None
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Texts of like length go together, which leaves little padding. An empty text is one unknown word."""
    ids, offsets = texts
    lengths = np.minimum(np.diff(offsets), MAX_WORDS)
    order = rows[np.argsort(lengths[rows] * (random.uniform(0.85, 1.15, len(rows)) if random else 1), kind="stable")]
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        steps = np.arange(max(lengths[chosen].max(), 1))[:, None]
        words = ids[np.where(steps < lengths[chosen], offsets[chosen] + steps, -1)]
        yield chosen, words.astype(np.int32), np.maximum(lengths[chosen], 1).astype(np.int32)
