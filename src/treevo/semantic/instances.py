"""Training sets as integer codes, and the paper's random ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Instance:
    """`rows[r, c]` is below `alphabets[c]`, and `labels[r]` is below `n_classes`."""

    rows: NDArray[np.integer]
    labels: NDArray[np.integer]
    alphabets: tuple[int, ...]
    n_classes: int

    def __post_init__(self) -> None:
        # The compiled search checks no bounds.
        shape = (self.labels.size, len(self.alphabets))
        if self.rows.shape != shape or self.labels.ndim != 1 or not self.rows.size:
            raise ValueError(
                f"An instance needs at least one row and column, a label for each row and an "
                f"alphabet for each column, but has rows of shape {self.rows.shape}, labels of "
                f"shape {self.labels.shape} and {len(self.alphabets)} alphabets."
            )
        for name, codes, limit in (
            ("rows", self.rows, np.array(self.alphabets)),
            ("labels", self.labels, self.n_classes),
        ):
            if codes.dtype.kind not in "iu" or ((codes < 0) | (codes >= limit)).any():
                raise ValueError(f"The {name} must be integers from 0 to below their alphabet.")


def random_instance(
    n_variables: int,
    rng: np.random.Generator,
    *,
    n_rows: int | None = None,
    n_symbols: int = 3,
    n_classes: int = 3,
) -> Instance:
    """Uniform inputs, drawn with replacement and labelled by a uniformly random function.

    The defaults are the paper's: as many rows as variables, and alphabets of three.
    """
    n_rows = n_variables if n_rows is None else n_rows
    rows = rng.integers(n_symbols, size=(n_rows, n_variables))
    drawn = rng.integers(n_classes, size=n_rows)
    class_of: dict[bytes, int] = {}
    labels = [class_of.setdefault(row.tobytes(), c) for row, c in zip(rows, drawn, strict=True)]
    return Instance(rows, np.array(labels), (n_symbols,) * n_variables, n_classes)
