"""Telling numbers from categories, in a file that does not declare its types."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treevo.datasets import limits
from treevo.datasets.cells import Cells
from treevo.datasets.dates import seem_dates
from treevo.datasets.errors import Report
from treevo.datasets.spellings import (
    ALWAYS_EMPTY,
    EMPTY,
    UNITS,
    as_number,
    as_text,
    empty_numbers,
    may_be_empty,
)
from treevo.messages import some

_FEW = 10  # as many distinct numbers as a list of categories such as 2, 4, more might hold
_RARE = 0.05  # the share of rows up to which words among numbers count as stray
_QUANTITY = re.compile(r"\W{0,3}\d[\d.,: ]*[^\d]{0,8}")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z][A-Z/0]{2,}[!?]")


class _Parsed:
    """A column's distinct values, sorted into numbers and words."""

    def __init__(self, cells: Cells, missing: Collection[str], report: Report) -> None:
        self.cells = cells
        written = (value for value in cells.values if isinstance(value, str))
        if errors := sorted({*filter(_SPREADSHEET_ERROR.fullmatch, written)} - {*missing}):
            report.note(f"in column {cells.name!r}, the error {some(errors)} was read as empty.")
        self.missing = missing = {*missing, *errors}
        stored = {number for number in empty_numbers(missing, ".") if as_text(number) in missing}
        empty = np.array([value in missing or value in stored for value in cells.values], bool)
        self.numbers = {mark: np.where(empty, np.nan, each) for mark, each in cells.numbers.items()}
        self.fits = {mark: ~np.isnan(numbers) for mark, numbers in self.numbers.items()}
        self.is_number = self.fits["."] | self.fits[","]
        self.spelled = self.texts(self.is_number)
        self.others = [text for text in self.texts(~self.is_number) if text not in missing]

    def texts(self, chosen: NDArray[np.bool_]) -> list[str]:
        """The chosen values, apart from numbers that a workbook holds as such."""
        values = (self.cells.values[code] for code in np.flatnonzero(chosen).tolist())
        return [value for value in values if isinstance(value, str)]


def infer_columns(
    columns: Sequence[Cells],
    *,
    categorical: Collection[str],
    missing: Collection[str],
    decimal: str | None,
    separator: str | None,
    report: Report,
) -> dict[str, pd.Series]:
    """Each column as floats or as sorted categories."""
    typed: dict[str, pd.Series] = {}
    undecided: list[_Parsed] = []
    marks_seen: set[str] = set()
    for cells in columns:
        if cells.name in categorical:
            typed[cells.name] = _categories(cells, {*ALWAYS_EMPTY, *missing}, report)
            continue
        parsed = _Parsed(cells, missing, report)
        if not _is_numeric(parsed, report):
            typed[cells.name] = _text_column(cells, parsed.missing, report)
        elif decimal or np.array_equal(parsed.numbers["."], parsed.numbers[","], equal_nan=True):
            typed[cells.name] = _numbers(parsed, decimal or ".", report)
        elif np.array_equal(parsed.fits["."], parsed.fits[","]):
            undecided.append(parsed)
        else:
            mark = max(".,", key=lambda mark: parsed.fits[mark].sum())
            typed[cells.name] = _numbers(parsed, mark, report)
            marks_seen.add(mark)
    if len(marks_seen) > 1:
        report.note(
            "some columns were read with a decimal point and some with a decimal comma. If 1,2 "
            "is not a number, list its column in `categorical`."
        )
    for parsed in undecided:
        mark = _settle_mark(parsed, marks_seen, separator, report)
        typed[parsed.cells.name] = _numbers(parsed, mark, report)
    return {cells.name: typed[cells.name] for cells in columns}


def distinct_classes(cells: Cells, y: pd.Series, report: Report) -> pd.Series:
    """Numeric classes as they are written, if that alone tells them apart, as 1.1 and 1.10."""
    fractions = {cells.texts[code] for code in np.unique(cells.codes[y % 1 > 0])}
    stems = Counter(text.rstrip("0") for text in fractions)
    if twins := sorted(text for text in fractions if stems[text.rstrip("0")] > 1):
        report.note(f"in column {cells.name!r}, {some(twins)} were kept as different classes.")
        empty = {cells.texts[code] for code in np.unique(cells.codes[y.isna()])}
        return _categories(cells, empty, report)
    return y


def note_doubtful_categories(column: pd.Series, name: str, report: Report) -> None:
    texts = column.cat.categories.tolist()
    if seem_dates(texts):
        doubt, remedy = "seems to hold dates", f"Read them with dates=[{name!r}], or pass"
    elif sum(bool(_QUANTITY.fullmatch(text)) for text in texts) > max(_FEW, len(texts) / 2):
        doubt, remedy = "seems to hold numbers with units", "Make them plain numbers, or pass"
    elif len(texts) > max(_FEW, column.count() / 2):
        doubt, remedy = (
            "holds texts of which most differ",
            "A tree can learn little from them. Pass",
        )
    else:
        return
    report.note(
        f"column {name!r} {doubt}, which became {len(texts):,} categories. {remedy} "
        f"drop=[{name!r}] or categorical=[{name!r}]."
    )


def _is_numeric(parsed: _Parsed, report: Report) -> bool:
    cells, words = parsed.cells, [text for text in parsed.others if not may_be_empty(text)]
    numbers = np.where(parsed.fits["."], parsed.numbers["."], parsed.numbers[","])[parsed.is_number]
    if not words:
        return len(numbers) > 0 or EMPTY.issuperset(parsed.others)
    if not len(numbers):
        return False
    rows = np.bincount(cells.codes)[pd.Index(cells.values, object).isin(words)].sum()
    rare = rows <= max(1, _RARE * len(cells.codes))
    measured = len(numbers) > _FEW or not all(map(float.is_integer, numbers))
    if (rare or measured) and len(numbers) > len(words):
        line = cells.line_of(words[0])
        raise report.error(
            f"column {cells.name!r} holds numbers, but also {some(words)}. Correct that, read it "
            f"as an empty cell with missing=[{words[0]!r}], leave the line out with skip=[{line}], "
            f"or read the column as categories with categorical=[{cells.name!r}].",
            line,
        )
    report.note(
        f"column {cells.name!r} holds numbers and also {some(words)}, so all became categories. "
        f"Confirm with categorical=[{cells.name!r}], or list words for an empty cell in `missing`."
    )
    return False


def _settle_mark(parsed: _Parsed, seen: set[str], separator: str | None, report: Report) -> str:
    """The decimal mark of a column in which every number reads both ways, as 1,234 does."""
    doubtful = [text for text in parsed.spelled if "." in text or "," in text]
    text, name = doubtful[0], parsed.cells.name
    written = {"." if "." in text else "," for text in doubtful}
    if written == {"."} and separator == "," and "," not in seen:
        return "."
    if len(seen) == 1:
        mark = next(iter(seen))
        if mark not in written:
            report.note(
                f"{text!r} in column {name!r} was read as {as_number(text, mark):g}, since "
                f"other columns have {mark!r} as their decimal mark (see `decimal`)."
            )
        return mark
    if len(doubtful) == parsed.is_number.sum():  # grouped, they would hardly all be below a million
        if written == {"."} and separator != ";":
            return "."
        if written == {","} and separator == ";":
            report.note(f"column {name!r} was read with a decimal comma. If not, set decimal='.'.")
            return ","
    raise report.error(
        f"{text!r} in column {name!r} could be {as_number(text, '.'):g} or "
        f"{as_number(text, ','):g}. Name the decimal mark with decimal='.' or decimal=','.",
        parsed.cells.line_of(text),
    )


def _numbers(parsed: _Parsed, mark: str, report: Report) -> pd.Series:
    cells, name, numbers = parsed.cells, parsed.cells.name, parsed.numbers[mark]
    if others := parsed.texts(parsed.is_number & ~parsed.fits[mark]):
        raise report.error(
            f"column {name!r} is read with decimal={mark!r}, but holds {some(others)}. Use one "
            f"decimal mark throughout, or read the column with categorical=[{name!r}].",
            cells.line_of(others[0]),
        )
    numbers[np.isin(numbers, empty_numbers(parsed.missing, mark))] = np.nan
    large = parsed.texts(np.abs(numbers) >= 2.0**53)
    integers = {int(text) for text in large if re.fullmatch("[+-]?[0-9]{1,300}", text)}
    if len(set(map(float, integers))) < len(integers):
        raise report.error(
            f"column {name!r} has numbers too long to tell apart. If they are codes, pass "
            f"categorical=[{name!r}] or drop=[{name!r}]."
        )
    _check_units(parsed, report)
    if padded := [text for text in parsed.spelled if text[0] == "0" and text[1:].isdigit()]:
        report.note(
            f"column {name!r} was read as numbers, though line {cells.line_of(padded[0])} has a "
            f"leading zero. If they are codes, pass categorical=[{name!r}]."
        )
    if zeros := [text for text in parsed.others if text.lower() in ("none", "nil", "-")]:
        report.note(f"in column {name!r}, {some(zeros)} was read as an empty cell, not as zero.")
    return pd.Series(numbers[cells.codes])


def _check_units(parsed: _Parsed, report: Report) -> None:
    cells, name, spelled = parsed.cells, parsed.cells.name, "".join(parsed.spelled)
    if not (units := sorted(unit for unit in UNITS if unit in spelled)):
        return
    numbers = (cells.texts[code] for code in np.flatnonzero(parsed.is_number))
    bare = [text for text in numbers if units[0] not in text]
    if len(units) > 1 or (bare and units == ["%"]):  # is 0.5 beside 20% a half, or 0.5%?
        raise report.error(
            f"column {name!r} has {units[0]} on some numbers, but not on {some(bare)}. Write "
            f"them in one unit, or read the column with categorical=[{name!r}].",
            cells.line_of(bare[0]),
        )
    report.note(f"column {name!r} was read as numbers, without the sign {units[0]}.")


def _text_column(cells: Cells, missing: Collection[str], report: Report) -> pd.Series:
    name, column = cells.name, _categories(cells, {*EMPTY, *missing}, report)
    texts = column.cat.categories.tolist()
    if {text.lower() for text in texts} <= {"true", "false"}:  # each program has its own case
        truths = np.array([*(text.lower() == "true" for text in texts), -1])[column.cat.codes]
        return pd.Series(pd.Categorical.from_codes(truths, [False, True]))
    if doubtful := [text for text in texts if may_be_empty(text)]:
        report.note(
            f"in column {name!r}, {some(doubtful)} was kept as a category. Confirm with "
            f"categorical=[{name!r}], or read it as an empty cell with missing={doubtful}."
        )
    note_doubtful_categories(column, name, report)
    return column


def _categories(cells: Cells, empty: Collection[str], report: Report) -> pd.Series:
    categories = sorted({text for text in cells.texts if text not in empty})
    limits.check_categories(len(categories), cells.name, report)
    return cells.as_categories(categories)
