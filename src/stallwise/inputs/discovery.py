"""Which files make up each input."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from stallwise.errors import UserError
from stallwise.inputs.layout import LAYOUTS
from stallwise.warehouse import Settings

FORMATS = {".csv": "delimited", ".tsv": "delimited", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zip": "zip"}
ACCEPTED = "as .csv, .tsv or .jsonl (plain, .gz, .bz2, .zst or .zip), as .parquet, or as a folder of such parts"


def name_and_format(path: Path) -> tuple[str, str | None]:
    """`Ratings.CSV.gz` gives ("ratings", "delimited")."""
    name = Path(path.name.lower())
    if name.suffix in COMPRESSIONS:
        name = Path(name.stem)
    return name.stem, FORMATS.get(name.suffix)


def find_files(data_dir: Path | None, settings: Settings) -> dict[str, list[Path]]:
    """The files of each input that has any."""
    if data_dir and not data_dir.is_dir():
        raise UserError(
            f"data_dir is {data_dir}, which {'is not a folder' if data_dir.exists() else 'does not exist'}."
        )
    entries = sorted(data_dir.iterdir()) if data_dir else []
    found = {}
    for name in LAYOUTS:
        pattern = settings[f"{name}_path"]
        if files := _at_path(name, pattern, data_dir) if pattern else _in_folder(name, entries):
            found[name] = files
    if not found:
        held = ", ".join(entry.name for entry in entries[:20]) or "nothing"
        raise UserError(
            f"data_dir {data_dir} holds no input (it holds {held}). Stallwise looks for {', '.join(LAYOUTS)}, "
            f"{ACCEPTED}. For a file of another name, set <input>_path."
        )
    return found


def _in_folder(name: str, entries: list[Path]) -> list[Path]:
    named = [entry for entry in entries if name_and_format(entry)[0] == name]
    readable = [entry for entry in named if entry.is_dir() or name_and_format(entry)[1]]
    if len(readable) > 1:
        names = " and ".join(entry.name for entry in readable)
        raise UserError(f"data_dir holds {names}. Remove all but one, or choose with {name}_path.")
    return _readable(_parts(readable or named))


def _at_path(name: str, pattern: str, data_dir: Path | None) -> list[Path]:
    for base in (data_dir, Path.cwd()):
        if base is None:
            continue
        path = base / Path(pattern).expanduser()
        # A name with brackets is first of all a name.
        globbed = glob.glob(os.path.expanduser(pattern), root_dir=base, recursive=True)  # noqa: PTH111, PTH207
        if files := _parts([path] if path.exists() else [base / match for match in globbed]):
            return _readable(files)
    raise UserError(f"{name}_path is {pattern}, which matches no file in data_dir or in the current folder.")


def _parts(paths: Iterable[Path]) -> list[Path]:
    """Files, and the files within folders, less the hidden ones and markers (_SUCCESS) that exporters leave there."""
    files = set()
    for path in paths:
        if not path.is_dir():
            files.add(path)
            continue
        for part in path.rglob("*"):
            if part.is_file() and not any(name.startswith((".", "_")) for name in part.relative_to(path).parts):
                files.add(part)
    return sorted(files)


def _readable(files: list[Path]) -> list[Path]:
    for file in files:
        if not name_and_format(file)[1]:
            raise UserError(f"{file} is in a format that Stallwise does not read. Save it {ACCEPTED}.")
    return files
