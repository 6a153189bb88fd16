"""How a table was read, and what in it could spoil a comparison."""

import re

import pandas as pd

from treevo.datasets.errors import some

_ENOUGH_ROWS = 10  # below this, all values may differ by chance
_MANY_CLASSES = 20
_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|no|nr|number)\.?$)|[a-z]I[Dd]$")


def describe(X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """A row for each column, the class last: its type, distinct values and empty cells."""
    columns = [(name, _type(cells), cells) for name, cells in X.items()] + [(y.name, "class", y)]
    return pd.DataFrame(
        [(name, kind, cells.nunique(), cells.isna().sum()) for name, kind, cells in columns],
        columns=["column", "type", "distinct values", "empty cells"],
    )


def concerns(X: pd.DataFrame, y: pd.Series, folds: int) -> list[str]:
    """What to look at before trusting a cross-validation of this table, a sentence or two each."""
    found = [
        f"Column {name!r} looks like an identifier: nearly every row has its own value, which a "
        f"tree can learn by heart. Leave it out with drop=[{name!r}]."
        for name, cells in X.items()
        if _is_identifier(cells)
    ]
    for name, cells in [*X.items(), (y.name, y)]:
        if twins := _differing_in_case(cells):
            found.append(f"In column {name!r}, {some(twins)} count as different categories.")
    if absent := int(y.isna().sum()):
        found.append(f"{absent:,} of {len(y):,} rows have no class, and a study leaves them out.")
    counts = y.value_counts(sort=False)
    counts = counts[counts > 0]
    if _is_continuous(y):
        found.append(
            f"The target {y.name!r} looks continuous: it has {len(counts):,} distinct numbers, and "
            "each counts as a class. Group them, or name another column as `target`."
        )
    elif len(counts) == 1:
        found.append(f"The target {y.name!r} has only one class, so there is nothing to learn.")
    elif rare := counts.index[counts < folds].tolist():
        found.append(
            f"With fewer rows than the {folds} folds, these classes are absent from some test "
            f"folds: {some(rare)}."
        )
    return found


def _type(cells: pd.Series) -> str:
    if cells.dtype.kind == "M":
        return "date"
    return "numeric" if cells.dtype.kind in "iuf" else "nominal"


def _is_identifier(cells: pd.Series) -> bool:
    values = cells.dropna()
    if len(values) < _ENOUGH_ROWS or values.nunique() < 0.9 * len(values):
        return False
    if _type(cells) == "nominal":
        return True
    if _type(cells) == "date" or (values % 1 != 0).any():
        return False
    # Whole measurements can all differ too, but they seldom fill their range or come in order.
    counts_rows = values.max() - values.min() < 1.2 * len(values) or values.is_monotonic_increasing
    return bool(counts_rows or _IDENTIFIER_NAME.search(str(cells.name)))


def _differing_in_case(cells: pd.Series) -> list[str]:
    if _type(cells) == "numeric":
        return []
    texts = pd.Series(sorted(map(str, cells.dropna().unique())), dtype=object)
    texts = texts[texts.map(len) > 1]  # single letters are codes, in which case matters
    return texts[texts.map(str.casefold).duplicated(keep=False)].tolist()


def _is_continuous(y: pd.Series) -> bool:
    if _type(y) != "numeric":
        return False
    values = y.dropna()
    many = values.nunique() > min(_MANY_CLASSES, max(_ENOUGH_ROWS, len(values) / 2))
    return bool(many or (values % 1 != 0).any())
