"""Every learner of the study on the shared folds, and one tree for each data set."""

from collections.abc import Iterator

from treevo.study.analyses import Analysis
from treevo.study.analyses.comparison.experiments import fit_all_rows
from treevo.study.runs import Run
from treevo.study.study import Study

TREEVO = ("ParetoTreeClassifier", "GPTreeClassifier", "SemanticTreeClassifier")


def learners_of(study: Study, *classes: str) -> list[str]:
    """The names that the study gives to its learners of these classes, in its order."""
    paths = {name: learner.import_path for name, learner in study.learners.items()}
    return [name for name, path in paths.items() if path.rpartition(".")[2] in classes]


def folds(study: Study) -> Iterator[Run]:
    for name, learner in study.learners.items():
        yield from study.cross_validation(learner, study.settings.repeats, 1, method=name)


def trees(study: Study) -> Iterator[Run]:
    for name in learners_of(study, *TREEVO)[:1]:
        shared = {"learner": study.learners[name], "study_seed": study.settings.seed}
        for data in study.datasets:
            labels = {"dataset": data.name, "method": name}
            yield Run(fit_all_rows, shared | {"data": data}, labels, max(0.5, data.n_rows / 2000))


ANALYSIS = Analysis(
    notebook="12-comparison",
    runs={"folds": folds, "trees": trees},
    tables=(
        "comparison-scores",
        "comparison-datasets",
        "comparison-tests",
        "comparison-semantic",
        "comparison-time",
        "comparison-trees",
    ),
    figures=(
        "comparison-leaves",
        "comparison-ranks",
        "comparison-time",
        "comparison-trees",
        "comparison-front",
    ),
    uses_datasets=True,
)
