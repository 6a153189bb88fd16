"""The tree that a user would keep: fitted on all rows."""

import numpy as np
import pandas as pd

from treevo.study.crossval import _tuned
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.seeds import seed_of


def fit_all_rows(data: Dataset, learner: Learner, study_seed: int) -> pd.DataFrame:
    """A row for each tree of the learner's front, or for its one tree. Only `tree_` is stored."""
    X, y = data.table
    classes = y.astype(str).to_numpy()
    seed = seed_of(study_seed, data.name, "all rows")
    fitted = _tuned(learner, seed, len(X)).fit(X, classes)
    model = getattr(fitted, "best_estimator_", fitted)
    return pd.DataFrame(
        {
            "seed": seed,
            "leaves": float(min(tree.n_leaves, 1e300)),
            "training_error": np.mean(tree.predict(X) != classes),
            "json": tree.to_json() if tree is model.tree_ else None,
        }
        for tree in getattr(model, "front_", [model.tree_])
    )
