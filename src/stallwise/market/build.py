"""One published build. It holds its files open, so it outlives their removal by a later build."""

import json
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from stallwise.market.files import (
    CONTENTS,
    FILE,
    FORMAT,
    MANIFEST_MACRO,
    MODELS_FOLDER,
    PUBLISHED_WITH,
    Manifest,
    read_parts,
)
from stallwise.runs.analysis import ModelType
from stallwise.runtime.database import literal
from stallwise.runtime.errors import UserError
from stallwise.runtime.serialization import from_parts

Loaded = TypeVar("Loaded")


class Build:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest, self._folder = manifest, folder / MODELS_FOLDER
        self._files = {
            name: pa.OSFile(str(self._folder / entry["file"]))
            for name, entry in manifest["entries"].items()
            if "file" in entry
        }
        self._loaded: dict[Callable[[Build], Any], Any] = {}
        self._lock = threading.RLock()

    @classmethod
    def latest(cls, folder: Path) -> Self:
        """A build may be published, and the files of the last removed, between reading a manifest and opening them."""
        manifest = read_manifest(folder)
        while True:
            try:
                return cls(folder, manifest)
            except FileNotFoundError:
                manifest, tried = read_manifest(folder), manifest
                if manifest == tried:
                    raise UserError(
                        f"{folder / MODELS_FOLDER} lacks files that {FILE} names. Copy that folder along with it, or "
                        "run `dbt test` to publish them again."
                    ) from None

    def loaded(self, load: Callable[["Build"], Loaded]) -> Loaded:
        """What `load` makes of this build, on its first use in any thread."""
        if load not in self._loaded:
            with self._lock:
                if load not in self._loaded:
                    self._loaded[load] = load(self)
        return self._loaded[load]

    def like(self, earlier: "Build") -> Self:
        """With all loaded that was in use of an earlier build. What fails to load is reported on its next use."""
        for load in list(earlier._loaded):
            with suppress(UserError):
                self.loaded(load)
        return self

    def has(self, name: str) -> bool:
        return name in self._files

    def why_missing(self, name: str) -> str:
        if name in self.manifest["entries"]:
            return self.manifest["entries"][name]["reason"]
        return f"the build did not include {next(mart for mart, names in PUBLISHED_WITH.items() if name in names)}"

    def model(self, name: str, model_type: type[ModelType], **columns: list[str]) -> ModelType:
        """`columns` names, for a table of the model, the only columns that are needed."""
        if self.has(name) and self.manifest["entries"][name]["version"] != model_type.version:
            raise _other_release(self._folder)
        with self._reading(name) as content:
            parts = read_parts(content)
        return from_parts(model_type, {name: part._replace(columns=columns.get(name)) for name, part in parts.items()})

    def table(self, name: str) -> pa.Table:
        with self._reading(name) as content:
            return pq.ParquetFile(content).read()

    @contextmanager
    def _reading(self, name: str) -> Iterator[pa.BufferReader]:
        if not self.has(name):
            raise UserError(f"There is no model to answer this, since {self.why_missing(name)}.")
        try:
            # By position, since forked processes share an open file's offset.
            yield pa.BufferReader(self._files[name].read_at(self._files[name].size(), 0))
        except (OSError, zipfile.BadZipFile, pa.ArrowException) as error:
            file = self._folder / self.manifest["entries"][name]["file"]
            raise UserError(
                f"{file} is damaged ({error}). Delete it, and run `dbt test` to publish it again."
            ) from None


def read_manifest(folder: Path) -> Manifest:
    if not (folder / FILE).is_file():
        raise UserError(f"{folder} holds no {FILE}. Name the folder of a warehouse that has had a passing `dbt build`.")
    try:
        with duckdb.connect() as session:
            session.execute(f"attach {literal(str(folder / FILE))} as published (type duckdb, read_only)")
            manifest = json.loads(session.sql(f"select published.main.{MANIFEST_MACRO}()").fetchall()[0][0])
    except duckdb.CatalogException:
        raise _other_release(folder / FILE) from None
    except duckdb.Error as error:
        # A program that has opened the file for writing locks it.
        manifest = None
        with suppress(OSError, ValueError, KeyError):
            manifest = json.loads((folder / CONTENTS).read_bytes())["market"]
        if manifest is None:
            raise UserError(f"{folder / FILE} cannot be read: {error}") from None
    if manifest["format"] != FORMAT:
        raise _other_release(folder / FILE)
    return manifest


def _other_release(place: Path) -> UserError:
    return UserError(f"{place} is from another release of Stallwise. Run `dbt build` with this one, or install that.")
