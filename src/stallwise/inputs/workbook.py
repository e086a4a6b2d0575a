"""The sheet of an Excel workbook that holds an input, as CSV, so that it is read by the same rules."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from stallwise.inputs.archives import refuse_if_overpacked
from stallwise.inputs.delimited import HEADER_SEARCH_LINES
from stallwise.inputs.layout import HeaderMatcher, snake_case
from stallwise.inputs.marks import NUMBER_MARK
from stallwise.inputs.text_files import BLOCK
from stallwise.runtime.errors import UserError


def sheet_as_csv(path: Path, matcher: HeaderMatcher, scratch: Path) -> None:
    with _opened(path) as book:
        sheet = _sheet_of(book.worksheets, matcher, path)
        with zipfile.ZipFile(path) as archive:
            if _has_formulas(archive):
                is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
                with _opened(path, data_only=False) as written:
                    _refuse_unsaved_formulas(sheet, written[sheet.title], is_stale, path)
        width = max(map(len, _first_rows(sheet)), default=0)
        with scratch.open("w", encoding="utf-8", newline="") as copy:
            rows = (_cells(row) for row in sheet.iter_rows())
            csv.writer(copy, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)


def first_rows_of_sheets(path: Path) -> list[list[list[str]]]:
    with _opened(path) as book:
        sheets = [_first_rows(sheet) for sheet in book.worksheets]
    return [[row + [""] * (max(map(len, rows)) - len(row)) for row in rows] for rows in sheets]


@contextmanager
def _opened(path: Path, data_only: bool = True) -> Iterator[Any]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        refuse_if_overpacked(path, sum(member.file_size for member in archive.infolist()))
    # openpyxl warns of styles and other parts that it passes over.
    with warnings.catch_warnings(action="ignore"), path.open("rb") as content:
        try:
            book = openpyxl.load_workbook(content, read_only=True, data_only=data_only)
            for sheet in book.worksheets:
                # Some programs write a wrong size, and rows beyond it would be lost.
                sheet.reset_dimensions()
            yield book
        except (ParseError, ValueError) as error:
            raise UserError(f"{path.name} is a damaged workbook: {error}") from error


def _refuse_unsaved_formulas(values: Any, formulas: Any, is_stale: bool, path: Path) -> None:
    """Libraries that write workbooks calculate nothing. They save no value, or a 0 and a note to recalculate."""
    for cell, written in zip(*(chain.from_iterable(sheet.iter_rows()) for sheet in (values, formulas)), strict=True):
        if written.data_type == "f" and cell.data_type == "n" and (cell.value is None or (is_stale and not cell.value)):
            raise UserError(
                f"{path.name}, cell {cell.coordinate}: a formula has no saved value. Open the workbook in a "
                "spreadsheet program and save it again."
            )


def _has_formulas(archive: zipfile.ZipFile) -> bool:
    """Spares most workbooks a second reading."""
    for name in (name for name in archive.namelist() if "/worksheets/" in name):
        with archive.open(name) as sheet:
            tail = b""
            while block := sheet.read(BLOCK):
                if re.search(rb"[<:]f[ >]", tail + block):
                    return True
                tail = block[-2:]
    return False


def _sheet_of(sheets: list[Any], matcher: HeaderMatcher, path: Path) -> Any:
    """The sheet named for the input, or else the one that shows the most of its columns."""

    def merit(sheet: Any) -> tuple[bool, int]:
        known = max((matcher.known_count(row) for row in _first_rows(sheet) if row), default=-1)
        return snake_case(sheet.title) == matcher.layout.name, known

    merits = [merit(sheet) for sheet in sheets]
    best = [sheet for sheet, found in zip(sheets, merits, strict=True) if found == max(merits)]
    if len(best) > 1 and max(merits)[1] > 0:
        raise UserError(
            f"{path.name} has {matcher.layout.name} on the sheets {', '.join(sheet.title for sheet in best)}. "
            f"Name the one to read {matcher.layout.name}, or save each as a file of its own in one folder."
        )
    return best[0]


def _first_rows(sheet: Any) -> list[list[str]]:
    return [_cells(row) for row in islice(sheet.iter_rows(), HEADER_SEARCH_LINES)]


def _cells(row: tuple[Any, ...]) -> list[str]:
    texts = [_text(cell) for cell in row]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        # A format of zeros is how a spreadsheet keeps an id's leading ones.
        return str(int(cell.value)).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    if type(cell.value) is float:
        return f"{cell.value}{NUMBER_MARK}"
    # The format escapes control characters, such as a carriage return, as _x000D_.
    text = re.sub("_x(00[01][0-9A-F]|005F)_", lambda found: chr(int(found[1], 16)), str(cell.value), flags=re.I)
    return text.replace("\r\n", "\n").replace("\r", "\n")
