"""Lazy evaluation with parts removed, and standard GP on the budget of a lazy run."""

import math
import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from treevo.study.crossval import macro_f, warm_up
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.runs import Run, depends_on
from treevo.study.seeds import seed_of
from treevo.study.study import Analysis, Study
from workflow.experiments.sensitivity import penalties
from workflow.readings import OWN_READING, STANDARD, other_readings

LAZY, NO_WEIGHTS, NO_GROWTH, NEITHER = "lazy GP", "no weights", "no growth on ties", "neither"
REMOVED: dict[str, dict[str, Any]] = {
    LAZY: {},
    NO_WEIGHTS: {"weight_step": "none"},
    NO_GROWTH: {"tie_rounds": 0},
    NEITHER: {"weight_step": "none", "tie_rounds": 0},
}
SHARES = (1 / 64, 1 / 16, 1 / 4, 1.0)  # of the lazy run's generations
GENERATIONS, EVALUATIONS, SECONDS = "generations", "evaluations", "CPU time"
EXAMPLE_ROWS = {"common": 70, "rare": 30}


@depends_on("treevo.gp")
def weigh_classes(learner: Learner, seed: int) -> pd.DataFrame:
    """Each class's share of all weight, in a lazy run on rows that differ only in their class."""
    from treevo.gp.estimator import start_evolution

    model = learner.build(seed)
    classes = np.repeat(list(EXAMPLE_ROWS), list(EXAMPLE_ROWS.values()))
    run = start_evolution(model, np.zeros((len(classes), 1)), classes)
    before = run.weights / run.weights.sum()
    run.advance(model.generations)
    after = run.weights / run.weights.sum()
    rows = pd.DataFrame(
        {"class": classes, "rows": 1, "weight before": before, "weight after": after}
    )
    return rows.groupby("class", as_index=False).sum()


class Racer:
    """A fit that can stop and go on. Each stop is charged as if the fit had ended there."""

    def __init__(self, model: Any, X: pd.DataFrame, y: Any, budget: str) -> None:
        from treevo.gp.estimator import start_evolution

        started = time.process_time()
        self.run = start_evolution(model, X, y)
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


@depends_on("treevo.gp")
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


def lazy_gp(study: Study, **changes: Any) -> Learner:
    return study.gp(**changes, evaluation="lazy", lazy_instances=max(study.settings.lazy.instances))


def example(study: Study) -> Iterator[Run]:
    seed = seed_of(study.settings.seed, "anatomy example")
    yield Run(weigh_classes, {"learner": lazy_gp(study), "seed": seed}, seconds=0.2)


def parts(study: Study) -> Iterator[Run]:
    """Claims rest on these, so they get the repeats of the paper's experiment."""
    learners = {STANDARD: study.gp()} | {name: lazy_gp(study, **REMOVED[name]) for name in REMOVED}
    for method, learner in learners.items():
        yield from study.cross_validation(learner, study.settings.repeats, method=method)


def readings(study: Study) -> Iterator[Run]:
    """The runs of the sensitivity analysis, and the same without weights."""
    others = other_readings(study) or {OWN_READING: {}}
    for name, changes in others.items():
        for method, learner in {
            STANDARD: study.gp(**changes),
            LAZY: lazy_gp(study, **changes),
            NO_WEIGHTS: lazy_gp(study, **{**changes, **REMOVED[NO_WEIGHTS]}),
        }.items():
            yield from study.cross_validation(
                learner, study.sweep_repeats, method=method, reading=name
            )


def races(study: Study, budgets: tuple[str, ...]) -> Iterator[Run]:
    for budget in budgets:
        for fit in study.cross_validation(lazy_gp(study), study.sweep_repeats):
            labels = {"dataset": fit.labels["dataset"], "budget": budget}
            arguments = {**fit.arguments, "budget": budget}
            yield Run(race, arguments, labels, fit.seconds, timed=budget == SECONDS)


ANALYSIS = Analysis(
    notebook="08-lazy-anatomy",
    runs={
        "parts": parts,
        "readings": readings,
        "penalties": penalties,
        "races": partial(races, budgets=(GENERATIONS, EVALUATIONS)),
        "timed races": partial(races, budgets=(SECONDS,)),
        "example": example,
    },
    uses_datasets=True,
)
