"""A table's columns and categories, and its encoding as one array of floats."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Label = str | int | float | bool
Matrix = NDArray[np.float64]

UNSEEN = -1  # the code of a category that the schema does not list


@dataclass(frozen=True)
class Column:
    """A numeric column, or a nominal one if it has categories."""

    name: str
    categories: tuple[Label, ...] | None = None

    @property
    def nominal(self) -> bool:
        return self.categories is not None


@dataclass(frozen=True)
class Schema:
    """The columns that a tree was trained on. `named` says whether the names came from the user."""

    columns: tuple[Column, ...]
    named: bool = True

    @classmethod
    def of(cls, X: Any) -> "Schema":
        frame = as_frame(X)
        named = isinstance(X, pd.DataFrame)
        names = _names(frame) if named else [f"x{i}" for i in range(frame.shape[1])]
        columns = (
            Column(name, _categories(name, cells))
            for name, (_, cells) in zip(names, frame.items(), strict=True)
        )
        return cls(tuple(columns), named)

    def encode(self, X: Any) -> Matrix:
        """Numbers stay, a category becomes its position or UNSEEN, and an empty cell NaN.

        The matrix is column-major, since learners read it a column at a time.
        """
        frame = as_frame(X)
        positions = self._positions(frame, by_name=self.named and isinstance(X, pd.DataFrame))
        matrix = np.empty((len(frame), len(self.columns)), order="F")
        for index, (column, position) in enumerate(zip(self.columns, positions, strict=True)):
            encode = _encode_nominal if column.nominal else _encode_numeric
            matrix[:, index] = encode(column, frame.iloc[:, position])
        return matrix

    def _positions(self, frame: pd.DataFrame, by_name: bool) -> list[int]:
        if not by_name:
            if frame.shape[1] != len(self.columns):
                raise ValueError(
                    f"X has {frame.shape[1]} features, but the tree is expecting "
                    f"{len(self.columns)} features as input."
                )
            return list(range(len(self.columns)))
        found = {name: position for position, name in enumerate(_names(frame))}
        if absent := [column.name for column in self.columns if column.name not in found]:
            raise ValueError(f"X lacks these columns of the training table: {absent[:10]}.")
        return [found[column.name] for column in self.columns]


def as_frame(X: Any) -> pd.DataFrame:
    """Any two-dimensional input as a DataFrame, without turning its numbers into text."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "tocsr"):
        raise TypeError("Sparse data is not supported. Use X.toarray().")
    array = np.asarray(X)
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)
    if array.ndim != 2:
        raise ValueError(
            f"Expected a 2D table, got {array.ndim} dimension(s). Reshape your data: "
            "X.reshape(-1, 1) for one column, X.reshape(1, -1) for one row."
        )
    return pd.DataFrame(array, copy=False)


def plain_label(value: Any) -> Label:
    """A category or class as a built-in value, which JSON can hold."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return value if isinstance(value, Label) else str(value)


def _names(frame: pd.DataFrame) -> list[str]:
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Each column needs a name of its own, but these repeat: {repeated[:10]}.")
    return names


def _categories(name: str, cells: pd.Series) -> tuple[Label, ...] | None:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return tuple(plain_label(value) for value in cells.cat.categories)
    if cells.dtype.kind in "iuf":
        return None
    if cells.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, in column {name!r}.")
    if cells.dtype.kind in "mM":
        raise ValueError(f"Column {name!r} holds dates or durations. Convert it to numbers.")
    try:
        values = cells.dropna().unique()
    except TypeError as error:
        raise TypeError(
            f"In column {name!r}, each argument must be a string, a boolean or a number: {error}"
        ) from None
    if all(isinstance(value, Real | Decimal) and not isinstance(value, bool) for value in values):
        return None
    labels = {plain_label(value) for value in values}
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def _encode_nominal(column: Column, cells: pd.Series) -> Matrix:
    code_of = {category: code for code, category in enumerate(column.categories or ())}
    positions, values = pd.factorize(cells)
    labels = [plain_label(value) for value in values]
    unseen = [label for label in labels if label not in code_of]
    spellings = {str(category): category for category in code_of}
    for label in unseen:
        # 1 for "1" is a table read in another way, not a new category.
        whole = isinstance(label, float) and label.is_integer()
        twin = spellings.get(str(int(label) if whole else label))
        if twin is not None and isinstance(twin, str) != isinstance(label, str):
            raise ValueError(
                f"Column {column.name!r} holds {label!r}, but training had {twin!r}. "
                "Give the column the type that it had in training."
            )
    codes = [code_of.get(label, UNSEEN) for label in labels]
    return np.array([*codes, np.nan])[positions]  # factorize marks an empty cell with -1


def _encode_numeric(column: Column, cells: pd.Series) -> Matrix:
    try:
        if cells.dtype.kind in "cmM":
            raise TypeError(f"it has type {cells.dtype}")
        numbers = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"Column {column.name!r} must hold numbers, but: {error}") from None
    may_round = cells.dtype != np.float64 and (np.abs(numbers) >= 2.0**53).any()
    if may_round and pd.Series(numbers).nunique() < cells.nunique():
        raise ValueError(
            f"Column {column.name!r} has integers too long for a 64-bit float to tell apart. "
            "Subtract a constant from it, or make it categorical."
        )
    return numbers
