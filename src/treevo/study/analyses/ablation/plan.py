"""The Pareto learner on the shared folds: whole, and without each part of its search."""

from collections.abc import Iterator
from dataclasses import replace

from treevo.pareto.ablation import ABLATIONS, without
from treevo.study.analyses import Analysis
from treevo.study.analyses.comparison.plan import learners_of
from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study

WHOLE = "whole search"


def repeats(study: Study) -> int:
    return max(1, study.sweep_repeats - 1)


def variants(study: Study) -> Iterator[Run]:
    named = learners_of(study, "ParetoTreeClassifier")
    whole = study.learners[named[0]] if named else Learner("treevo.ParetoTreeClassifier")
    yield from study.cross_validation(whole, repeats(study), method=WHOLE)
    for part in ABLATIONS:
        variant = type(without(part))
        learner = replace(whole, import_path=f"{variant.__module__}.{variant.__name__}")
        yield from study.cross_validation(learner, repeats(study), method=part)


ANALYSIS = Analysis(
    notebook="13-pareto-ablation",
    runs={"variants": variants},
    tables=("ablation-scores", "ablation-tests", "ablation-time"),
    figures=("ablation-changes",),
    uses_datasets=True,
)
