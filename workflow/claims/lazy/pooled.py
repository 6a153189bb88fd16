"""Statistics of runs pooled over a fixed list of data sets, as the 2017 paper pools them.

Repeats on one fold share their rows, so the unit of an interval is the fold and not the run.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from treevo.study.statistics import ALPHA, Estimate


def fold_means(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each fold of each data set, and a column for each method."""
    return rows.pivot_table(measure, ["dataset", "fold"], "method", sort=False).round(12)


def mean(by_fold: pd.Series, alpha: float = ALPHA) -> Estimate:
    """The mean over these data sets. Its interval allows for other folds and seeds (Welch)."""
    folds = by_fold.groupby("dataset", sort=False)
    value, parts = folds.mean().mean(), folds.var() / folds.size() / folds.ngroups**2
    error = np.sqrt(parts.sum(min_count=1))  # NaN, and so never clear, if no set has two folds
    freedom = parts.sum() ** 2 / (parts**2 / (folds.size() - 1)).sum() if error > 0 else 1
    margin = error * stats.t.ppf(1 - alpha / 2, freedom)
    return Estimate(value, error, value - margin, value + margin)


def ratio(by_fold: pd.DataFrame, method: str, baseline: str) -> Estimate:
    """The ratio of two pooled means, with its interval by the delta method."""
    scale = by_fold[baseline].mean()
    value = by_fold[method].mean() / scale
    return mean(value + (by_fold[method] - value * by_fold[baseline]) / scale)


def kruskal(rows: pd.DataFrame, measure: str) -> tuple[float, float]:
    """Kruskal-Wallis over all runs: χ² and p."""
    scores = rows[measure].round(12)
    if scores.nunique() == 1:
        return 0.0, 1.0
    return tuple(stats.kruskal(*(each for _, each in scores.groupby(rows["method"].to_numpy()))))


def dunn(rows: pd.DataFrame, measure: str) -> dict[tuple[str, str], tuple[float, float]]:
    """For each later and earlier method: the later's lead in mean rank, and Dunn's p after Holm."""
    import scikit_posthocs  # slow to import, and only this test needs it

    rows = rows[["method"]].assign(score=rows[measure].round(12))
    ranks = rows["score"].rank().groupby(rows["method"], sort=False).mean()
    p_values = pd.DataFrame(1.0, ranks.index, ranks.index)
    if rows["score"].nunique() > 1:
        p_values = scikit_posthocs.posthoc_dunn(rows, "score", "method", p_adjust="holm")
    return {
        (later, earlier): (ranks[later] - ranks[earlier], p_values.loc[later, earlier])
        for earlier, later in combinations(ranks.index, 2)
    }
