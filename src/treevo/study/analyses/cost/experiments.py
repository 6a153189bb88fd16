"""Single GP runs on one training fold, stepped so that their insides can be measured."""

from typing import Any

import numpy as np
import pandas as pd

from treevo.gp.loop import Run
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.seeds import seed_of


def operator_times(
    data: Dataset, learner: Learner, folds: int, repeats: list[int], study_seed: int
) -> pd.DataFrame:
    """A row for each run: the CPU seconds of each operator, and the size of the final tree."""
    X, y = _training_fold(data, folds, study_seed)
    rows = []
    for repeat in repeats:
        seed = seed_of(study_seed, "cost", data.name, repeat)
        run = _evolved(learner.build(seed), X, y, timed=True)
        sizes = {"rows": len(y), "generations": run.generation, "nodes": run.tree().n_nodes}
        rows.append({"repeat": repeat, "seed": seed, **sizes, **run.operator_seconds})
    return pd.DataFrame(rows)


def generation_costs(
    data: Dataset, learner: Learner, folds: int, rows: int, repeats: int, study_seed: int
) -> pd.DataFrame:
    """The evaluations of a mean generation, on at most `rows` training rows."""
    return _costs(data, learner, folds, rows, repeats, study_seed).drop(columns="seconds")


def generation_times(
    data: Dataset, learner: Learner, folds: int, rows: int, repeats: int, study_seed: int
) -> pd.DataFrame:
    """As `generation_costs`, with the CPU seconds of a mean generation."""
    return _costs(data, learner, folds, rows, repeats, study_seed)


def weights(
    data: Dataset, learner: Learner, folds: int, stops: list[int], repeat: int, study_seed: int
) -> pd.DataFrame:
    """Each training row's weight and picks so far, at some generations of one lazy run."""
    X, y = _training_fold(data, folds, study_seed)
    seed = seed_of(study_seed, "weights", data.name, repeat)
    run, snapshots = learner.build(seed)._start_run(X, y), []
    for generation in stops:
        run.advance(generation - run.generation)
        state = {"row": np.arange(len(y)), "weight": run.weights, "picks": run.picks}
        state["majority"] = y == pd.Series(y).mode()[0]
        snapshots.append(pd.DataFrame(state).assign(generation=generation))
    return pd.concat(snapshots).assign(repeat=repeat, seed=seed)


def _costs(
    data: Dataset, learner: Learner, folds: int, rows: int, repeats: int, study_seed: int
) -> pd.DataFrame:
    X, y = _training_fold(data, folds, study_seed)
    results = []
    for repeat in range(repeats):
        seed = seed_of(study_seed, "generation", data.name, repeat)
        kept = np.random.default_rng(seed).permutation(len(y))[:rows]
        model = learner.build(seed)
        run = model._start_run(X.iloc[kept], y[kept])
        # Counted between two later generations, so that choosing the final tree is left out.
        run.advance(1)
        evaluations, seconds, generations = run.n_evaluations, run.seconds, model.generations or 1
        run.advance(generations)
        results.append(
            {
                "repeat": repeat,
                "seed": seed,
                "rows": len(kept),
                "evaluations": (run.n_evaluations - evaluations) / generations,
                "seconds": (run.seconds - seconds) / generations,
            }
        )
    return pd.DataFrame(results)


def _evolved(model: Any, X: pd.DataFrame, y: np.ndarray, timed: bool) -> Run:
    run: Run = model._start_run(X, y, timed)
    run.advance(model.generations or 1)
    return run


def _training_fold(data: Dataset, folds: int, study_seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    X, y = data.table
    train, _ = data.folds(folds, study_seed)[0]
    return X.iloc[train], y.astype(str).to_numpy()[train]
