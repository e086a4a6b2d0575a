"""Folders in the user's cache that are made once: CmdStan, compiled Stan programs and the demo's files."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def cache_root() -> Path:
    return Path(os.environ.get("STALLWISE_CACHE") or user_cache_path("stallwise")).resolve()


def cached_folder(name: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for this name and key, which `fill` makes if no earlier process finished doing so."""
    root = cache_root()
    root.mkdir(parents=True, exist_ok=True)
    # Compilers record their own location, so a cache that was moved or copied starts afresh.
    folder = root / f"{name}-{hashlib.sha256(f'{root}{key}'.encode()).hexdigest()[:12]}"
    finished = folder / ".finished"
    with FileLock(f"{folder}.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            finished.touch()
    return folder
