"""A table between its file and its types: what every format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Row(NamedTuple):
    line: int  # counted from 1, as in an editor or a spreadsheet
    cells: Sequence[str]


class StoredNumber(str):
    """A number that a workbook holds as a number, so its decimal mark is beyond doubt."""

    __slots__ = ()


@dataclass
class Cells:
    """One column. Row i holds `texts[codes[i]]`, so each distinct text is looked at once."""

    name: str
    texts: list[str]
    codes: NDArray[np.intp]
    lines: Sequence[int]

    def line_of(self, text: str) -> int:
        """The first line that holds the text."""
        return self.lines[int(np.argmax(self.codes == self.texts.index(text)))]

    def as_categories(self, categories: list[str]) -> pd.Series:
        """The column as a Categorical, in which any other text is an empty cell."""
        code_of = {category: code for code, category in enumerate(categories)}
        codes = np.array([code_of.get(text, -1) for text in self.texts])
        return pd.Series(pd.Categorical.from_codes(codes[self.codes], categories))


def by_column(names: Sequence[str], rows: Sequence[Row]) -> list[Cells]:
    """Rows with a cell for each name, turned into columns."""
    lines = [row.line for row in rows]
    grid = np.array([row.cells for row in rows], dtype=object).reshape(len(rows), len(names))
    columns = []
    for name, column in zip(names, grid.T, strict=True):
        codes, texts = pd.factorize(column)
        columns.append(Cells(name, texts.tolist(), codes, lines))
    return columns
