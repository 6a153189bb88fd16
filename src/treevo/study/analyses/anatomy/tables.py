"""What each part of lazy evaluation adds, what a budget buys, and how much each method overfits."""

from functools import lru_cache

import pandas as pd

from treevo.study.analyses.anatomy.experiments import SECONDS
from treevo.study.analyses.anatomy.plan import LAZY, NO_WEIGHTS
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.analyses.sensitivity import leads
from treevo.study.analyses.sensitivity.plan import OWN_READING, other_readings
from treevo.study.study import Study

RACERS = {"lazy": LAZY, "full": STANDARD, "rowwise": "row by row"}
GAP = {"accuracy": "test accuracy", "gap": "gap"}


@lru_cache(maxsize=3)
def fits(study: Study, name: str) -> pd.DataFrame:
    rows = study.rows("anatomy", name)
    return rows.assign(gap=rows["training_accuracy"] - rows["accuracy"])


@lru_cache(maxsize=2)
def races(study: Study, timed: bool) -> pd.DataFrame:
    rows = study.rows("anatomy", "timed races" if timed else "races")
    return rows.assign(method=rows["evaluation"].map(RACERS))


def parts(study: Study) -> pd.DataFrame:
    return leads.table(fits(study, "parts"), LAZY)


def weights(study: Study) -> pd.DataFrame:
    """Lazy GP's lead on itself without weights, under every reading."""
    sets = [fits(study, "parts").assign(reading=OWN_READING)]
    rows = pd.concat(sets + [fits(study, "readings")] * bool(other_readings(study)))
    table = leads.tables(rows[rows["method"].isin([LAZY, NO_WEIGHTS])], "reading", NO_WEIGHTS)
    return table[table["method"] == LAZY].drop(columns=["method", "nodes"])


def budgets(study: Study, timed: bool = False) -> pd.DataFrame:
    """Each method at the end of the lazy run, with what it really spent."""
    rows = races(study, timed).query("share == 1")
    means = rows.groupby(["budget", "method"], sort=False)[["spent", "generations"]].mean()
    table = means.reset_index().merge(leads.tables(rows, "budget", LAZY))
    if timed:
        table = table.assign(budget=f"{SECONDS} (ms)", spent=1000 * table["spent"])
    return table


def overfitting(study: Study) -> pd.DataFrame:
    return _with_training(leads.table(fits(study, "parts"), STANDARD, GAP))


def overfitting_by_penalty(study: Study) -> pd.DataFrame:
    rows = fits(study, "penalties")
    rows = rows.assign(method=rows["method"].where(rows["method"] == STANDARD, LAZY))
    return _with_training(leads.tables(rows, "node_penalty", STANDARD, GAP))


def _with_training(table: pd.DataFrame) -> pd.DataFrame:
    place = table.columns.get_loc("test accuracy")
    table.insert(place, "training accuracy", table["test accuracy"] + table["gap"])
    return table
