"""The sheet of an Excel workbook that holds an input, as CSV, so that it is read by the same rules."""

import csv
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from stallwise.inputs.delimited import HEADER_SEARCH_LINES
from stallwise.inputs.layout import HeaderMatcher, snake_case
from stallwise.inputs.text_files import PlainText, refuse_if_overpacked
from stallwise.runtime.errors import UserError


def sheet_as_csv(path: Path, matcher: HeaderMatcher, scratch: Path) -> PlainText:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        refuse_if_overpacked(path, sum(member.file_size for member in archive.infolist()))
    # openpyxl warns of styles and other parts that it passes over.
    with warnings.catch_warnings(action="ignore"), path.open("rb") as content:
        try:
            sheet = _sheet_of(openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets, matcher, path)
            width = max(map(len, _first_rows(sheet)), default=0)
            with scratch.open("w", encoding="utf-8", newline="") as copy:
                rows = (_cells(row) for row in sheet.iter_rows())
                csv.writer(copy, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
        except (ParseError, ValueError) as error:
            raise UserError(f"{path.name} is a damaged workbook: {error}") from error
    return PlainText(scratch)


def _sheet_of(sheets: list[Any], matcher: HeaderMatcher, path: Path) -> Any:
    """The sheet named for the input, or else the one that shows the most of its columns."""

    def merit(sheet: Any) -> tuple[bool, int]:
        # Some programs write a wrong size, and rows beyond it would be lost.
        sheet.reset_dimensions()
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
    return str(cell.value).replace("\r\n", "\n").replace("\r", "\n")
