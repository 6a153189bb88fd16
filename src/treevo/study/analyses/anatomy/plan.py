"""Lazy evaluation with parts removed, and standard GP on the budget of a lazy run."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from treevo.study.analyses import Analysis
from treevo.study.analyses.anatomy.experiments import EVALUATIONS, GENERATIONS, SECONDS, race
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.analyses.sensitivity import plan as sensitivity
from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study

LAZY, NO_WEIGHTS, NO_GROWTH, NEITHER = "lazy GP", "no weights", "no growth on ties", "neither"
REMOVED: dict[str, dict[str, Any]] = {
    LAZY: {},
    NO_WEIGHTS: {"weight_step": "none"},
    NO_GROWTH: {"tie_rounds": 0},
    NEITHER: {"weight_step": "none", "tie_rounds": 0},
}


def lazy_gp(study: Study, **changes: Any) -> Learner:
    return study.gp(**changes, evaluation="lazy", lazy_instances=max(study.settings.lazy.instances))


def parts(study: Study) -> Iterator[Run]:
    """Claims rest on these, so they get the repeats of the paper's experiment."""
    learners = {STANDARD: study.gp()} | {name: lazy_gp(study, **REMOVED[name]) for name in REMOVED}
    for method, learner in learners.items():
        yield from study.cross_validation(learner, study.settings.repeats, method=method)


def readings(study: Study) -> Iterator[Run]:
    """The runs of the sensitivity analysis, and the same without weights."""
    others = sensitivity.other_readings(study) or {sensitivity.OWN_READING: {}}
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
        "penalties": sensitivity.penalties,
        "races": partial(races, budgets=(GENERATIONS, EVALUATIONS)),
        "timed races": partial(races, budgets=(SECONDS,)),
    },
    tables=(
        "anatomy-parts",
        "anatomy-weights",
        "anatomy-budgets",
        "anatomy-equal-time",
        "anatomy-overfitting",
        "anatomy-overfitting-penalties",
    ),
    figures=("anatomy-parts", "anatomy-budgets", "anatomy-overfitting"),
    uses_datasets=True,
)
