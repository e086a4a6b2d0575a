"""Keys of all that a file's raw rows follow from, by which a later build knows that it need not read the file."""

from dataclasses import dataclass

from stallwise.inputs.files import InputFile
from stallwise.runtime.code_version import digest
from stallwise.runtime.database import Session, has_relation
from stallwise.runtime.project import Settings


@dataclass(frozen=True)
class FileKeys:
    settings: Settings
    # Of all the inputs.
    files: list[InputFile]

    def of(self, file: InputFile, depends_on_others: bool) -> str:
        """A preset may join a file to others, and how an id is read may depend on how others write it."""
        others = self.files if depends_on_others or file.source else []
        named = [(each.input, each.file, each.fingerprint) for each in (file, *others)]
        return digest(self.settings["build_key"], named)

    def found_in(self, session: Session, table: object, files: list[InputFile]) -> dict[InputFile, str]:
        """Those of these files whose rows the table holds, each with its key there."""
        if not table or not has_relation(session, str(table)) or "file_key" not in session.sql(f"from {table}").columns:
            return {}
        stored = {key for (key,) in session.sql(f"select distinct file_key from {table}").fetchall()}
        keys = ((file, self.of(file, depends_on_others)) for file in files for depends_on_others in (False, True))
        return {file: key for file, key in keys if key in stored}
