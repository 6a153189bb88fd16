"""The training rows as bit sets, so that one instruction counts 64 of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import pack_rows
from treevo.estimator import Training
from treevo.pareto.bins import Cuts, Groups
from treevo.schema import Matrix

Bits = NDArray[np.uint64]
Indices = NDArray[np.intp]

MAX_ROWS = 2**15  # enough to place the splits of a readable tree
WEIGHT_STEP = 1.2  # the rows of one word differ in weight by less than this factor


class Table(NamedTuple):
    """A word holds rows of one class and one weight. A slot is a question about one feature."""

    by_slot: Bits  # [slot, word]: the rows that answer yes
    by_word: Bits  # its transpose, to scan many slots at once
    rows: Bits  # [word]: the bits that stand for a row
    label: Indices  # [word], ascending
    weight: Matrix  # [word]
    first_slot: Indices  # [feature + 1]
    nominal: NDArray[np.bool_]  # [feature]
    gaps: NDArray[np.bool_]  # [feature]: numeric, with empty cells
    price: Matrix  # [slot]: see `genome.price_of`


J = dict(copies=4, h=0.55, own=0.34, mode=2, z=2.0)


class Sample:
    """The rows that the search sees, with weights that average one, and their places in words."""

    def __init__(
        self, training: Training, weights: Matrix, blurring: bool, rng: np.random.Generator
    ) -> None:
        self.training = training
        self.rows, weights = _draw(training.labels, weights, rng)
        self.labels, self.weights = training.labels[self.rows], weights / weights.mean()
        self._seed = int(rng.integers(2**62))

        # Half of the cuts follow the rows and half the classes, so that a rare class gets some.
        mass = np.bincount(self.labels, self.weights)
        self._attention = self.weights * (1 + mass[mass > 0].mean() / mass[self.labels])

        columns = range(len(training.schema.columns))
        self._blurred = blurring and len(self.rows) <= 4096 and any(map(self._is_measure, columns))
        shares = [J["own"], *[(1 - J["own"]) / J["copies"]] * J["copies"]] if self._blurred else [1.0]
        self._words = _Words.of(np.tile(self.labels, len(shares)), np.outer(shares, self.weights).ravel())

    def values(self, column: int) -> Matrix:
        return self.training.matrix[:, column][self.rows]

    def feature(self, column: int) -> tuple[Cuts | Groups, Bits]:
        """A column's bins, and for each of its slots the rows that answer yes."""
        values = self.values(column)
        categories = self.training.schema.columns[column].categories
        bins = (
            Cuts.of(column, values, self._attention)
            if categories is None
            else Groups.of(column, values, self.labels, len(categories))
        )
        if self._blurred and self._is_measure(column):
            values = np.append(values, _blur(values, np.random.default_rng([self._seed, column])))
        return bins, pack_rows(bins.answers(values.take(self._words.row_of_bit, mode="wrap")))

    def table(self, features: Sequence[Cuts | Groups], answers: Sequence[Bits]) -> Table:
        by_slot = np.concatenate(answers)
        return Table(
            by_slot,
            np.ascontiguousarray(by_slot.T),
            self._words.rows,
            self._words.label,
            self._words.weight,
            np.cumsum([0, *map(len, answers)]),
            np.array([isinstance(bins, Groups) for bins in features]),
            np.array([isinstance(bins, Cuts) and bins.gaps for bins in features]),
            np.concatenate([bins.prices() for bins in features]),
        )

    def _is_measure(self, column: int) -> bool:
        """Whether a column holds numbers, and more than a flag's two."""
        values = self.values(column)
        nominal = self.training.schema.columns[column].nominal
        return not nominal and len(np.unique(values[~np.isnan(values)])) > 2


class _Words(NamedTuple):
    row_of_bit: Indices
    rows: Bits
    label: Indices
    weight: Matrix

    @classmethod
    def of(cls, labels: Indices, weights: Matrix) -> "_Words":
        """Sort rows by class and weight, and start a new word wherever either changes."""
        level = np.floor(np.log(weights.clip(min=1e-3)) / np.log(WEIGHT_STEP))
        order = np.lexsort((level, labels))
        changes = (np.diff(labels[order]) != 0) | (np.diff(level[order]) != 0)
        starts = np.flatnonzero(np.append(True, changes))
        sizes = np.diff(starts, append=len(order))
        padded = -(-sizes // 64) * 64
        bit = np.arange(len(order)) + np.repeat(np.cumsum(padded) - padded - starts, sizes)
        row_of_bit = np.full(padded.sum(), -1)
        row_of_bit[bit] = order
        weight = np.bincount(bit // 64, weights[order]) / np.bincount(bit // 64)
        return cls(row_of_bit, pack_rows(row_of_bit >= 0), labels[row_of_bit[::64]], weight)


def _blur(values: Matrix, rng: np.random.Generator) -> Matrix:
    """Copies of a column, in which each value gives way to one of nearby rank."""
    known = np.sort(values[~np.isnan(values)])
    rank = (np.searchsorted(known, values) + np.searchsorted(known, values, side="right")) / 2
    steps = np.linspace(-1, 1, J["copies"]); steps *= J["h"] * len(known) ** (2 / 3) / steps.std()
    moved = rank + rng.permuted(np.repeat(steps[:, None], len(values), axis=1), axis=0)
    return np.where(np.isnan(values), np.nan, known[moved.clip(0, len(known) - 1).astype(np.intp)])


def _draw(labels: Indices, weights: Matrix, rng: np.random.Generator) -> tuple[Indices, Matrix]:
    """About MAX_ROWS rows at most, favouring heavy rows and rare classes, reweighted to match."""
    rows = np.flatnonzero(weights)
    labels, weights = labels[rows], weights[rows]
    if len(rows) <= MAX_ROWS:
        return rows, weights
    mass = np.bincount(labels, weights)
    share = weights * (0.75 / mass.sum() + 0.25 / np.count_nonzero(mass) / mass[labels])
    chance = np.minimum(1, MAX_ROWS * share)
    drawn = rng.random(len(rows)) < chance
    return rows[drawn], weights[drawn] / chance[drawn]
