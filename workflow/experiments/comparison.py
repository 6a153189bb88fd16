"""Every learner of the study on the shared folds, and the tree that a user would keep."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.runs import Run, depends_on
from treevo.study.seeds import seed_of
from treevo.study.study import Analysis, Study


@depends_on("treevo.export.saving")
def fit_all_rows(data: Dataset, learner: Learner, study_seed: int) -> pd.DataFrame:
    """A row for each tree of the learner's front, or for its one tree. Only `tree_` is stored."""
    from treevo.study.crossval import tuned

    X, y = data.table
    classes = y.astype(str).to_numpy()
    seed = seed_of(study_seed, data.name, "all rows")
    fitted = tuned(learner, seed, len(X)).fit(X, classes)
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


def learners_of(study: Study, *classes: str) -> list[str]:
    """The names that the study gives to its learners of these import paths, in its order."""
    return [name for name, learner in study.learners.items() if any(map(learner.is_a, classes))]


def folds(study: Study) -> Iterator[Run]:
    for name, learner in study.learners.items():
        yield from study.cross_validation(learner, study.settings.repeats, 1, method=name)


def trees(study: Study) -> Iterator[Run]:
    for name in [name for name, learner in study.learners.items() if learner.is_treevos][:1]:
        shared = {"learner": study.learners[name], "study_seed": study.settings.seed}
        for data in study.datasets:
            labels = {"dataset": data.name, "method": name}
            yield Run(fit_all_rows, shared | {"data": data}, labels, max(0.5, data.n_rows / 2000))


ANALYSIS = Analysis(
    notebook="12-comparison", runs={"folds": folds, "trees": trees}, uses_datasets=True
)
