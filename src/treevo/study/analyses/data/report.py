"""Each data set's size, columns and classes, and what about it deserves a second look."""

import pandas as pd

from treevo.datasets.inspection import concerns, describe
from treevo.schema import Schema
from treevo.study import text
from treevo.study.data import Dataset
from treevo.study.study import Study

MOST_CLASSES_SHOWN = 8


def overview(study: Study) -> pd.DataFrame:
    return pd.DataFrame(map(_overview_row, study.datasets))


def columns(study: Study, own_files_only: bool = False) -> pd.DataFrame:
    chosen = [data for data in study.datasets if data.path or not own_files_only]
    tables = {data.name: describe(*data.as_read[:2]) for data in chosen}
    return pd.concat(tables, names=["data set"]).reset_index(level=0) if tables else pd.DataFrame()


def warnings(study: Study) -> str:
    lines = [
        f"- **{text.markdown(data.name)}**: {text.markdown(note)}"
        for data in study.datasets
        for note in notes(data, study.settings.folds)
    ]
    return "\n".join(lines) or "Nothing in these data sets calls for a warning."


def notes(data: Dataset, folds: int) -> list[str]:
    X, y, announced = data.as_read
    return [*announced, *concerns(X, y, folds)]


def protocol(study: Study) -> str:
    settings = study.settings
    return (
        f"Each data set is cut into {settings.folds} stratified folds, shuffled with seed "
        f"{settings.seed}. Every learner is trained on all folds but one and tested on that one, "
        f"in turn, {text.counted(settings.repeats, 'time')} over with new seeds "
        f"({text.counted(study.sweep_repeats, 'time')} in the sweeps). All learners share the "
        "folds, so their differences are not luck of the split. Rows with no class are left out."
    )


def _overview_row(data: Dataset) -> dict[str, object]:
    X, y = data.table
    nominal = sum(column.nominal for column in Schema.of(X).columns)
    sizes = y.value_counts().loc[lambda counts: counts > 0]
    shown = [f"{name} ({size})" for name, size in sizes.head(MOST_CLASSES_SHOWN).items()]
    return {
        "data set": data.name,
        "rows": len(X),
        "numeric columns": X.shape[1] - nominal,
        "nominal columns": nominal,
        "empty cells": int(X.isna().sum().sum()),
        "target": str(y.name),
        "classes": len(sizes),
        "rows in each class": ", ".join(shown + ["…"] * (len(sizes) > len(shown))),
    }
