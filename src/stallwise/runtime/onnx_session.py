"""ONNX Runtime, which is imported on first use."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def onnx_session(model: str | bytes, weights: Mapping[str, np.ndarray] | None = None) -> Any:
    """From a file's path or a serialised graph. It uses one core, since batches go to the cores whole."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (weights or {}).items()}
    if values:
        options.add_external_initializers(list(values), list(values.values()))
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
