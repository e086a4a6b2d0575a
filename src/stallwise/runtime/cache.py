"""Folders in the user's cache that are made once: CmdStan, compiled Stan programs and the demo's files."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log

# Written last, with the size of each file.
CONTENTS = ".finished"


def cache_root() -> Path:
    return Path(os.environ.get("STALLWISE_CACHE") or user_cache_path("stallwise")).resolve()


def cached_folder(name: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for this name and key, which `fill` makes unless an earlier process has left it whole."""
    root = cache_root()
    # Compilers record their own location, so a cache that was moved or copied starts afresh.
    folder = root / f"{name}-{hashlib.sha256(f'{root}{key}'.encode()).hexdigest()[:12]}"
    if _is_whole(folder):
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                if (folder / CONTENTS).exists():
                    log.info("%s is damaged, and is made again", folder)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
                sizes = {str(path.relative_to(folder)): path.stat().st_size for path in files}
                (folder / CONTENTS).write_text(json.dumps(sizes), encoding="utf-8")
    except OSError as error:
        raise UserError(
            f"The cache {root} cannot be written ({error}). Set STALLWISE_CACHE to a folder that can."
        ) from error
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / CONTENTS).read_bytes() or b"{}")
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
