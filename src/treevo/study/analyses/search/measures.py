"""Success rates and run times, from the rows of searches."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from treevo.study import statistics
from treevo.study.analyses.search import published
from treevo.study.claims import agrees
from treevo.study.statistics import Estimate

ROUNDING = 0.005


def at_cap(rows: pd.DataFrame, cap: int) -> pd.DataFrame:
    """The same runs, had they been stopped at a lower cap."""
    in_time = rows.generations <= cap
    return rows.assign(solved=rows.solved & in_time, generations=rows.generations.clip(upper=cap))


def runs_of(rows: pd.DataFrame, mutation: str, n: int) -> pd.DataFrame:
    return rows[(rows.mutation == mutation) & (rows.n == n)]


def success(runs: pd.DataFrame) -> Estimate:
    return statistics.proportion(runs.solved.sum(), len(runs))


def run_times(runs: pd.DataFrame) -> pd.Series:
    """Of the successful runs only, as in the paper's Figure 3."""
    return runs.generations[runs.solved]


def fits_table_3(rows: pd.DataFrame, mutation: str, n: int) -> bool:
    runs, rate = runs_of(rows, mutation, n), published.SUCCESS[mutation, n]
    # Pooled, since a printed 1.00 would otherwise have no sampling error at all.
    pooled = (runs.solved.sum() + rate * published.INSTANCES) / (len(runs) + published.INSTANCES)
    paper_error = np.sqrt(pooled * (1 - pooled) / published.INSTANCES)
    return agrees(success(runs), rate, paper_error, ROUNDING)


def ifbm_over_msbm(rows: pd.DataFrame, n: int, statistic: Callable[..., Any]) -> Estimate:
    """The ratio of a statistic of their run times."""

    def ratio(ifbm: Any, msbm: Any, axis: int = -1) -> Any:
        return statistic(ifbm, axis=axis) / statistic(msbm, axis=axis)

    samples = (run_times(runs_of(rows, mutation, n)) for mutation in published.MUTATIONS)
    return statistics.bootstrap(ratio, *samples)


def success_change(rows: pd.DataFrame, mutation: str, before: int, after: int) -> Estimate:
    def change(first: Any, second: Any, axis: int = -1) -> Any:
        return np.mean(second, axis=axis) - np.mean(first, axis=axis)

    return statistics.bootstrap(
        change, *(runs_of(rows, mutation, n).solved for n in (before, after))
    )
