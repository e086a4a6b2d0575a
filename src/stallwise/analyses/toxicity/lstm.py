"""A bidirectional LSTM over trainable word vectors, pooled by maximum, in TensorFlow."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import logit

from stallwise.analyses.toxicity.classifier import LstmWeights, Sequences
from stallwise.numerics.arrays import SEED, Floats, Integers
from stallwise.runtime.tensorflow_setup import cosine_adam, tf

UNITS, MAX_WORDS = 48, 150
BATCH, RATE = 64, 0.01
WORD_DROPOUT, VECTOR_DROPOUT = 0.1, 0.2
# The embeddings are stored divided by this, so that they learn more slowly than the rest and overfit later.
VECTOR_SCALE = 0.5


def untrained(vectors: Floats, labels: Floats) -> LstmWeights:
    random, width = np.random.default_rng(SEED), vectors.shape[1]
    vectors = np.vstack([vectors, np.zeros(width)])
    weights = {"embeddings": np.where(np.isnan(vectors), random.normal(0, 0.1, vectors.shape), vectors) / VECTOR_SCALE}
    for direction in ("forward", "backward"):
        weights[f"{direction}_kernel"] = random.normal(0, (width + UNITS) ** -0.5, (width + UNITS, 4 * UNITS))
        weights[f"{direction}_bias"] = np.zeros(4 * UNITS)
    weights["output_kernel"] = random.normal(0, 0.1, (2 * UNITS, labels.shape[1]))
    weights["output_bias"] = logit((np.nansum(labels, axis=0) + 1) / (len(labels) + 2))
    return LstmWeights(**{name: values.astype(np.float32) for name, values in weights.items()})


def train(
    start: LstmWeights, texts: Sequences, labels: Floats, rows: Integers, epochs: int, most_steps: int
) -> Iterator[tuple[LstmWeights, float]]:
    """The weights after each epoch, and its mean loss."""
    random, unknown = np.random.default_rng(SEED), len(start.embeddings) - 1
    weights = [tf.Variable(values) for values in vars(start).values()]
    size = max(BATCH, epochs * len(rows) // most_steps)
    optimizer = cosine_adam(weights, RATE, epochs * -(-len(rows) // size))

    def update(words: tf.Tensor, lengths: tf.Tensor, dropout_mask: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            is_known = tf.cast(targets >= 0, tf.float32)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(
                tf.nn.relu(targets), _network(weights, words, lengths, dropout_mask)
            )
            loss = tf.reduce_mean(is_known * losses)
        optimizer.apply(tape.gradient(loss, weights), weights)
        return loss

    floats = tf.TensorSpec([None, None])
    compiled = tf.function(update, input_signature=[*_WORDS, floats, floats], autograph=False)
    for _ in range(epochs):
        batches, losses = list(_batches(texts, rows, size, random)), []
        for at in random.permutation(len(batches)):
            chosen, words, lengths = batches[at]
            words = np.where(random.random(words.shape) < WORD_DROPOUT, unknown, words)
            dropout_mask = (random.random((len(chosen), weights[0].shape[1])) > VECTOR_DROPOUT) / np.float32(
                1 - VECTOR_DROPOUT
            )
            losses.append(
                compiled(words, lengths, dropout_mask, np.nan_to_num(labels[chosen], nan=-1).astype(np.float32))
            )
        yield LstmWeights(*(weight.numpy() for weight in weights)), float(np.mean(losses))


def logits(model: LstmWeights, texts: Sequences, rows: Integers) -> Floats:
    weights = [tf.constant(values) for values in vars(model).values()]
    found = np.zeros((len(texts.offsets) - 1, len(model.output_bias)), np.float32)
    for chosen, words, lengths in _batches(texts, rows, 256):
        found[chosen] = _compiled_network()(weights, words, lengths)
    return found[rows]


_WORDS = [tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)]


@cache
def _compiled_network() -> Any:
    weights = [tf.TensorSpec([None] * (1 if field.name.endswith("bias") else 2)) for field in fields(LstmWeights)]
    return tf.function(partial(_network, dropout_mask=1.0), input_signature=[weights, *_WORDS], autograph=False)


def _network(weights: list[Any], words: tf.Tensor, lengths: tf.Tensor, dropout_mask: Any) -> tf.Tensor:
    """`words` is steps by texts. BlockLSTM is one fused kernel, twice as fast on a CPU as the Keras layer."""
    vectors, *directions, output, output_bias = weights
    steps = tf.gather(vectors, words) * dropout_mask * VECTOR_SCALE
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
    texts: Sequences, rows: Integers, size: int, random: np.random.Generator | None = None
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Texts of like length go together, which leaves little padding. An empty text is one unknown word."""
    ids, offsets = texts.words, texts.offsets
    lengths = np.minimum(np.diff(offsets), MAX_WORDS)
    order = rows[np.argsort(lengths[rows] * (random.uniform(0.85, 1.15, len(rows)) if random else 1), kind="stable")]
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        steps = np.arange(max(lengths[chosen].max(), 1))[:, None]
        words = ids[np.where(steps < lengths[chosen], offsets[chosen] + steps, -1)]
        yield chosen, words.astype(np.int32), np.maximum(lengths[chosen], 1).astype(np.int32)
