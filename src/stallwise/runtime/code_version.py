"""A short hash of the code and the libraries, which tells whether a fit must be done again."""

import hashlib
import json
from functools import cache
from importlib import metadata, util

from stallwise.runtime.project import LIBRARY_FOLDER

LIBRARIES = (
    "cmdstanpy duckdb gensim lightgbm numpy onnxruntime scikit-learn scipy statsmodels tensorflow tensorflow-cpu"
)

HAS_GENSIM, NO_GENSIM = bool(util.find_spec("gensim")), "gensim has no release for this version of Python"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()[:16]


@cache
def library_versions() -> dict[str, str]:
    found = (distribution for name in LIBRARIES.split() for distribution in metadata.distributions(name=name))
    return {distribution.name: distribution.version for distribution in found}


@cache
def code_fingerprint() -> str:
    """Of this library, its Stan program and the libraries that it calls."""
    sources = sorted(
        path
        for path in LIBRARY_FOLDER.rglob("*")
        if path.suffix in (".py", ".stan") and "report" not in path.relative_to(LIBRARY_FOLDER).parts
    )
    return digest([path.read_text(encoding="utf-8") for path in sources], library_versions())
