"""The 2017 paper's experiment: standard and lazy GP, cross-validated on every data set."""

from collections.abc import Iterator
from typing import Any

from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.seeds import seed_of
from treevo.study.study import Analysis, Study
from workflow.published import lazy as published
from workflow.readings import Changes, contest, fresh_readings, readings

ROW_BY_ROW, MAJORITY = "row by row", "majority class"


def experiment(
    study: Study, changes: Changes, repeats: int, timed: int, **labels: Any
) -> Iterator[Run]:
    """The whole of it, under one reading."""
    instances, timed = sorted(study.settings.lazy.instances), min(timed, repeats)
    yield from contest(study, changes, instances, repeats, timed, **labels)
    # It finds the same trees as bit sets do, so it is run only to be timed.
    row_by_row = study.gp(**{**changes, "evaluation": "rowwise"})
    yield from study.cross_validation(row_by_row, timed, timed, method=ROW_BY_ROW, **labels)
    majority = Learner("sklearn.dummy.DummyClassifier", raw=True)
    yield from study.cross_validation(majority, 1, method=MAJORITY, **labels)


def fits(study: Study) -> Iterator[Run]:
    return experiment(study, {}, study.settings.repeats, study.settings.lazy.timed_repeats)


def screened(study: Study) -> Iterator[Run]:
    """Each claim is tried under every reading, if the study tests the claims."""
    if not published.mismatch(study):
        yield from readings(study)


def fresh(study: Study) -> Iterator[Run]:
    """Readings chosen after looking, on folds and seeds that had no part in the choice.

    The first gets the whole experiment, and the others only the largest sample.
    """
    settings = study.settings
    unseen = study.with_seed(seed_of(settings.seed, "fresh folds"))
    for place, (name, changes) in enumerate(fresh_readings(study).items()):
        repeats = min(settings.lazy.fresh_repeats.get(name, settings.repeats), settings.repeats)
        if place == 0:
            yield from experiment(unseen, changes, repeats, timed=1, reading=name)
        else:
            largest = [max(settings.lazy.instances)]
            yield from contest(unseen, changes, largest, repeats, reading=name)


ANALYSIS = Analysis(
    notebook="05-lazy-evaluation",
    runs={"fits": fits, "readings": screened, "fresh": fresh},
    uses_datasets=True,
)
