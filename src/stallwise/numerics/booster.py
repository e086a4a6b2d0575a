"""Predicting with LightGBM's C interface. Its Python package imports scikit-learn, which slows a server's start."""

import ctypes
import weakref
from functools import cache
from importlib import util
from pathlib import Path

import numpy as np

from stallwise.numerics.arrays import Floats
from stallwise.runtime.openmp import load_openmp

# As LightGBM's c_api.h numbers them.
_TYPES = {np.dtype(np.float32): 0, np.dtype(np.float64): 1}
_ROW_MAJOR, _NORMAL_PREDICTION, _FIRST_ROUND, _ALL_ROUNDS = 1, 0, 0, -1


class Booster:
    """The trees of a regression or a ranker, from LightGBM's text. Threads may share it."""

    def __init__(self, text: str) -> None:
        self._handle, rounds = ctypes.c_void_p(), ctypes.c_int()
        _check(
            _library().LGBM_BoosterLoadModelFromString(text.encode(), ctypes.byref(rounds), ctypes.byref(self._handle))
        )
        weakref.finalize(self, _library().LGBM_BoosterFree, self._handle)

    def __call__(self, columns: Floats) -> Floats:
        rows, predictions, count = np.ascontiguousarray(columns), np.empty(len(columns)), ctypes.c_int64()
        matrix = ctypes.c_void_p(rows.ctypes.data), _TYPES[rows.dtype], *rows.shape, _ROW_MAJOR
        options = _NORMAL_PREDICTION, _FIRST_ROUND, _ALL_ROUNDS, b"num_threads=1"
        output = ctypes.byref(count), ctypes.c_void_p(predictions.ctypes.data)
        _check(_library().LGBM_BoosterPredictForMat(self._handle, *matrix, *options, *output))
        return predictions


@cache
def _library() -> ctypes.CDLL:
    """Found by the package's own module, which is run alone."""
    load_openmp()
    package = util.find_spec("lightgbm")
    assert package
    finder = util.spec_from_file_location("lightgbm_libpath", Path(str(package.origin)).with_name("libpath.py"))
    assert finder
    assert finder.loader
    finder.loader.exec_module(module := util.module_from_spec(finder))
    library = module._LIB
    library.LGBM_GetLastError.restype = ctypes.c_char_p
    return library


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"LightGBM: {_library().LGBM_GetLastError().decode()}")
