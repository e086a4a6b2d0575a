"""TensorFlow, quiet and repeatable. Only what trains or runs a network imports this."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

__all__ = ["cosine_adam", "tf"]


def cosine_adam(variables: Sequence[tf.Variable], rate: float, steps: int) -> Any:
    """Keras's Adam, with a learning rate that falls to zero along a cosine."""
    optimizer = tf.keras.optimizers.Adam(tf.keras.optimizers.schedules.CosineDecay(rate, steps))
    optimizer.build(variables)
    return optimizer
