"""Standard and lazy GP, cross-validated under each setting that the 2017 paper leaves open."""

from collections.abc import Iterator

from treevo.study.runs import Run
from treevo.study.study import Analysis, Study
from workflow.readings import OWN_READING, contest, readings


def grid(study: Study) -> Iterator[Run]:
    for size in sorted(study.settings.sensitivity.tournament_sizes):
        changes = {"tournament_size": size}
        yield from contest(study, changes, sorted(study.settings.lazy.instances), **changes)


def penalties(study: Study) -> Iterator[Run]:
    for penalty in sorted(study.settings.sensitivity.node_penalties, reverse=True):
        changes = {"node_penalty": penalty}
        yield from contest(study, changes, [max(study.settings.lazy.instances)], **changes)


def own_reading(study: Study) -> Iterator[Run]:
    return contest(study, {}, [max(study.settings.lazy.instances)], reading=OWN_READING)


ANALYSIS = Analysis(
    notebook="07-lazy-sensitivity",
    runs={"grid": grid, "penalties": penalties, "own reading": own_reading, "readings": readings},
    uses_datasets=True,
)
