"""Standard and lazy GP by generation, with parts removed, and on equal budgets."""

import math
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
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
from workflow.published import lazy as published
from workflow.readings import STANDARD

FIRST, WORKING, FRESH = "first reading", "working reading", "working reading, fresh folds"
LAZY, NO_WEIGHTS, NO_GROWTH, NEITHER = "lazy GP", "no weights", "no growth on ties", "neither"
REMOVED: dict[str, dict[str, Any]] = {
    LAZY: {},
    NO_WEIGHTS: {"weight_step": "none"},
    NO_GROWTH: {"tie_rounds": 0},
    NEITHER: {"weight_step": "none", "tie_rounds": 0},
}
LAZY_NO_ELITE, LAZY_RESCORED = "lazy GP, no elite", "lazy GP, elite scored on all rows"
STANDARD_NO_ELITE = "standard GP, no elite"
NO_ELITE = {"elite_size": 0, "lazy_elite": "winner", "lazy_final": "rescored", "final_from": "last"}
FRESH_REPEATS = 3
WORKING_EFFORT = 1.4  # roughly, the working reading's time over the first's
RECORDED = ["best_fitness", "best_accuracy", "best_nodes", "mean_nodes", "distinct_trees"]
RECORDED += ["elite_fitness", "elite_estimate", "lowest_fitness"]
SHARES = (1 / 64, 1 / 16, 1 / 4, 1.0)  # of the lazy run's generations
EVALUATIONS, SECONDS = "evaluations", "CPU time"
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


def kept_generations(last: int) -> list[int]:
    """The last, its half, its quarter and so on, and 0: even steps on a logarithmic axis."""
    return sorted({0, *(math.ceil(last / 2**power) for power in range(last.bit_length() + 1))})


@depends_on("treevo.gp")
def follow(
    data: Dataset, learner: Learner, folds: int, repeat: int, study_seed: int
) -> pd.DataFrame:
    """A row for each fold and kept generation. Folds and seeds are those of `cross_validate`.

    `accuracy` is the test accuracy of a fit that stops there. The first fold's last tree is kept.
    """
    from treevo.gp.estimator import start_evolution

    X, y = data.table
    classes = y.astype(str).to_numpy()
    tables = []
    for fold, (train, test) in enumerate(data.folds(folds, study_seed)):
        model = learner.build(seed_of(study_seed, data.name, fold, repeat)).set_params(history=True)
        run = start_evolution(model, X.iloc[train], classes[train])
        kept, X_test, accuracy = kept_generations(model.generations), X.iloc[test], []
        for generation in kept:
            run.advance(generation - run.generation)
            tree = run.tree()
            accuracy.append(np.mean(tree.predict(X_test) == classes[test]))
        history = run.history()
        history["lowest_fitness"] = history["best_fitness"].cummin()
        shares = pd.Series(classes[train]).value_counts(normalize=True).sort_index()
        table = history.loc[kept, ["generation", *RECORDED]].assign(
            fold=fold,
            repeat=repeat,
            accuracy=accuracy,
            majority_fitness=1 - shares.max() + model.node_penalty,
            majority_training_accuracy=shares.max(),
            majority_accuracy=np.mean(classes[test] == shares.idxmax()),
            tree=[None] * (len(kept) - 1) + [None if fold else tree.to_json()],
        )
        tables.append(table.round(4))
    return pd.concat(tables)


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
        if self.budget == EVALUATIONS:
            return self.run.n_evaluations
        return self.set_up + self.run.seconds + self.closing

    def stop(self) -> None:
        started = time.process_time()
        self.tree = self.run.tree()
        self.closing = time.process_time() - started

    def spend(self, amount: float) -> None:
        """Go on until about this much is spent in all."""
        if self.budget == EVALUATIONS:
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


def both_readings(study: Study) -> dict[str, Mapping[str, Any]]:
    return {FIRST: {}, WORKING: study.settings.lazy.working_reading}


def example(study: Study) -> Iterator[Run]:
    seed = seed_of(study.settings.seed, "anatomy example")
    yield Run(weigh_classes, {"learner": lazy_gp(study), "seed": seed}, seconds=0.2)


def parts(study: Study) -> Iterator[Run]:
    """Those that claims rest on get the repeats of the paper's experiment."""
    learners = {STANDARD: study.gp()} | {name: lazy_gp(study, **REMOVED[name]) for name in REMOVED}
    for method, learner in learners.items():
        repeats = study.sweep_repeats if method in (NO_GROWTH, NEITHER) else study.settings.repeats
        yield from study.cross_validation(learner, repeats, method=method, reading=FIRST)


def readings(study: Study) -> Iterator[Run]:
    """The claims' runs under the working reading, and on fresh folds if the study tests them."""
    changes = study.settings.lazy.working_reading
    learners = {
        STANDARD: study.gp(**changes),
        LAZY: lazy_gp(study, **changes),
        NO_WEIGHTS: lazy_gp(study, **{**changes, **REMOVED[NO_WEIGHTS]}),
    }
    studies = {WORKING: (study, study.sweep_repeats)}
    if not published.mismatch(study):
        studies[FRESH] = study.with_seed(seed_of(study.settings.seed, "fresh folds")), FRESH_REPEATS
    for reading, (each, repeats) in studies.items():
        for method, learner in learners.items():
            runs = each.cross_validation(learner, repeats, method=method, reading=reading)
            yield from (replace(run, seconds=run.seconds * WORKING_EFFORT) for run in runs)


def histories(study: Study) -> Iterator[Run]:
    for reading, changes in both_readings(study).items():
        yield from _followed(study, study.gp(**changes), method=STANDARD, reading=reading)
        yield from _followed(study, lazy_gp(study, **changes), method=LAZY, reading=reading)


def elites(study: Study) -> Iterator[Run]:
    """The first reading with only its elite changed."""
    rescored = {"lazy_elite": "rescored", "elite_size": max(1, study.gp().build(0).elite_size)}
    yield from _followed(study, lazy_gp(study, **NO_ELITE), method=LAZY_NO_ELITE)
    yield from _followed(study, lazy_gp(study, **rescored), method=LAZY_RESCORED)
    yield from _followed(study, study.gp(**NO_ELITE), method=STANDARD_NO_ELITE)


def races(study: Study) -> Iterator[Run]:
    for reading in both_readings(study):
        yield from _raced(study, EVALUATIONS, reading)


def timed_races(study: Study) -> Iterator[Run]:
    return _raced(study, SECONDS, WORKING)


def _followed(study: Study, learner: Learner, **labels: str) -> Iterator[Run]:
    for fit in study.cross_validation(learner, 1):
        seconds = fit.seconds + study.settings.folds * _seconds_of_a_history(learner)
        yield Run(follow, fit.arguments, labels | {"dataset": fit.labels["dataset"]}, seconds)


def _seconds_of_a_history(learner: Learner) -> float:
    model = learner.build(0)
    return float(0.01 + 1e-7 * model.population_size * model.generations)


def _raced(study: Study, budget: str, reading: str) -> Iterator[Run]:
    timed = budget == SECONDS
    for fit in study.cross_validation(lazy_gp(study, **both_readings(study)[reading]), 1):
        labels = {"dataset": fit.labels["dataset"], "budget": budget, "reading": reading}
        seconds = (
            fit.seconds * (3 if timed else 1.4) * (WORKING_EFFORT if reading == WORKING else 1)
        )
        yield Run(race, {**fit.arguments, "budget": budget}, labels, seconds, timed)


ANALYSIS = Analysis(
    notebook="08-lazy-anatomy",
    runs={
        "parts": parts,
        "readings": readings,
        "histories": histories,
        "elites": elites,
        "penalties": penalties,
        "races": races,
        "timed races": timed_races,
        "example": example,
    },
    uses_datasets=True,
)
