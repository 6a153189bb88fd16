"""Time and accuracy at each number of rows, and the size at which lazy evaluation breaks even."""

import numpy as np
import pandas as pd

from treevo.study.study import Study

ROW_BY_ROW, BIT_SETS, LAZY, STANDARD = "row by row", "bit sets", "lazy GP", "standard GP"
METHODS = {"rowwise": ROW_BY_ROW, "full": BIT_SETS, "lazy": LAZY}
STAGES = {"set_up": "set-up (ms)", "evolution": "generations (ms)", "closing": "final tree (ms)"}


def fits(study: Study) -> pd.DataFrame:
    rows = study.rows("scaling", "fits")
    return rows.assign(method=rows["evaluation"].map(METHODS), total=rows[list(STAGES)].sum(axis=1))


def totals(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean seconds, with a row for each size and a column for each method."""
    return rows.pivot_table("total", "rows", "method")[list(METHODS.values())]


def times(study: Study) -> pd.DataFrame:
    groups = fits(study).groupby(["rows", "method"], sort=False)
    table = 1000 * groups[[*STAGES, "total"]].mean().rename(
        columns=STAGES | {"total": "total (ms)"}
    )
    how = groups["estimated"].any().map({True: "estimated", False: "measured"})
    return table.assign(timing=how).reset_index()


def accuracy(study: Study) -> pd.DataFrame:
    rows = fits(study).query("method != @ROW_BY_ROW").replace({"method": {BIT_SETS: STANDARD}})
    table = rows.groupby(["rows", "method"], sort=False).agg(
        accuracy=("accuracy", "mean"),
        lowest=("accuracy", "min"),
        highest=("accuracy", "max"),
        nodes=("nodes", "mean"),
    )
    return table.reset_index()


def draws(study: Study) -> pd.DataFrame:
    means = study.rows("scaling", "draws").drop(columns=["repeat", "seed"]).groupby("rows").mean()
    table = {
        "tries for a draw": means["tries"],
        "urn (ns)": 1e9 * means["urn_seconds"],
        "binary search (ns)": 1e9 * means["search_seconds"],
    }
    return pd.DataFrame(table).reset_index()


def break_even(lazy: pd.Series, rival: pd.Series) -> float:
    """The rows from which lazy stays the faster, interpolated on logarithmic scales.

    0 if it is faster at every size, and infinity if it is not faster at the largest.
    """
    excess = np.log(lazy / rival).to_numpy()
    slower = np.flatnonzero(~(excess < 0))
    if not len(slower):
        return 0.0
    if (last := slower[-1]) == len(excess) - 1:
        return np.inf
    smaller, larger = lazy.index[last : last + 2]
    return float(smaller * (larger / smaller) ** (excess[last] / (excess[last] - excess[last + 1])))
