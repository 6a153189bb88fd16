"""Standard GP on the budget of a lazy run: its generations, its evaluations or its CPU time."""

import math
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from treevo.gp.loop import Run
from treevo.study.crossval import macro_f, warm_up
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.seeds import seed_of

SHARES = (1 / 64, 1 / 16, 1 / 4, 1.0)  # of the lazy run's generations
GENERATIONS, EVALUATIONS, SECONDS = "generations", "evaluations", "CPU time"


class Racer:
    """A fit that can stop and go on. Each stop is charged as if the fit had ended there."""

    def __init__(self, model: Any, X: pd.DataFrame, y: Any, budget: str) -> None:
        started = time.process_time()
        self.run: Run = model._start_run(X, y)
        self.set_up, self.budget = time.process_time() - started, budget
        self.stop()

    @property
    def spent(self) -> float:
        return {
            GENERATIONS: self.run.generation,
            EVALUATIONS: self.run.n_evaluations,
            SECONDS: self.set_up + self.run.seconds + self.closing,
        }[self.budget]

    def stop(self) -> None:
        started = time.process_time()
        self.tree = self.run.tree()
        self.closing = time.process_time() - started

    def spend(self, amount: float) -> None:
        """Go on until about this much is spent in all."""
        if self.budget == GENERATIONS:
            self.run.advance(int(amount) - self.run.generation)
        elif self.budget == EVALUATIONS:
            self.run.advance_within(int(amount), sys.maxsize)
        else:
            self.run.advance_until(amount - self.set_up - self.closing)
        self.stop()


def race(
    data: Dataset, learner: Learner, budget: str, folds: int, repeat: int, study_seed: int
) -> pd.DataFrame:
    """A row for each fold, stop and evaluation. Folds and seeds are those of `cross_validate`."""
    X, y = data.table
    classes = y.astype(str).to_numpy()
    warm_up(learner)
    rows = []
    for fold, (train, test) in enumerate(data.folds(folds, study_seed)):
        seed = seed_of(study_seed, data.name, fold, repeat)
        stops = _stops(learner.build(seed), X.iloc[train], classes[train], budget)
        for share, evaluation, racer in stops:
            predicted = racer.tree.predict(X.iloc[test])
            rows.append(
                {
                    "fold": fold,
                    "repeat": repeat,
                    "seed": seed,
                    "share": share,
                    "evaluation": evaluation,
                    "spent": racer.spent,
                    "generations": racer.run.generation,
                    "accuracy": np.mean(predicted == classes[test]),
                    "f_score": macro_f(classes[test], predicted),
                }
            )
    return pd.DataFrame(rows)


def _stops(model: Any, X: pd.DataFrame, y: Any, budget: str) -> Iterator[tuple[float, str, Racer]]:
    lazy = Racer(model, X, y, budget)
    # Only a clock tells the two standard evaluations apart.
    names = ("rowwise", "full") if budget == SECONDS else ("full",)
    rivals = {name: Racer(model.set_params(evaluation=name), X, y, budget) for name in names}
    for share in SHARES:
        lazy.run.advance(math.ceil(share * model.generations) - lazy.run.generation)
        lazy.stop()
        yield share, "lazy", lazy
        for name, rival in rivals.items():
            rival.spend(lazy.spent)
            yield share, name, rival
