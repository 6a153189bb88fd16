"""Comparisons that respect the design: runs on one data set are alike, so each set counts once."""

import numpy as np
import pandas as pd
import scikit_posthocs
from matplotlib.axes import Axes
from scipy import stats

from treevo.study import statistics, style
from treevo.study.statistics import ALPHA, LEVEL, Estimate


def dataset_means(rows: pd.DataFrame, measure: str, by: str = "method") -> pd.DataFrame:
    """A row for each data set and a column for each method, both in their first order."""
    # Rounded, so that two equal means tie whatever order they were summed in.
    return rows.pivot_table(measure, "dataset", by, sort=False, dropna=False).round(12)


def difference(means: pd.DataFrame, method: str, baseline: str) -> Estimate:
    return statistics.mean(means[method] - means[baseline])


def against(means: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each other method minus the baseline, with Wilcoxon's test and its rank-biserial effect."""
    rows = []
    for method in means.columns.drop(baseline):
        gaps = (means[method] - means[baseline]).round(12).to_numpy()
        estimate, untied = statistics.mean(gaps), gaps[gaps != 0]
        ranks = stats.rankdata(np.abs(untied))
        rows.append(
            {
                "method": method,
                "difference": estimate.value,
                f"{LEVEL:.0%} low": estimate.low,
                f"{LEVEL:.0%} high": estimate.high,
                "wins": int((gaps > 0).sum()),
                "ties": int((gaps == 0).sum()),
                "losses": int((gaps < 0).sum()),
                "effect size": (ranks * np.sign(untied)).sum() / ranks.sum() if len(untied) else 0,
                "p": stats.wilcoxon(untied).pvalue if len(untied) > 1 else 1.0,
            }
        )
    table = pd.DataFrame(rows)
    return table.assign(**{"Holm p": holm(table["p"].to_numpy())}) if rows else table


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def friedman_p(means: pd.DataFrame) -> float:
    """NaN where the test does not apply: under three methods, one data set, or all ties."""
    if means.shape[1] < 3 or len(means) < 2 or (means.nunique(axis=1) == 1).all():
        return np.nan
    return float(stats.friedmanchisquare(*means.to_numpy().T).pvalue)


def draw_critical_difference(means: pd.DataFrame, axes: Axes) -> None:
    """Mean ranks, best first. A bar joins methods that Nemenyi's test cannot tell apart."""
    ranks = means.rank(axis=1, ascending=False).mean()
    p_values = pd.DataFrame(1.0, means.columns, means.columns)
    if min(means.shape) > 1:
        p_values[:] = scikit_posthocs.posthoc_nemenyi_friedman(means.to_numpy()).to_numpy()
    axes.grid(False)
    scikit_posthocs.critical_difference_diagram(
        ranks,
        p_values,
        ax=axes,
        alpha=ALPHA,
        label_fmt_left="{label} ({rank:.1f})  ",
        label_fmt_right="  ({rank:.1f}) {label}",
        color_palette=style.colours(means.columns),
        label_props={"color": style.INK},
        crossbar_props={"color": style.INK, "linewidth": 3},
    )
    axes.set_xlabel("mean rank over data sets (1 is best)")
    axes.xaxis.set_label_position("top")
