"""What the report and the claims both take from the runs."""

import numpy as np
import pandas as pd

from treevo.gp.loop import OPERATORS
from treevo.study import statistics
from treevo.study.analyses.cost import published
from treevo.study.statistics import Estimate

LEVEL_WITHIN = 0.01  # of the largest weight: a smaller rise does not show in Figure 4


def shares(operator_rows: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each operator's share of each run's time. A run too short for the clock is left out."""
    seconds = operator_rows.loc[operator_rows["method"] == method, list(OPERATORS)]
    return seconds.div(seconds.sum(axis=1), axis=0).dropna()


def against_bound(growth_rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Population × rows, the leading term of the paper's bound, and a generation's seconds."""
    means = growth_rows.groupby(["population", "rows"], as_index=False)["seconds"].mean()
    return (means["population"] * means["rows"]).to_numpy(), means["seconds"].to_numpy()


def example(count_rows: pd.DataFrame, method: str) -> dict[int, Estimate]:
    """Evaluations a generation at the population of the paper's example, by tournament size."""
    rows = count_rows[count_rows["population"] == published.POPULATION]
    by_size = rows[rows["method"] == method].groupby("tournament")["evaluations"]
    return {int(size): statistics.mean(counted) for size, counted in by_size}


def weight_summary(weight_rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each run. Rises are from the first stop to the last; with one, from the start."""
    return pd.DataFrame(_one_run(rows) for _, rows in weight_rows.groupby("repeat"))


def _one_run(rows: pd.DataFrame) -> dict[str, float]:
    stops = [stop for _, stop in rows.groupby("generation")]
    weight, picks = stops[-1]["weight"].to_numpy(), stops[-1]["picks"].to_numpy()
    rise = weight - (stops[0]["weight"].to_numpy() if len(stops) > 1 else 1)
    varies = np.ptp(weight) > 0 and np.ptp(picks) > 0
    return {
        "correlation": np.corrcoef(weight, picks)[0, 1] if varies else np.nan,
        "level": np.mean(rise < LEVEL_WITHIN * weight.max()),
        "least rise": rise.min(),
        "greatest rise": rise.max(),
    }
