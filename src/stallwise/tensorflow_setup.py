"""TensorFlow, quiet and repeatable, and an optimiser without Keras. Only what trains or runs a network imports this."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import math
from collections.abc import Sequence

import tensorflow as tf

__all__ = ["Adam", "tf"]


class Adam:
    """Adam, with a learning rate that falls to zero along a cosine."""

    def __init__(self, variables: Sequence[tf.Variable], rate: float, steps: int) -> None:
        self._variables, self._rate, self._steps = variables, rate, steps
        self._moments = [[tf.Variable(tf.zeros_like(variable)) for _ in range(2)] for variable in variables]
        self._step = tf.Variable(0.0)

    def descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        step = self._step.assign_add(1)
        rate = self._rate * (1 + tf.cos(math.pi * (step - 1) / self._steps)) / 2
        gradients = tape.gradient(loss, self._variables)
        for variable, (mean, square), gradient in zip(self._variables, self._moments, gradients, strict=True):
            if isinstance(gradient, tf.IndexedSlices):
                # Of a large table of vectors, only the rows that the batch used move.
                rows, place = tf.unique(gradient.indices)
                sums = tf.math.unsorted_segment_sum(gradient.values, place, tf.size(rows))
                means, squares = (
                    0.9 * tf.gather(mean, rows) + 0.1 * sums,
                    0.999 * tf.gather(square, rows) + 0.001 * sums**2,
                )
                mean.scatter_update(tf.IndexedSlices(means, rows))
                square.scatter_update(tf.IndexedSlices(squares, rows))
                size = rate * tf.sqrt(1 - 0.999**step) / (1 - 0.9**step)
                variable.scatter_sub(tf.IndexedSlices(size * means / (tf.sqrt(squares) + 1e-7), rows))
                continue
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=0.9**step,
                beta2_power=0.999**step,
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                epsilon=1e-7,
                grad=gradient,
            )
