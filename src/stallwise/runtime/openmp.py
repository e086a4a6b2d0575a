"""LightGBM's Linux wheel needs the system's OpenMP library, which a machine with no compiler often lacks."""

import ctypes
import sys
from typing import Any

LIBRARY = "libgomp.so.1"
VERSION = "16.2.0"


def lightgbm() -> Any:
    load_openmp()
    import lightgbm

    return lightgbm


def load_openmp() -> None:
    """LightGBM's loader takes a library of this name that is already in the process."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL(LIBRARY)
        except OSError:
            from stallwise.runtime.conda_forge import installed

            prefix = installed("libgomp", VERSION, "Or install your system's libgomp package (libgomp1 on Debian).")
            ctypes.CDLL(f"{prefix}/lib/{LIBRARY}.0.0")
