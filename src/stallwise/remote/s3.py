"""Files in S3, or in a store that speaks its protocol. Credentials are found as the AWS SDK finds them."""

import glob
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from stallwise.runtime.errors import UserError

SCHEME, DRAFT = "s3://", ".draft"
CHUNK_BYTES = 16 * 2**20


def is_s3(name: object) -> bool:
    return isinstance(name, str) and name.startswith(SCHEME)


@dataclass(frozen=True)
class Bucket:
    """Its paths are BUCKET/KEY."""

    files: fs.S3FileSystem

    def download(self, pattern: str, root: Path, wants_folder: Callable[[str], bool] = lambda _: True) -> bool:
        """Copies a file, a folder or what a glob matches to the same path below `root`. Returns whether any is there.

        Of a folder, the files are taken, and the folders that are wanted.
        """
        found = self.files.get_file_info(pattern)
        if found.type == fs.FileType.Directory:
            entries = self._list(pattern, is_recursive=False)
            folders = [entry.path for entry in entries if not entry.is_file and wants_folder(entry.base_name)]
            entries += [entry for folder in folders for entry in self._list(folder)]
            (root / pattern).mkdir(parents=True, exist_ok=True)
        elif found.is_file or not glob.has_magic(pattern):
            entries = [found] if found.is_file else []
        else:
            # Here * also matches /, so that the copies are all that the glob will match among them, and maybe more.
            loose, prefix = pattern.replace("**/", "*"), re.split(r"[*?[]", pattern)[0].rpartition("/")[0]
            entries = [
                entry
                for entry in self._list(prefix, is_recursive="/" in pattern[len(prefix) + 1 :] or "**" in pattern)
                if fnmatchcase(entry.path, loose) or fnmatchcase(entry.path, f"{loose}/*")
            ]
            entries += [part for entry in entries if not entry.is_file for part in self._list(entry.path)]
        for path in {entry.path for entry in entries if entry.is_file}:
            _require_plain(path)
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            with self.files.open_input_file(path) as remote, (root / path).open("wb") as local:
                shutil.copyfileobj(remote, local, CHUNK_BYTES)
        return bool(entries)

    def read(self, path: str) -> bytes | None:
        return self.files.open_input_file(path).read() if self.files.get_file_info(path).is_file else None

    def replace(self, folder: str, files: Iterable[Path]) -> None:
        """All are uploaded aside before the first takes its place, in their order."""
        names = []
        for file in files:
            names.append(file.name)
            with file.open("rb") as local, self.files.open_output_stream(f"{folder}/{DRAFT}/{file.name}", None) as to:
                shutil.copyfileobj(local, to, CHUNK_BYTES)
        for name in names:
            self.files.copy_file(f"{folder}/{DRAFT}/{name}", f"{folder}/{name}")
        self.files.delete_dir(f"{folder}/{DRAFT}")

    def _list(self, folder: str, is_recursive: bool = True) -> list[fs.FileInfo]:
        return self.files.get_file_info(fs.FileSelector(folder, allow_not_found=True, recursive=is_recursive))


def path_of(address: str) -> str:
    path = address.removeprefix(SCHEME).rstrip("/")
    if not re.fullmatch(r"[\w.-]+", path.partition("/")[0]):
        raise UserError(
            "An S3 address is s3://BUCKET/PATH. Keys belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    _require_plain(path)
    return path


@contextmanager
def open_bucket(address: str, what_failed: str) -> Iterator[Bucket]:
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    try:
        region = region or ("us-east-1" if endpoint else fs.resolve_s3_region(path_of(address).partition("/")[0]))
        retries = fs.AwsStandardS3RetryStrategy(max_attempts=3)
        yield Bucket(fs.S3FileSystem(endpoint_override=endpoint, region=region, retry_strategy=retries))
    except (OSError, pa.ArrowException) as error:
        said = " ".join(str(error).split())
        raise UserError(f"{what_failed}. Check the address, the keys and the connection. S3 says: {said}") from None


def _require_plain(path: str) -> None:
    """A key is any text, and its copy must not land outside the folder of downloads."""
    if {"", ".", ".."} & set(re.split(r"[/\\]", path)):
        raise UserError(f"{SCHEME}{path} has a part that is empty, . or .., which no file can have. Rename it.")
