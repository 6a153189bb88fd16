"""A table's columns and categories, and its encoding as one array of floats."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Label = str | int | float | bool
Matrix = NDArray[np.float64]

UNSEEN = -1  # the code of a category that the schema does not list
MANY_NUMBERS = 20  # more than this among a column's categories suggests a misread column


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
        named = has_names(X)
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
        positions = self._positions(frame, by_name=self.named and has_names(X))
        matrix = np.empty((len(frame), len(self.columns)), order="F")
        numeric = not any(column.nominal for column in self.columns)
        if numeric and type(X) is np.ndarray and X.dtype == float:
            # In blocks that fit the cache: taking a column at a time reads all rows for each.
            for start in range(0, len(X), 1024):
                matrix[start : start + 1024] = X[start : start + 1024]
            return matrix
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


def has_names(X: Any) -> bool:
    return hasattr(X, "columns")


def as_frame(X: Any) -> pd.DataFrame:
    """Any two-dimensional input as a DataFrame, without turning its numbers into text."""
    if isinstance(X, pd.DataFrame):
        return X
    if has_names(X):  # a Polars or Arrow table, whose names an array would lose
        names = getattr(X, "column_names", X.columns)
        return pd.DataFrame({name: np.asarray(X[name]) for name in names})
    if hasattr(X, "tocsr"):
        raise TypeError("Sparse data is not supported. Use X.toarray().")
    array = as_array(X)
    if array.ndim != 2:
        raise ValueError(
            f"Expected a 2D table, got {array.ndim} dimension(s). Reshape your data: "
            "X.reshape(-1, 1) for one column, X.reshape(1, -1) for one row."
        )
    return pd.DataFrame(array, copy=False)


def as_array(values: Any) -> NDArray[Any]:
    """Like np.asarray, but numbers beside text stay numbers, and masked cells become empty."""
    array = np.asarray(values)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)
    if np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan, array.astype(object))
    return array


def label_order(value: Any) -> tuple[bool, Label]:
    """A key that sorts labels of any mix of types: numbers, then text."""
    label = plain_label(value)
    return isinstance(label, str), label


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
    values = [] if cells.dtype.kind in "mM" else _factorize(name, cells)[1]
    times = date | time | timedelta | pd.Period | np.datetime64 | np.timedelta64
    if cells.dtype.kind in "mM" or any(isinstance(value, times) for value in values):
        raise ValueError(f"Column {name!r} holds dates or durations. Convert it to numbers.")
    # With no values to go by it is nominal, so that whatever comes later is merely unseen.
    if values and all(isinstance(v, Real | Decimal) and not isinstance(v, bool) for v in values):
        return None
    categories = tuple(sorted({plain_label(value) for value in values}, key=label_order))
    _warn_of_numbers(name, categories)
    return categories


def _factorize(name: str, cells: pd.Series) -> tuple[NDArray[np.intp], list[Any]]:
    """Each cell's position among the distinct values, or -1 if it is empty, and those values."""
    try:
        positions, values = pd.factorize(cells)
    except TypeError as error:
        raise TypeError(
            f"In column {name!r}, each argument must be a string, a boolean or a number: {error}"
        ) from None
    return positions, list(values)


def _meaning(label: Label) -> float | str:
    """What a label says whatever its type, so the same for 1, 1.0 and "01", or True and "TRUE"."""
    try:
        return float(str(label))
    except ValueError:
        return str(label).lower()


def _warn_of_numbers(name: str, categories: tuple[Label, ...]) -> None:
    words = [label for label in categories if isinstance(_meaning(label), str)]
    if len(categories) - len(words) > max(MANY_NUMBERS, 5 * len(words)):
        cause = f"holds {words[0]!r} among its numbers" if words else "holds numbers as text"
        warnings.warn(
            f"Column {name!r} {cause}, so it is taken as {len(categories)} categories. Convert it "
            'with pd.to_numeric, or confirm the categories with astype("category").',
            stacklevel=2,
        )


def _encode_nominal(column: Column, cells: pd.Series) -> Matrix:
    code_of = {category: code for code, category in enumerate(column.categories or ())}
    positions, values = _factorize(column.name, cells)
    labels = [plain_label(value) for value in values]
    if unseen := [label for label in labels if label not in code_of]:
        _refuse_retyped(column, unseen)
    codes = [code_of.get(label, UNSEEN) for label in labels]
    return np.array([*codes, np.nan])[positions]


def _refuse_retyped(column: Column, unseen: Iterable[Label]) -> None:
    """1 for "1" is a table read in another way, not a new category."""
    known = {(_meaning(label), isinstance(label, str)): label for label in column.categories or ()}
    for label in unseen:
        if (twin := known.get((_meaning(label), not isinstance(label, str)))) is not None:
            raise ValueError(
                f"Column {column.name!r} holds {label!r}, but training had {twin!r}. "
                "Give the column the type that it had in training."
            )


def _encode_numeric(column: Column, cells: pd.Series) -> Matrix:
    try:
        if cells.dtype.kind in "cmM":
            raise TypeError(f"it has type {cells.dtype}")
        numbers = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"Column {column.name!r} must hold numbers, but: {error}") from None
    may_round = cells.dtype != np.float64 and (
        cells.dtype == np.longdouble or (np.abs(numbers) >= 2.0**53).any()
    )
    if may_round and pd.Series(numbers).nunique() < cells.nunique():
        raise ValueError(
            f"Column {column.name!r} has numbers too long for a 64-bit float to tell apart. "
            "Subtract a constant from it, or make it categorical."
        )
    return numbers
