"""Weka's ARFF, dense or sparse.

liac-arff splits the lines. Its own handling of declarations is not used: it refuses ranges and
tabs, cuts 2.5 down to 2 in an integer column, and can take hours over one bad list of categories.
"""

import csv
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import arff
import numpy as np
import pandas as pd

from treevo.datasets import limits
from treevo.datasets.cells import Cells, Row, by_column
from treevo.datasets.errors import Report, some

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_UP_TO_COMMENT = re.compile(rf"""(?:{_QUOTED}|[^%'"\s]++|\s++(?!%)|%|['"])*+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?", re.IGNORECASE)
_TEXT = re.compile(r"string|date(\s.*)?", re.IGNORECASE)
_EMPTY = "\0"  # stands for ?, since '?' and '' in quotes are ordinary values


class Attribute(NamedTuple):
    numeric: bool = False
    categories: list[str] | None = None


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s*+%.*+)*+\s*+@relation\s", text, re.IGNORECASE))


def read_arff(
    text: str, skip: Collection[int], report: Report
) -> tuple[list[Cells], dict[str, Attribute]]:
    """The columns, and what the file declares about each."""
    lines = _lines(text, skip)
    attributes = _declarations(lines, report)
    data = list(lines)
    limits.check_shape(len(data) * len(attributes), len(attributes), report)
    # A sparse row leaves out zeros, and the first category of a nominal column.
    defaults = [a.categories[0] if a.categories else "0" for a in attributes.values()]
    rows = [Row(number, _row(line, defaults, number, report)) for number, line in data]
    return by_column(list(attributes), rows), attributes


def declared_column(
    cells: Cells, attribute: Attribute, missing: Collection[str], nominal: bool, report: Report
) -> pd.Series:
    """A column with its declared type, or as categories if `nominal`."""
    present = [text for text in cells.texts if text != _EMPTY and text not in missing]
    if attribute.numeric and not nominal:
        numbers = {text: _number(text, cells, report) for text in present}
        return pd.Series(np.array([numbers.get(text, np.nan) for text in cells.texts])[cells.codes])
    categories = [name for name in attribute.categories or sorted(present) if name not in missing]
    limits.check_categories(len(categories), cells.name, report)
    declared = set(categories)
    if undeclared := [text for text in present if text not in declared]:
        raise report.error(
            f"column {cells.name!r} holds {some(undeclared)}, but declares {some(categories)}. "
            f"Declare it, or read it as an empty cell with missing=[{undeclared[0]!r}].",
            cells.line_of(undeclared[0]),
        )
    return cells.as_categories(categories)


def _lines(text: str, skip: Collection[int]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and line[0] != "%" and number not in skip:
            content = "%" in line and _UP_TO_COMMENT.match(line)
            yield number, content[0] if content else line


def _declarations(lines: Iterator[tuple[int, str]], report: Report) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for number, line in lines:
        if line.lower() == "@data" and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        if not (match := _ATTRIBUTE.fullmatch(line)):
            raise report.error(
                f"ARFF needs '@attribute name type' or '@data' here, not {some([line])}.", number
            )
        name = _values(match[1], number, report)[0] or match[1]
        if name in attributes:
            raise report.error(f"column {name!r} is declared twice. Rename one.", number)
        attributes[name] = _attribute(name, match[2], number, report)
        limits.check_shape(0, len(attributes), report)
    raise report.error("ARFF needs a line '@data', and there is none. Is the file cut off?")


def _attribute(name: str, kind: str, number: int, report: Report) -> Attribute:
    if _NUMERIC.fullmatch(kind):
        return Attribute(numeric=True)
    if _TEXT.fullmatch(kind):
        if kind.lower() != "string":
            report.note(f"column {name!r} holds dates, and each became a category.")
        return Attribute()
    if kind[0] == "{" and kind[-1] == "}" and (listed := kind[1:-1].strip()):
        values = _values(listed, number, report)
        return Attribute(categories=[v for v in dict.fromkeys(values) if isinstance(v, str)])
    raise report.error(
        f"column {name!r} has the type {some([kind])}. The types that can be read are numeric, "
        "real, integer, string, date and {a, list, of, categories}.",
        number,
    )


def _values(line: str, number: int, report: Report) -> list[str | None] | dict[int, str | None]:
    try:
        return arff._parse_values(line)
    except (arff.ArffException, ValueError, csv.Error):
        raise report.error(
            f"{some([line])} is not a list of ARFF values. A value with a space, a quote or a "
            "brace needs quotes around it, and weights of rows cannot be read.",
            number,
        ) from None


def _row(line: str, defaults: list[str], number: int, report: Report) -> list[str]:
    values = _values(line, number, report)
    if isinstance(values, dict):
        count = max(len(defaults), max(values, default=0) + 1)
        values = [values.get(index, default) for index, default in enumerate(defaults)]
    else:
        while len(values) > len(defaults) and values[-1] is None:
            values.pop()
        count = len(values)
    if count != len(defaults):
        raise report.error(
            f"the row has {count} values, but {len(defaults)} columns are declared. "
            f"Correct it, or leave it out with skip=[{number}].",
            number,
        )
    return [_EMPTY if value is None else value for value in values]


def _number(text: str, cells: Cells, report: Report) -> float:
    try:
        if "_" not in text:  # Python alone reads 1_0 as ten
            return float(text)
    except ValueError:
        pass
    raise report.error(
        f"column {cells.name!r} is declared numeric, but holds {some([text])}. "
        f"Correct it, or read it as an empty cell with missing=[{text!r}].",
        cells.line_of(text),
    )
