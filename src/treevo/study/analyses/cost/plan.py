"""Runs on one training fold: operators clocked, evaluations counted and weights watched."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from treevo.study.analyses import Analysis
from treevo.study.analyses.cost import experiments, published
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study

ROW_BY_ROW, BIT_SETS = "row by row", "bit sets"
STANDARD, LAZY, NO_GROWTH = "standard GP", "lazy", "lazy, no growth on ties"
RUNS_AT_ONCE = 20
POPULATIONS = (20, 50, published.POPULATION, 200)
SCALES = (1, 2, 4)  # of the population, and divisors of the rows, to see how time grows
SHORT_RUN = 200  # generations


def dataset(study: Study) -> Dataset:
    """`cost.dataset`, or the study's first data set if it lacks that one."""
    named = (data for data in study.datasets if data.name == study.settings.cost.dataset)
    return next(named, study.datasets[0])


def operators(study: Study) -> Iterator[Run]:
    count = study.settings.cost.runs
    for method, evaluation in ((ROW_BY_ROW, "rowwise"), (BIT_SETS, "full")):
        learner = study.gp(evaluation=evaluation)
        for first in range(0, count, RUNS_AT_ONCE):
            repeats = list(range(first, min(first + RUNS_AT_ONCE, count)))
            arguments, labels = {"repeats": repeats}, {"method": method}
            yield _run(study, experiments.operator_times, learner, arguments, labels, len(repeats))


def growth(study: Study) -> Iterator[Run]:
    """Short row-by-row runs, so that the trees of the first generations still count."""
    base, repeats = study.gp().build(0), study.settings.repeats
    generations = min(base.generations, SHORT_RUN)
    for population in (base.population_size * scale for scale in SCALES):
        learner = study.gp(
            evaluation="rowwise", population_size=population, generations=generations
        )
        for divisor in SCALES:
            training_rows = dataset(study).n_rows * (1 - 1 / study.settings.folds)
            arguments = {"rows": int(training_rows / divisor) + 1, "repeats": repeats}
            labels = {"population": population}
            yield _run(study, experiments.generation_times, learner, arguments, labels, repeats)


def counts(study: Study) -> Iterator[Run]:
    """The paper's example, in which a lazy sample is two instances, at several populations."""
    methods: list[tuple[str, int, dict[str, Any]]] = [(STANDARD, 2, {})]
    for size in published.LAZY_EVALUATIONS:
        lazy = {"evaluation": "lazy", "lazy_instances": published.LAST_FACTOR}
        methods += [(LAZY, size, lazy), (NO_GROWTH, size, lazy | {"tie_rounds": 0})]
    repeats = study.settings.repeats
    for method, size, changes in methods:
        for population in POPULATIONS:
            elite = min(study.gp().build(0).elite_size, population - 1)
            shape = {"population_size": population, "tournament_size": size, "elite_size": elite}
            learner = study.gp(**changes, **shape)
            arguments = {"rows": published.ROWS, "repeats": repeats}
            labels = {"method": method, "tournament": size, "population": population}
            yield _run(study, experiments.generation_costs, learner, arguments, labels, repeats)


def weights(study: Study) -> Iterator[Run]:
    learner = study.gp(evaluation="lazy", lazy_instances=max(study.settings.lazy.instances))
    stops = sorted(study.settings.cost.weight_generations)
    for repeat in range(study.settings.repeats):
        yield _run(study, experiments.weights, learner, {"stops": stops, "repeat": repeat}, {}, 2)


def _run(
    study: Study,
    experiment: Callable[..., pd.DataFrame],
    learner: Learner,
    arguments: dict[str, Any],
    labels: dict[str, Any],
    fits: int,
) -> Run:
    data, model = dataset(study), learner.build(0)
    shared = {"data": data, "folds": study.settings.folds, "study_seed": study.settings.seed}
    trees = model.population_size * model.generations
    seconds = fits * (0.01 + 4e-7 * trees * max(1, data.n_rows / 2000))
    timed = experiment in (experiments.operator_times, experiments.generation_times)
    return Run(experiment, {"learner": learner, **shared, **arguments}, labels, seconds, timed)


ANALYSIS = Analysis(
    notebook="04-evaluation-cost",
    runs={"operators": operators, "growth": growth, "counts": counts, "weights": weights},
    tables=("cost-operator-times", "cost-evaluations", "cost-weights"),
    figures=tuple(f"karakatic-figure-{number}" for number in range(1, 5)),
    uses_datasets=True,
)
