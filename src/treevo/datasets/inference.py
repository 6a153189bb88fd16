"""Telling numbers from categories, in a file that does not declare its types."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treevo.datasets import limits
from treevo.datasets.cells import Cells, StoredNumber
from treevo.datasets.errors import Report, some
from treevo.datasets.spellings import (
    ALWAYS_EMPTY,
    EMPTY,
    as_number,
    may_be_empty,
    without_unit,
)

_FEW = 10  # as many distinct numbers as a list of categories such as 2, 4, more might hold
_RARE = 0.05  # the share of rows up to which words among numbers count as stray
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}([ T]\d.*)?")
_QUANTITY = re.compile(r"[(<>~=]?\s*[+-]?\d[\d.,: ]*[^\d]{0,8}")
_LEADING_ZERO = re.compile(r"0\d+")


@dataclass
class _Parsed:
    cells: Cells
    numbers: dict[str, dict[str, float]]  # by decimal mark, what each text would mean
    words: list[str]
    units: set[str]

    @property
    def marks(self) -> list[str]:
        """The decimal marks with which all its numbers can be read."""
        count = len(self.numbers["."].keys() | self.numbers[","].keys())
        return [mark for mark, numbers in self.numbers.items() if len(numbers) == count]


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
        parsed = _parse(cells, missing)
        if not _is_numeric(parsed, missing, report):
            typed[cells.name] = _text_column(cells, missing, report)
        elif decimal or parsed.numbers["."] == parsed.numbers[","]:
            typed[cells.name] = _numbers(parsed, decimal or ".", missing, report)
        elif len(marks := parsed.marks) == 2:
            undecided.append(parsed)
        else:
            mark = marks[0] if marks else max(".,", key=lambda mark: len(parsed.numbers[mark]))
            typed[cells.name] = _numbers(parsed, mark, missing, report)
            marks_seen.add(mark)
    if len(marks_seen) > 1:
        report.note(
            "some columns were read with a decimal point and some with a decimal comma. If 1,2 "
            "is not a number, list its column in `categorical`."
        )
    for parsed in undecided:
        mark = _settle_mark(parsed, marks_seen, separator, report)
        typed[parsed.cells.name] = _numbers(parsed, mark, missing, report)
    return {cells.name: typed[cells.name] for cells in columns}


def _parse(cells: Cells, missing: Collection[str]) -> _Parsed:
    parsed = _Parsed(cells, {".": {}, ",": {}}, [], set())
    by_point, by_comma = parsed.numbers["."], parsed.numbers[","]
    empty_numbers = {as_number(text, ".") for text in missing} - {None}  # -999 is -999.0 too
    for text in cells.texts:
        if text in missing:
            continue
        bare, unit = without_unit(text)
        point = as_number(bare, ".")
        comma = as_number(bare, ",") if "," in bare or "." in bare else point
        if point is None and comma is None:
            if not may_be_empty(text):
                parsed.words.append(text)
            continue
        if unit:
            parsed.units.add(unit)
        if point is not None:
            by_point[text] = np.nan if point in empty_numbers else point
        if comma is not None:
            by_comma[text] = np.nan if comma in empty_numbers else comma
    return parsed


def _is_numeric(parsed: _Parsed, missing: Collection[str], report: Report) -> bool:
    cells, words = parsed.cells, parsed.words
    numbers = parsed.numbers[","] | parsed.numbers["."]
    if not words:
        return bool(numbers) or all(text in EMPTY or text in missing for text in cells.texts)
    if not numbers:
        return False
    rows = dict(zip(cells.texts, np.bincount(cells.codes).tolist(), strict=True))
    rare = sum(rows[word] for word in words) <= max(1, _RARE * len(cells.codes))
    measured = len(numbers) > _FEW or not all(value.is_integer() for value in numbers.values())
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
    by_point, by_comma = parsed.numbers["."], parsed.numbers[","]
    doubtful = [text for text in by_point if "." in text or "," in text]
    doubtful = [text for text in doubtful if type(text) is not StoredNumber]
    if not doubtful:
        return "."
    text, name = doubtful[0], parsed.cells.name
    written = {"." if "." in text else "," for text in doubtful}
    if written == {"."} and separator == "," and "," not in seen:
        return "."
    if len(seen) == 1:
        mark = next(iter(seen))
        if mark not in written:
            report.note(
                f"{text!r} in column {name!r} was read as {parsed.numbers[mark][text]:g}, since "
                f"other columns have {mark!r} as their decimal mark (see `decimal`)."
            )
        return mark
    if len(doubtful) == len(by_point):  # grouped thousands would hardly all be below a million
        if written == {"."} and separator != ";":
            return "."
        if written == {","} and separator == ";":
            report.note(f"column {name!r} was read with a decimal comma. If not, set decimal='.'.")
            return ","
    raise report.error(
        f"{text!r} in column {name!r} could be {by_point[text]:g} or {by_comma[text]:g}. "
        "Name the decimal mark with decimal='.' or decimal=','.",
        parsed.cells.line_of(text),
    )


def _numbers(parsed: _Parsed, mark: str, missing: Collection[str], report: Report) -> pd.Series:
    cells, numbers = parsed.cells, parsed.numbers[mark]
    name = cells.name
    if others := [
        text for text in parsed.numbers["," if mark == "." else "."] if text not in numbers
    ]:
        raise report.error(
            f"column {name!r} is read with decimal={mark!r}, but holds {some(others)}. Use one "
            f"decimal mark throughout, or read the column with categorical=[{name!r}].",
            cells.line_of(others[0]),
        )
    values = np.array([numbers.get(text, np.nan) for text in cells.texts])
    large = [cells.texts[index] for index in np.flatnonzero(np.abs(values) >= 2.0**53)]
    integers = {text.lstrip("+0"): numbers[text] for text in large if text.lstrip("+-").isdigit()}
    if len(set(integers.values())) < len(integers):
        raise report.error(
            f"column {name!r} has numbers too long to tell apart. If they are codes, pass "
            f"categorical=[{name!r}] or drop=[{name!r}]."
        )
    if parsed.units:
        _check_units(parsed, report)
    if padded := [text for text in numbers if text[0] == "0" and _LEADING_ZERO.fullmatch(text)]:
        report.note(
            f"column {name!r} was read as numbers, though line {cells.line_of(padded[0])} has a "
            f"leading zero. If they are codes, pass categorical=[{name!r}]."
        )
    if zeros := [t for t in cells.texts if t not in missing and t.lower() in ("none", "nil", "-")]:
        report.note(f"in column {name!r}, {some(zeros)} was read as an empty cell, not as zero.")
    return pd.Series(values[cells.codes])


def _check_units(parsed: _Parsed, report: Report) -> None:
    name, units = parsed.cells.name, sorted(parsed.units)
    bare = [text for text in parsed.numbers["."] | parsed.numbers[","] if units[0] not in text]
    if len(units) > 1 or (bare and units == ["%"]):  # is 0.5 beside 20% a half, or 0.5%?
        raise report.error(
            f"column {name!r} has {units[0]} on some numbers, but not on {some(bare)}. Write "
            f"them in one unit, or read the column with categorical=[{name!r}].",
            parsed.cells.line_of(bare[0]),
        )
    report.note(f"column {name!r} was read as numbers, without the sign {units[0]}.")


def _text_column(cells: Cells, missing: Collection[str], report: Report) -> pd.Series:
    name = cells.name
    column = _categories(cells, {*EMPTY, *missing}, report)
    texts = column.cat.categories.tolist()
    if {text.lower() for text in texts} <= {"true", "false"}:  # each program has its own case
        truths = np.array([*(text.lower() == "true" for text in texts), -1])[column.cat.codes]
        return pd.Series(pd.Categorical.from_codes(truths, [False, True]))
    if doubtful := [text for text in texts if may_be_empty(text)]:
        report.note(
            f"in column {name!r}, {some(doubtful)} was kept as a category. Confirm with "
            f"categorical=[{name!r}], or read it as an empty cell with missing={doubtful}."
        )
    dates = sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts) / 2
    quantities = sum(bool(_QUANTITY.fullmatch(text)) for text in texts) > max(_FEW, len(texts) / 2)
    if dates or quantities:
        report.note(
            f"column {name!r} seems to hold {'dates' if dates else 'numbers with units'}, which "
            f"became {len(texts):,} categories. Turn them into plain numbers, or pass "
            f"drop=[{name!r}] or categorical=[{name!r}]."
        )
    return column


def _categories(cells: Cells, empty: Collection[str], report: Report) -> pd.Series:
    categories = sorted(str(text) for text in cells.texts if text not in empty)
    limits.check_categories(len(categories), cells.name, report)
    return cells.as_categories(categories)
