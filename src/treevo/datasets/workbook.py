"""One sheet of an xlsx workbook, as rows of text."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from treevo.datasets import limits
from treevo.datasets.cells import Row, StoredNumber
from treevo.datasets.errors import Report, TableError, some

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


def read_workbook(content: bytes, sheet: str | None, report: Report) -> list[Row]:
    """The rows that hold anything. A formula gives the value that was saved with it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            # zipfile never unpacks more than an entry declares, so the sum can be trusted.
            unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check_bytes(unpacked, "the workbook unpacks to", report)
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            page = _choose(_open(content, values=True), sheet, report)
            rows = list(_rows(page, report))
            xml = archive.read(page._worksheet_path)
            if _FORMULA.search(xml):
                _check_formulas(page, _open(content, values=False)[page.title], report)
            _fill_merged(rows, _MERGED.findall(xml))
            return rows
    except (TableError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise report.error(
            f"this is not an xlsx workbook, or it is damaged ({error}). "
            "Save it again as xlsx or CSV, or unpack it if it is an archive."
        ) from None


def _open(content: bytes, values: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)
    for page in book.worksheets:
        page.reset_dimensions()  # some programs declare a wrong size, which would cut the table
    return book


def _choose(book: Any, sheet: str | None, report: Report) -> Any:
    titles = [page.title for page in book.worksheets]
    if sheet is not None:
        for page in book.worksheets:
            if page.title.strip().casefold() == str(sheet).strip().casefold():
                return page
        raise report.error(f"sheet={sheet!r} is not one of its sheets: {some(titles, 20)}.")
    visible = [page for page in book.worksheets if page.sheet_state == "visible"]
    tables = [page for page in visible if _holds_table(page, report)]
    if len(tables) > 1:
        raise report.error(
            f"several sheets hold a table: {some([page.title for page in tables], 20)}. "
            f"Choose one, as in sheet={tables[0].title!r}."
        )
    chosen = (tables or book.worksheets)[0]
    if len(titles) > 1:
        report.note(f"of the sheets {some(titles)}, only {chosen.title!r} was read (see `sheet`).")
    return chosen


def _holds_table(page: Any, report: Report) -> bool:
    return sum(sum(map(bool, row.cells)) > 1 for row in islice(_rows(page, report), 50)) > 1


def _rows(page: Any, report: Report) -> Iterator[Row]:
    count = 0
    for line, values in enumerate(page.iter_rows(values_only=True), 1):
        cells = [_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        count += max(len(values), 1)
        limits.check_shape(count, len(cells), report)
        if cells:
            yield Row(line, cells)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return StoredNumber(repr(value).removesuffix(".0"))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value).strip())


def _check_formulas(values: Any, formulas: Any, report: Report) -> None:
    for saved_row, written_row in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for saved, written in zip(saved_row, written_row, strict=True):
            # A formula whose result is "" has no value either, but it has the type of text.
            if written.data_type == "f" and saved.value is None and saved.data_type == "n":
                raise report.error(
                    f"cell {written.coordinate} holds a formula that was never calculated. "
                    "Open the workbook in a spreadsheet program and save it."
                )


def _fill_merged(rows: list[Row], ranges: list[bytes]) -> None:
    """A cell merged downwards shows one value for all its rows, but stores it in the first."""
    place = {row.line: index for index, row in enumerate(rows)}
    for span in ranges:
        column, top, _, bottom = range_boundaries(span.decode())
        if top not in place or len(rows[place[top]].cells) < column:
            continue
        value = rows[place[top]].cells[column - 1]
        for index in range(place[top] + 1, len(rows)):
            line, cells = rows[index]
            if line > bottom:
                break
            before = [*cells[: column - 1], *[""] * (column - 1 - len(cells))]
            rows[index] = Row(line, [*before, value, *cells[column:]])
