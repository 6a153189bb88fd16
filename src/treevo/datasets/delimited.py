"""CSV, TSV and other delimited text, split into rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from treevo.datasets import limits
from treevo.datasets.cells import Row
from treevo.datasets.errors import Report, TableError

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_SAMPLE_ROWS = 200


def read_delimited(text: str, separator: str | None, report: Report) -> tuple[list[Row], str]:
    """The rows that hold anything, and the separator. A space stands for any run of blanks."""
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or _guess_separator(text[:2_000_000], report)
    if separator != " ":  # refuse a huge table before splitting it
        limits.check_shape(text.count(separator) + text.count("\n"), 0, report)
    rows, cells = [], 0
    for row in _split(text, separator, report):
        cells += len(row.cells)
        limits.check_shape(cells, len(row.cells), report)
        rows.append(row)
    return rows, separator


def _split(text: str, separator: str, report: Report) -> Iterator[Row]:
    written: list[str] = []  # the lines of the current row

    def lines() -> Iterator[str]:
        for match in re.finditer(r".*\n|.+", text):
            line = match[0].replace("\t", " ").strip() + "\n" if separator == " " else match[0]
            written.append(line)
            yield line

    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        # Not strict, since that refuses a space after a closing quote.
        for cells in split(lines()):
            if len(written) > 1 and any(_holds_rows(cell, separator) for cell in cells):
                list(split(written, strict=True))  # raises if the quote is never properly closed
                if min(each.count(separator) for each in written) >= len(cells) - 1:
                    report.note(
                        f"quotes join lines {line} to {line + len(written) - 1} as one row."
                    )
            if any(stripped := tuple(map(str.strip, cells))):
                yield Row(line, stripped)
            line += len(written)
            written.clear()
    except csv.Error:
        raise report.error(
            'a cell runs on over other rows, or is very long. Is a quote (") left open? '
            "Close it or remove it.",
            line,
        ) from None


def _holds_rows(cell: str, separator: str) -> bool:
    return "\n" in cell and separator in cell


def _guess_separator(sample: str, report: Report) -> str:
    # In a tie the comma loses, since it may be a decimal mark.
    fit = {separator: _fit(sample, separator, report) for separator in "\t;,| "}
    if max(fit[";"], fit[","], fit["|"]) > 0.5:
        del fit[" "]  # spaces that follow a separator are regular too
    return max(fit, key=fit.__getitem__) if any(fit.values()) else ","


def _fit(sample: str, separator: str, report: Report) -> float:
    """The share of the first rows that the separator splits into equally many cells."""
    rows: list[Row] = []
    with suppress(TableError):
        rows.extend(islice(_split(sample, separator, Report(report.path)), _SAMPLE_ROWS))
    widths = Counter(len(row.cells) for row in rows)
    trimmed = Counter(max(i for i, cell in enumerate(row.cells, 1) if cell) for row in rows)
    counts = [count for width, count in (*widths.items(), *trimmed.items()) if width > 1]
    return max(counts) / len(rows) if counts else 0.0
