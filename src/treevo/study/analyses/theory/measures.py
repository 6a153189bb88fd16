"""Measurements beside what the theory predicts, as rows for the tables, figures and claims."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from treevo.study import statistics
from treevo.study.analyses.search.measures import at_cap, run_times, success
from treevo.study.analyses.theory import published
from treevo.study.study import Study

BLOCKS_FOR_EACH_ROW = 10  # our reading of Theorem 3's "b ≫ τ"


def pair_success(rows: Any, blocks: Any, classes: int) -> Any:
    """Each pair of rows shares a block with chance 1/b, and differs in class with 1 − 1/R."""
    return np.exp(-rows * (rows - 1) / (2 * blocks) * (1 - 1 / classes))


def expected_generations(wrong_blocks: Any, blocks: float, classes: int) -> Any:
    """The coupon collector's wait for k given draws out of R·b: R·b·(1 + 1/2 + … + 1/k)."""
    return classes * blocks * (special.digamma(wrong_blocks + 1) + np.euler_gamma)


def summarise(rows: pd.DataFrame, alphabet: int, classes: int) -> pd.DataFrame:
    """A row for each setting of a fixed-block search. `success` and `time` hold Estimates."""
    settings = []
    keys = [key for key in ("n", "rule", "v") if key in rows]
    for _, runs in rows.groupby(keys, sort=False):
        n, blocks = int(runs.n.iloc[0]), float(alphabet) ** runs.v.iloc[0]
        wrong_blocks = runs.wrong_blocks[runs.solved]
        time = statistics.mean(run_times(runs))
        settings.append(
            runs.iloc[0][keys].to_dict()
            | {
                "blocks": blocks,
                "runs": len(runs),
                "solved": int(runs.solved.sum()),
                "cut_short": int((runs.reachable & ~runs.solved).sum()),
                "success": success(runs),
                "printed": published.printed_success(n, blocks),
                "proof": published.proof_success(n, blocks),
                "pairs": pair_success(n, blocks, classes),
                "time": time,
                "generations": time.value,
                "bound": published.run_time_bound(classes, blocks),
                "expected": expected_generations(wrong_blocks, blocks, classes).mean(),
            }
        )
    return pd.DataFrame(settings)


def summary(study: Study, runs: str) -> pd.DataFrame:
    semantic = study.settings.semantic
    return summarise(study.rows("theory", runs), semantic.alphabet, semantic.classes)


def with_many_blocks(settings: pd.DataFrame) -> pd.DataFrame:
    return settings[settings.blocks >= BLOCKS_FOR_EACH_ROW * settings.n]


def fits(settings: pd.DataFrame, formula: str) -> int:
    """How many success rates a formula explains, by exact tests that share the study's 1%."""
    return sum(
        bool(stats.binomtest(solved, runs, chance).pvalue >= statistics.ALPHA / len(settings))
        for solved, runs, chance in settings[["solved", "runs", formula]].itertuples(index=False)
    )


def last_trees(growth: pd.DataFrame) -> pd.DataFrame:
    return growth.groupby(["n", "mutation", "ties", "instance"], sort=False).tail(1)


def by_cap(study: Study) -> dict[int, pd.DataFrame]:
    rows = study.rows("theory", "caps")
    return {cap: at_cap(rows, cap) for cap in sorted(study.settings.theory.caps)}
