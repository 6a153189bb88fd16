"""The 2017 paper's experiment: standard and lazy GP, cross-validated on every data set."""

from collections.abc import Iterator

from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Analysis, Study
from workflow.published import lazy as published
from workflow.readings import STANDARD, lazy_name, other_readings, readings

ROW_BY_ROW, MAJORITY = "row by row", "majority class"


def fits(study: Study) -> Iterator[Run]:
    repeats = study.settings.repeats
    timed = min(study.settings.lazy.timed_repeats, repeats)
    yield from study.cross_validation(study.gp(), repeats, timed, method=STANDARD)
    # It finds the same trees as bit sets do, so it is run only to be timed.
    row_by_row = study.gp(evaluation="rowwise")
    yield from study.cross_validation(row_by_row, timed, timed, method=ROW_BY_ROW)
    for instances in sorted(study.settings.lazy.instances):
        lazy = study.gp(evaluation="lazy", lazy_instances=instances)
        yield from study.cross_validation(lazy, repeats, timed, method=lazy_name(instances))
    majority = Learner("sklearn.dummy.DummyClassifier", raw=True)
    yield from study.cross_validation(majority, 1, method=MAJORITY)


def second_chances(study: Study) -> Iterator[Run]:
    """A claim that fails is tried under the other readings, if the study tests the claims."""
    if other_readings(study) and not published.mismatch(study):
        yield from readings(study)


ANALYSIS = Analysis(
    notebook="05-lazy-evaluation",
    runs={"fits": fits, "readings": second_chances},
    uses_datasets=True,
)
