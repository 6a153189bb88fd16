"""Finding totals and subtotals by their arithmetic, whatever their labels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from treevo.datasets.cells import Cells
from treevo.datasets.errors import Report
from treevo.messages import some

_TERMS = 6  # fewer numbers than this add up by chance, as 1, 2 and 3 do
_ROUNDING = 1e-3  # a total of fractions may have been taken before they were rounded


def without_totals(columns: list[Cells], report: Report) -> list[Cells]:
    """Leave out the rows that sum others. If none ends the table, that may be chance: only warn."""
    lines = columns[0].lines
    numbers = np.column_stack([_numbers(cells) for cells in columns])
    numbers = numbers[:, numbers.any(axis=0)]
    if not (totals := _totals(numbers)):
        return columns
    found = [lines[row] for row in totals]
    if found[-1] != lines[-1]:
        report.note(
            f"line {some(found)} sums the rows above it, but was kept. If it is a total, leave it "
            "out with `skip`."
        )
        return columns
    report.note(
        f"left out as a total, since it sums the rows above: line {some(found)}. To choose the "
        "lines yourself, pass `header` and `skip`."
    )
    return [cells.without(totals) for cells in columns]


def _numbers(cells: Cells) -> NDArray[np.float64]:
    readings = cells.numbers.values()
    likelier = min(readings, key=lambda numbers: np.isnan(numbers).sum())
    return np.where(np.abs(likelier) < 1e100, likelier, 0)[cells.codes]


def _totals(numbers: NDArray[np.float64]) -> list[int]:
    totals, last = list(_subtotals(numbers)), len(numbers) - 1
    if totals and totals[-1] != last and _sums_above(np.delete(numbers, totals, axis=0))[-1]:
        totals.append(last)
    return totals


def _subtotals(numbers: NDArray[np.float64]) -> Iterator[int]:
    """The rows that sum all since the one before. A growing window keeps the search linear."""
    start, window = 0, 1
    while start + window < len(numbers):
        window *= 16
        if len(found := np.flatnonzero(_sums_above(numbers[start : start + window]))):
            yield start + found[0]
            start, window = start + found[0] + 1, 1


def _sums_above(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The rows in which half the numbers or more are sums, and one outgrows all its terms."""
    sizes, above = np.abs(numbers), np.cumsum(numbers, axis=0) - numbers
    equal = np.abs(above - numbers) < _ROUNDING * sizes
    equal[equal] = (above[equal] == numbers[equal]) | (above[equal] % 1 != 0)
    found = 2 * equal.sum(axis=1) >= np.count_nonzero(numbers, axis=1).clip(min=1)
    if found.any():
        terms = np.cumsum(numbers != 0, axis=0) - 1
        largest = np.roll(np.maximum.accumulate(sizes), 1, axis=0)
        found &= (terms * (equal & (terms > 2) & (sizes > largest))).sum(axis=1) >= _TERMS
    return found
