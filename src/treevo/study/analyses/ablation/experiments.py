"""The Pareto learner on each fold of one data set, with one part of its search switched off."""

import time

import numpy as np
import pandas as pd

from treevo.pareto.ablation import Parts
from treevo.study.crossval import warm_up
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.seeds import seed_of

SIZES = range(2, 25)


def ablate(
    data: Dataset, learner: Learner, part: str | None, folds: int, repeat: int, study_seed: int
) -> pd.DataFrame:
    """A row for each fold. `front_error` is the mean training error over SIZES of tree."""
    X, y = data.table
    classes, rows = y.astype(str).to_numpy(), []
    warm_up(learner)
    for fold, (train, test) in enumerate(data.folds(folds, study_seed)):
        seed = seed_of(study_seed, data.name, fold, repeat)
        model = learner.build(seed)
        model._parts = Parts(**({part: False} if part else {}))
        started = time.process_time()
        model.fit(X.iloc[train], classes[train])
        cpu_seconds = time.process_time() - started
        largest = np.searchsorted([tree.n_leaves for tree in model.front_], SIZES, "right") - 1
        rows.append(
            {
                "fold": fold,
                "repeat": repeat,
                "seed": seed,
                "accuracy": model.score(X.iloc[test], classes[test]),
                "leaves": model.tree_.n_leaves,
                "front_error": model.front_errors_[largest].mean(),
                "cpu_seconds": cpu_seconds,
            }
        )
    return pd.DataFrame(rows)
