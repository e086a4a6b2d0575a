"""The inverse of a positive definite matrix, by LAPACK. SciPy's own wrappers would keep other threads waiting."""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import cython_lapack

from stallwise.numerics.arrays import Floats, slices

TILE = 128


def invert_in_place(matrix: Floats) -> None:
    """For single precision, stored by rows."""
    if matrix.dtype != np.float32 or not matrix.flags.c_contiguous or matrix.shape != (len(matrix),) * 2:
        raise ValueError("the matrix must be square, contiguous and of float32")
    size, status = ctypes.byref(ctypes.c_int(len(matrix))), ctypes.c_int()
    for name in ("spotrf", "spotri"):
        # LAPACK reads by columns, so its upper triangle is the lower one here.
        _routine(name)(b"U", size, matrix.ctypes.data, size, ctypes.byref(status))
        if status.value:
            raise np.linalg.LinAlgError("the matrix is not positive definite")
    for rows in slices(len(matrix), TILE):
        matrix[rows, rows] = np.tril(matrix[rows, rows]) + np.tril(matrix[rows, rows], -1).T
        matrix[rows, rows.stop :] = matrix[rows.stop :, rows].T


@cache
def _routine(name: str) -> Callable[..., None]:
    """From the table that SciPy exports for compiled callers. A call through ctypes releases the interpreter."""
    capsule, address = cython_lapack.__pyx_capi__[name], ctypes.c_void_p
    name_of = ctypes.PYFUNCTYPE(address, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer_of = ctypes.PYFUNCTYPE(address, ctypes.py_object, address)(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.CFUNCTYPE(None, *[address] * 5)(pointer_of(capsule, name_of(capsule)))
