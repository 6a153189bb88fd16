"""The paper's experiment: standard and lazy GP, cross-validated on every data set."""

from collections.abc import Iterator

from treevo.study.analyses import Analysis
from treevo.study.analyses.lazy import published
from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study

STANDARD, ROW_BY_ROW, MAJORITY = "standard GP", "row by row", "majority class"


def lazy_name(instances: int) -> str:
    return f"lazy {instances}"


def timed_repeats(study: Study) -> int:
    return min(study.settings.lazy.timed_repeats, study.settings.repeats)


def fits(study: Study) -> Iterator[Run]:
    repeats, timed = study.settings.repeats, timed_repeats(study)
    yield from study.cross_validation(study.gp(), repeats, timed, method=STANDARD)
    # It finds the same trees as bit sets do, so it is run only to be timed.
    row_by_row = study.gp(evaluation="rowwise")
    yield from study.cross_validation(row_by_row, timed, timed, method=ROW_BY_ROW)
    for instances in sorted(study.settings.lazy.instances):
        lazy = study.gp(evaluation="lazy", lazy_instances=instances)
        yield from study.cross_validation(lazy, repeats, timed, method=lazy_name(instances))
    majority = Learner("sklearn.dummy.DummyClassifier", raw=True)
    yield from study.cross_validation(majority, 1, method=MAJORITY)


def readings(study: Study) -> Iterator[Run]:
    """A claim that fails is tried under the other readings, if the study tests the claims."""
    from treevo.study.analyses.sensitivity import plan as sensitivity  # which imports this module

    if sensitivity.other_readings(study) and not published.mismatch(study):
        yield from sensitivity.readings(study)


ANALYSIS = Analysis(
    notebook="05-lazy-evaluation",
    runs={"fits": fits, "readings": readings},
    tables=("karakatic-figure-5", "karakatic-tests", "lazy-paired", "lazy-times"),
    figures=("karakatic-figure-5", "karakatic-figure-6", "lazy-ranks"),
    uses_datasets=True,
)
