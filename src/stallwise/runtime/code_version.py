"""Short hashes of code, libraries and files, which tell whether a fit must be done again."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata, util
from pathlib import Path

from stallwise.runtime.project import LIBRARY_FOLDER

LIBRARIES = (
    "cmdstanpy duckdb gensim lightgbm numpy onnxruntime scikit-learn scipy statsmodels tensorflow tensorflow-cpu"
)
# Where a module is not named as its distribution is.
DISTRIBUTIONS = {"sklearn": ["scikit-learn"], "tensorflow": ["tensorflow", "tensorflow-cpu"]}

HAS_GENSIM, NO_GENSIM = bool(util.find_spec("gensim")), "gensim has no release for this version of Python"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()[:16]


def file_key(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:16]


def path_fingerprint(name: str) -> str:
    """Of the content of a file, or of a folder's files. It is the same for every name that is neither."""
    path = Path(name).expanduser()
    files = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    return digest([file_key(file) for file in (sorted(files) if path.is_dir() else [path]) if file.is_file()])


def library_versions() -> dict[str, str]:
    return _versions(LIBRARIES.split())


@cache
def code_fingerprint() -> str:
    """Of this whole library but the report, and of the libraries that it calls."""
    sources = sorted(
        path
        for path in LIBRARY_FOLDER.rglob("*")
        if path.suffix in (".py", ".stan") and "report" not in path.relative_to(LIBRARY_FOLDER).parts
    )
    return digest([path.read_text(encoding="utf-8") for path in sources], library_versions())


@cache
def module_fingerprint(*modules: str) -> str:
    """Of these modules of the library, all that they import, and the Stan programs that those name."""
    sources, libraries = reached_from(modules)
    return digest([path.read_text(encoding="utf-8") for path in sources], _versions(libraries))


def reached_from(modules: Iterable[str]) -> tuple[list[Path], list[str]]:
    """The library's own files, and the other distributions. Imports within functions count."""
    sources, libraries, waiting = set[Path](), set[str](), list(modules)
    while waiting:
        package, *within = waiting.pop().split(".")
        if package != LIBRARY_FOLDER.name:
            libraries.update([] if package in sys.stdlib_module_names else DISTRIBUTIONS.get(package, [package]))
        elif (path := LIBRARY_FOLDER.joinpath(*within).with_suffix(".py")).is_file() and path not in sources:
            text = path.read_text(encoding="utf-8")
            sources |= {path, *(program for program in path.parent.glob("*.stan") if program.name in text)}
            waiting += _imports(text)
    return sorted(sources), sorted(libraries)


@cache
def _imports(source: str) -> list[str]:
    """`from a import b` gives both a and a.b, since b may be a module."""
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [name.name for name in node.names]
        elif isinstance(node, ast.ImportFrom):
            found += [str(node.module), *(f"{node.module}.{name.name}" for name in node.names)]
    return found


def _versions(names: Iterable[str]) -> dict[str, str]:
    return {name: version for name in names if (version := _version(name))}


@cache
def _version(name: str) -> str | None:
    return next((distribution.version for distribution in metadata.distributions(name=name)), None)
