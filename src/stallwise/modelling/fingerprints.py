"""Short hashes of what a fit or a scoring depends on, which tell whether it must be done again."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib import metadata, resources
from pathlib import Path

from stallwise.warehouse import Relation

LIBRARIES = (
    "cmdstanpy duckdb gensim lightgbm numpy onnxruntime scikit-learn scipy statsmodels tensorflow tensorflow-cpu"
)


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()[:16]


def data_fingerprint(relations: Iterable[Relation]) -> str:
    """The same in any row order. A DuckDB release may change hash(), which costs one refit."""
    return digest([(rows.columns, rows.aggregate("sum(hash(row(*columns(*))))").fetchall()) for rows in relations])


@cache
def library_versions() -> dict[str, str]:
    found = (distribution for name in LIBRARIES.split() for distribution in metadata.distributions(name=name))
    return {distribution.name: distribution.version for distribution in found}


@cache
def code_fingerprint() -> str:
    """Of this library, its Stan program and the libraries that it calls."""
    root = Path(str(resources.files("stallwise")))
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".py", ".stan"))
    return digest([path.read_text(encoding="utf-8") for path in sources], library_versions())
