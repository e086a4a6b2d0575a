"""Which files make up each input."""

import glob
import os
from collections.abc import Container, Iterable
from pathlib import Path

from stallwise.inputs.archives import archive_of, files_within, is_archive, zip_members
from stallwise.inputs.layout import LAYOUTS
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import Settings

FORMATS = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".xlsx": "workbook"}
FORMATS |= dict.fromkeys([".csv", ".tsv", ".txt", ".dat"], "delimited")
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zip": "zip"}
ACCEPTED = (
    "as .csv, .tsv, .json or .jsonl (plain, .gz, .bz2, .zst or .zip), as .parquet or .xlsx, or as a folder of parts"
)


def name_and_format(path: Path) -> tuple[str, str | None]:
    """`Ratings.CSV.gz` gives ("ratings", "delimited"). `ratings.zip` has the format of the file within."""
    name = Path(path.name.lower())
    if name.suffix not in COMPRESSIONS:
        return name.stem, FORMATS.get(name.suffix)
    name = Path(name.stem)
    within = zip_members(path) if not name.suffix and is_archive(path) else []
    file_format = FORMATS.get(Path(within[0].lower()).suffix if within else name.suffix)
    return name.stem, file_format if file_format in ("delimited", "json", "jsonl") else None


def data_folder(settings: Settings) -> Path | None:
    return Path(settings["data_dir"]).expanduser().resolve() if settings["data_dir"] else None


def files_in(data_dir: Path | None) -> list[Path]:
    """The files of a folder, and after them those within its archives. data_dir may be an archive itself."""
    entries = _entries(data_dir)
    archives = [entry for entry in entries if is_archive(entry) and not _is_packed_file(entry)]
    files = [entry for entry in entries if entry not in archives and not entry.is_dir()]
    return files + [file for archive in archives for file in files_within(archive)]


def _entries(data_dir: Path | None) -> list[Path]:
    if data_dir is None:
        return []
    if is_archive(data_dir):
        return files_within(data_dir)
    return [data_dir] if data_dir.is_file() else sorted(data_dir.iterdir())


def _is_packed_file(archive: Path) -> bool:
    """Such as train.csv.zip, which is read as the one file that it holds."""
    return len(zip_members(archive)) == 1 and Path(archive.stem.lower()).suffix in FORMATS


def files_at_paths(data_dir: Path | None, settings: Settings) -> dict[str, list[Path]]:
    """The files of each input that has an `<input>_path`."""
    return {name: _at_path(name, settings[f"{name}_path"], data_dir) for name in LAYOUTS if settings[f"{name}_path"]}


def files_in_folder(data_dir: Path | None, but: Container[str]) -> dict[str, list[Path]]:
    """The files that are named for an input. Archives of other names are looked into only if there are none."""
    entries = _entries(data_dir)
    if not any(name_and_format(entry)[0] in LAYOUTS for entry in entries):
        entries = [file for file in files_in(data_dir) if archive_of(file)]
    return {name: files for name in LAYOUTS if name not in but and (files := _in_folder(name, entries))}


def forms_of(name: str, files: list[Path]) -> list[Path]:
    """The files of this name in any letter case, packed or not. Those in archives count only if there is no other."""
    forms = [file for file in files if file.name.lower() in (name.lower() + suffix for suffix in ("", *COMPRESSIONS))]
    return [file for file in forms if not archive_of(file)] or forms


def no_input_error(data_dir: Path | None, advice: str) -> UserError:
    held = ", ".join(entry.name for entry in _entries(data_dir)[:20])
    return UserError(
        f"data_dir {data_dir} holds no input (it holds {held or 'nothing'}). Stallwise looks for {', '.join(LAYOUTS)}, "
        f"{ACCEPTED}. For a file of another name, set <input>_path; for a publisher's download, set preset." + advice
    )


def _in_folder(name: str, entries: list[Path]) -> list[Path]:
    named = [entry for entry in entries if name_and_format(entry)[0] == name]
    readable = [entry for entry in named if entry.is_dir() or is_archive(entry) or name_and_format(entry)[1]]
    # Notes, a description and a zip of the same rows often lie beside an export.
    lesser = (f"{name}.txt", f"{name}.json", f"{name}.zip")
    readable = [entry for entry in readable if entry.name.lower() not in lesser] or readable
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
        if files := _parts([path] if path.exists() or _is_member(path) else [base / match for match in globbed]):
            return _readable(files)
    raise UserError(f"{name}_path is {pattern}, which matches no file in data_dir or in the current folder.")


def _is_member(path: Path) -> bool:
    return bool((archive := archive_of(path)) and is_archive(archive) and path in files_within(archive))


def _parts(paths: Iterable[Path]) -> list[Path]:
    """Files, and those within folders and archives, less the hidden ones and markers (_SUCCESS) of exporters."""
    files = set()
    for path in paths:
        if is_archive(path) and (len(within := files_within(path)) > 1 or not name_and_format(path)[1]):
            files |= {part for part in within if not part.name.lower().startswith(("_", "readme", "licen"))}
            continue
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
