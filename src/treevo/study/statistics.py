"""Estimates with their uncertainty. Every interval in the study is at the one level set here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from treevo.study import text

LEVEL = 0.99
ALPHA = 0.01


@dataclass(frozen=True)
class Estimate:
    """A value, its standard error, and its interval. With one observation the last two are NaN."""

    value: float
    error: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (
            format(each, spec) if spec else text.number(each)
            for each in (self.value, self.low, self.high)
        )
        return value if np.isnan(self.low) else f"{value} [{low}, {high}]"


def mean(values: Any) -> Estimate:
    """With Student's interval. The mean of paired differences is a paired comparison."""
    values = np.asarray(values, dtype=float)
    if len(values) < 2:
        return Estimate(values[0] if len(values) else np.nan, np.nan, np.nan, np.nan)
    value, error = values.mean(), stats.sem(values)
    margin = error * stats.t.ppf(1 - ALPHA / 2, len(values) - 1)
    return Estimate(value, error, value - margin, value + margin)


def interval(values: Any) -> tuple[float, float]:
    """The ends of the mean's interval, as seaborn's `errorbar` takes them."""
    estimate = mean(values)
    return estimate.low, estimate.high


def proportion(successes: int, trials: int) -> Estimate:
    """With Wilson's interval, which holds up at 0 and 1."""
    share = successes / trials
    interval = stats.binomtest(int(successes), int(trials)).proportion_ci(LEVEL, "wilson")
    return Estimate(share, np.sqrt(share * (1 - share) / trials), interval.low, interval.high)


def bootstrap(statistic: Any, *samples: Any, paired: bool = False) -> Estimate:
    """Any statistic of one or more samples, with a seeded percentile interval."""
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    if min(map(len, arrays)) < 2:
        return Estimate(statistic(*arrays) if all(map(len, arrays)) else np.nan, *[np.nan] * 3)
    result = stats.bootstrap(
        arrays,
        statistic,
        n_resamples=2000,
        paired=paired,
        confidence_level=LEVEL,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return Estimate(statistic(*arrays), result.standard_error, *result.confidence_interval)
