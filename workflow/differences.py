"""Paired differences: over data sets if there are several, or else over the one's folds."""

import numpy as np
import pandas as pd
from scipy import stats

from treevo.study import paired, text
from treevo.study.statistics import ALPHA, LEVEL

LOW, HIGH = f"{LEVEL:.0%} low", f"{LEVEL:.0%} high"


def against(rows: pd.DataFrame, measure: str, baseline: str) -> pd.DataFrame:
    """Each other method minus the baseline, with an interval."""
    if rows["dataset"].nunique() > 1:
        return paired.against(paired.dataset_means(rows, measure), baseline)
    means = paired.dataset_means(rows.assign(dataset=rows["fold"]), measure)
    table, folds = paired.against(means, baseline), len(means)
    # Folds share training rows, so Student's interval is too narrow and Wilcoxon's test unsound.
    # Nadeau and Bengio (2003) add test rows / training rows to the 1 / folds in the variance.
    spread = means.drop(columns=baseline).sub(means[baseline], axis=0).std().to_numpy()
    margin = spread * np.sqrt(1 / folds + 1 / (folds - 1)) * stats.t.ppf(1 - ALPHA / 2, folds - 1)
    interval = {LOW: table["difference"] - margin, HIGH: table["difference"] + margin}
    return table.assign(**interval).drop(columns=["p", "Holm p"])


def sides(table: pd.DataFrame) -> tuple[list[str], list[str], list[str]]:
    """The methods whose interval lies above zero, those below zero, and the rest."""
    above, below, methods = table[LOW] > 0, table[HIGH] < 0, table["method"]
    return list(methods[above]), list(methods[below]), list(methods[~above & ~below])


def explanation(rows: pd.DataFrame) -> str:
    datasets, others = rows["dataset"].nunique(), rows["method"].nunique() - 1
    unit = "data sets" if datasets > 1 else "folds"
    common = (
        f"A difference is called *clear* when its {LEVEL:.0%} interval excludes zero; each "
        f"stands alone, with no allowance for the others. Wins, ties and losses count {unit}. The "
        "effect size is the rank-biserial correlation, from −1 (loses on all) to 1 (wins on all). "
    )
    if datasets == 1:
        return common + (
            "With one data set the pairs are its folds. They share training rows, so the interval "
            "is widened by Nadeau and Bengio's correction, and no p-value is given."
        )
    smallest = min(1.0, max(others, 1) * 2.0 ** (1 - datasets))
    return common + (
        f"Each of the {datasets} data sets counts once. The p-value is that of Wilcoxon's "
        f"signed-rank test, and Holm's allows for making {text.counted(others, 'comparison')}. "
        f"With these numbers of data sets and comparisons, Holm's cannot fall below "
        f"{smallest:.2g}."
    )
