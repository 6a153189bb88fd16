"""The Pareto learner on the shared folds: whole, and without each part of its search."""

from collections.abc import Iterator
from itertools import product

from treevo.pareto.ablation import ABLATIONS
from treevo.study.analyses import Analysis
from treevo.study.analyses.ablation.experiments import ablate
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
    shared = {"learner": whole, "folds": study.settings.folds, "study_seed": study.settings.seed}
    for part, data, repeat in product([None, *ABLATIONS], study.datasets, range(repeats(study))):
        arguments = shared | {"part": part, "data": data, "repeat": repeat}
        seconds = study.settings.folds * 0.4 * max(1, data.n_rows / 1000) ** 0.5
        yield Run(ablate, arguments, {"method": part or WHOLE, "dataset": data.name}, seconds)


ANALYSIS = Analysis(
    notebook="13-pareto-ablation",
    runs={"variants": variants},
    tables=("ablation-scores", "ablation-tests", "ablation-time"),
    figures=("ablation-changes",),
    uses_datasets=True,
)
