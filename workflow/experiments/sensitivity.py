"""Standard and lazy GP, cross-validated under each reading of the 2017 paper, and each penalty."""

from collections.abc import Iterator

from treevo.study.runs import Run
from treevo.study.study import Analysis, Study
from workflow.readings import contest, readings


def penalties(study: Study) -> Iterator[Run]:
    for penalty in sorted(study.settings.sensitivity.node_penalties, reverse=True):
        changes = {"node_penalty": penalty}
        yield from contest(
            study, changes, [max(study.settings.lazy.instances)], node_penalty=penalty
        )


ANALYSIS = Analysis(
    notebook="07-lazy-sensitivity",
    runs={"readings": readings, "penalties": penalties},
    uses_datasets=True,
)
