"""Which files make up each input."""

import glob
import os
import zipfile
from collections.abc import Container, Iterable
from pathlib import Path

from stallwise.inputs.layout import LAYOUTS
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".xlsx": "workbook"}
FORMATS |= dict.fromkeys([".csv", ".tsv", ".txt", ".dat"], "delimited")
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zip": "zip"}
ACCEPTED = (
    "as .csv, .tsv or .jsonl (plain, .gz, .bz2, .zst or .zip), as .parquet or .xlsx, or as a folder of such parts"
)


def name_and_format(path: Path) -> tuple[str, str | None]:
    """`Ratings.CSV.gz` gives ("ratings", "delimited"). `ratings.zip` has the format of the file within."""
    name = Path(path.name.lower())
    if name.suffix not in COMPRESSIONS:
        return name.stem, FORMATS.get(name.suffix)
    name = Path(name.stem)
    within = zip_members(path) if not name.suffix and zipfile.is_zipfile(path) else []
    file_format = FORMATS.get(Path(within[0].lower()).suffix if within else name.suffix)
    return name.stem, file_format if file_format in ("delimited", "jsonl") else None


def zip_members(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]


def files_at_paths(data_dir: Path | None, settings: Settings) -> dict[str, list[Path]]:
    """The files of each input that has an `<input>_path`."""
    return {name: _at_path(name, settings[f"{name}_path"], data_dir) for name in LAYOUTS if settings[f"{name}_path"]}


def files_in_folder(data_dir: Path | None, but: Container[str]) -> dict[str, list[Path]]:
    """The files that are named for an input."""
    entries = sorted(data_dir.iterdir()) if data_dir else []
    return {name: files for name in LAYOUTS if name not in but and (files := _in_folder(name, entries))}


def matching_files(data_dir: Path | None, names: list[str]) -> list[Path]:
    """The files of these names in any letter case, each packed or not. One that was unpacked counts once."""
    entries = {entry.name.lower(): entry for entry in data_dir.iterdir()} if data_dir else {}
    forms = ([entries.get(name.lower() + suffix) for suffix in ("", *COMPRESSIONS)] for name in names)
    return [path for paths in forms for path in [path for path in paths if path and path.is_file()][:1]]


def no_input_error(data_dir: Path | None) -> UserError:
    held = ", ".join(sorted(entry.name for entry in data_dir.iterdir())[:20]) if data_dir else ""
    return UserError(
        f"data_dir {data_dir} holds no input (it holds {held or 'nothing'}). Stallwise looks for {', '.join(LAYOUTS)}, "
        f"{ACCEPTED}. For a file of another name, set <input>_path; for a publisher's download, set preset."
    )


def _in_folder(name: str, entries: list[Path]) -> list[Path]:
    named = [entry for entry in entries if name_and_format(entry)[0] == name]
    readable = [entry for entry in named if entry.is_dir() or name_and_format(entry)[1]]
    # Notes and a zip of the same rows often lie beside an export.
    readable = [entry for entry in readable if entry.name.lower() not in (f"{name}.txt", f"{name}.zip")] or readable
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
            if part.is_file() and not any(name.startswith((".", "_", "~$")) for name in part.relative_to(path).parts):
                files.add(part)
    return sorted(files)


def _readable(files: list[Path]) -> list[Path]:
    for file in files:
        if not name_and_format(file)[1]:
            raise UserError(f"{file} is in a format that Stallwise does not read. Save it {ACCEPTED}.")
    return files
