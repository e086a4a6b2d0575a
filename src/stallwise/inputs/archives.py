"""The files within a zip of several, each named as if the archive were a folder."""

import shutil
import zipfile
from pathlib import Path
from typing import IO

from stallwise.runtime.errors import UserError

# A file may unpack to this many times its size, or to this many bytes if that is more.
MAX_PACKING, ALWAYS_UNPACKED = 200, 2**30


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)


def zip_members(path: Path) -> list[str]:
    """Its files, less the hidden ones."""
    with zipfile.ZipFile(path) as archive:
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
    return [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in _inside(name).parts)]


def _inside(member: str) -> Path:
    """A member's name may start at the root or climb out, as `../data/a.csv` does, but its path stays inside."""
    return Path(*(part for part in member.split("/") if part not in ("", ".", "..")))


def files_within(archive: Path) -> list[Path]:
    files = sorted(archive / _inside(name) for name in zip_members(archive))
    if len(set(files)) < len(files):
        raise UserError(f"{archive.name} holds two files of one name. Unpack it, and keep one.")
    return files


def archive_of(path: Path) -> Path | None:
    return next((parent for parent in path.parents if parent.suffix.lower() == ".zip" and parent.is_file()), None)


def open_file(path: Path) -> IO[bytes]:
    if not (parent := archive_of(path)):
        return path.open("rb")
    with zipfile.ZipFile(parent) as archive:
        member = next(each for each in archive.infolist() if parent / _inside(each.filename) == path)
        refuse_if_overpacked(parent, member.file_size)
        if member.flag_bits & 1:
            raise UserError(f"{parent.name} has a password. Unpack it first.")
        return archive.open(member)


def on_disk(path: Path, folder: Path) -> Path:
    """The file itself, or a copy in the folder if it lies in an archive."""
    if not archive_of(path):
        return path
    with open_file(path) as content, (folder / path.name).open("wb") as copy:
        shutil.copyfileobj(content, copy)
    return folder / path.name


def refuse_if_overpacked(path: Path, unpacked_size: int) -> None:
    if unpacked_size > ALWAYS_UNPACKED and unpacked_size > MAX_PACKING * path.stat().st_size:
        raise UserError(
            f"{path.name} unpacks to more than 1 GB and {MAX_PACKING} times its size, which no real export does. "
            "If it is sound, unpack it first."
        )
