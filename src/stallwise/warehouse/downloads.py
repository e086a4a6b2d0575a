"""Local copies of what the settings name in S3 or in a database, in a folder beside the warehouse."""

import glob
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from stallwise.inputs.formats import exact_path
from stallwise.inputs.layout import LAYOUTS, snake_case
from stallwise.remote.database import SOURCE, Database
from stallwise.remote.queries import Query, download_queries
from stallwise.remote.s3 import SCHEME, is_s3, open_bucket, path_of
from stallwise.runtime.database import Session, database_file
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import step
from stallwise.runtime.project import Settings
from stallwise.warehouse.declarations import declared_settings


@dataclass(frozen=True)
class Downloads:
    """Each build empties its folder and fetches all again, so that no part of an earlier export remains."""

    folder: Path

    @classmethod
    def afresh(cls, session: Session, purpose: str) -> "Downloads":
        warehouse = database_file(session)
        folder = Path(f"{warehouse}.downloads" if warehouse else _scratch().name).resolve() / purpose
        shutil.rmtree(folder, ignore_errors=True)
        return cls(folder)

    def origin(self, path: str) -> str:
        """The address that a local copy came from. Any other path is its own."""
        is_copy = Path(path).is_relative_to(self.folder / "s3")
        return SCHEME + Path(path).relative_to(self.folder / "s3").as_posix() if is_copy else path

    def of_settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The vars, with copies in place of the presets, seeds and models that are in S3."""

        def local(name: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {key: local(name, path) for key, path in value.items()}
            return self._from_s3(name, value) if is_s3(value) else value

        named = {name for name, setting in declared_settings().items() if setting.names_files}
        return {name: local(name, value) if name in named else value for name, value in given.items()}

    def of_inputs(self, settings: Settings) -> Settings:
        """The settings, with copies in place of the inputs that are in S3."""
        local, data_dir = dict(settings), settings["data_dir"]
        if is_s3(data_dir):
            local["data_dir"] = self._from_s3("data_dir", data_dir, lambda folder: Path(folder.lower()).stem in LAYOUTS)
        for name in (f"{name}_path" for name in LAYOUTS):
            if is_s3(path := settings[name]):
                local[name] = self._from_s3(name, path)
            elif path and is_s3(data_dir) and not Path(path).expanduser().is_absolute() and ".." not in path.split("/"):
                # As with any data_dir, a path that is not in it may be in the current folder.
                self._fetch(name, f"{data_dir.rstrip('/')}/{Path(path).as_posix()}")
        return local

    def of_queries(self, settings: Settings) -> pa.Table:
        """Rows like those of input_models, since a query's result is read as a table is."""
        names = [name for name in LAYOUTS if settings[f"{name}_query"]]
        queries = {
            f"{name}_query": Query(
                settings[f"{name}_query"], self._made("queries") / f"{name}.parquet", _is_id(name, settings)
            )
            for name in names
        }
        if queries:
            download_queries(Database.named_by(SOURCE), queries)
        files = [f"read_parquet({exact_path(query.file)}, hive_partitioning = false)" for query in queries.values()]
        columns = {"input": names, "model": list(queries), "relation": files}
        return pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))

    def _from_s3(self, setting: str, address: str, *wants_folder: Callable[[str], bool]) -> str:
        if not self._fetch(setting, address, *wants_folder):
            raise UserError(f"{setting} is {address}, where there is no file. Correct it.")
        copy = self.folder / "s3" / path_of(address)
        return str(copy) if copy.exists() else f"{glob.escape(str(self.folder / 's3'))}/{path_of(address)}"

    def _fetch(self, setting: str, address: str, *wants_folder: Callable[[str], bool]) -> bool:
        path, root = path_of(address), self._made("s3")
        with open_bucket(address, f"{address} ({setting}) cannot be read") as bucket, step(f"Downloading {address}"):
            return bucket.download(path, root, *wants_folder)

    def _made(self, name: str) -> Path:
        """The copies hold every column of an export, so only their owner may read them."""
        try:
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Downloads go beside the warehouse, whose folder must be writable: {error}") from None
        return self.folder / name


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """For a warehouse in memory. It goes when the process ends."""
    return tempfile.TemporaryDirectory()


def _is_id(name: str, settings: Settings) -> Callable[[str], bool]:
    renames = {snake_case(own): header for own, header in (settings[f"{name}_columns"] or {}).items()}
    ids = {snake_case(renames.get(column, column)) for column, kind in LAYOUTS[name].columns.items() if kind == "id"}
    return lambda header: snake_case(header) in ids or snake_case(header).rpartition("_")[2] == "id"
