"""Standard and lazy GP, cross-validated under each setting that the paper leaves open."""

from collections.abc import Iterator, Mapping
from typing import Any

from treevo.study.analyses import Analysis
from treevo.study.analyses.lazy.plan import STANDARD, lazy_name
from treevo.study.runs import Run
from treevo.study.study import Study

OWN_READING = "the study's own"


def other_readings(study: Study) -> dict[str, Mapping[str, Any]]:
    """Changes to the study's GP, by name. The penalty is not among them: the paper states it."""
    settings, own_size = study.settings.sensitivity, study.gp().build(0).tournament_size
    sizes = {
        f"tournament size {size}": {"tournament_size": size}
        for size in settings.tournament_sizes
        if size != own_size
    }
    return sizes | {name: each for name, each in settings.readings.items() if each is not None}


def grid(study: Study) -> Iterator[Run]:
    for size in sorted(study.settings.sensitivity.tournament_sizes):
        changes = {"tournament_size": size}
        yield from _contest(study, changes, sorted(study.settings.lazy.instances), **changes)


def penalties(study: Study) -> Iterator[Run]:
    for penalty in sorted(study.settings.sensitivity.node_penalties, reverse=True):
        changes = {"node_penalty": penalty}
        yield from _contest(study, changes, [max(study.settings.lazy.instances)], **changes)


def own_reading(study: Study) -> Iterator[Run]:
    return _contest(study, {}, [max(study.settings.lazy.instances)], reading=OWN_READING)


def readings(study: Study) -> Iterator[Run]:
    """A set of runs is never empty, so with no other reading this holds the study's own."""
    for name, changes in (other_readings(study) or {OWN_READING: {}}).items():
        yield from _contest(study, changes, [max(study.settings.lazy.instances)], reading=name)


def _contest(
    study: Study, changes: Mapping[str, Any], instances: list[int], **labels: Any
) -> Iterator[Run]:
    methods: dict[str, dict[str, Any]] = {STANDARD: {"evaluation": "full"}}
    for count in instances:
        methods[lazy_name(count)] = {"evaluation": "lazy", "lazy_instances": count}
    for method, evaluation in methods.items():
        learner = study.gp(**{**changes, **evaluation})
        yield from study.cross_validation(learner, study.sweep_repeats, method=method, **labels)


ANALYSIS = Analysis(
    notebook="07-lazy-sensitivity",
    runs={"grid": grid, "penalties": penalties, "own reading": own_reading, "readings": readings},
    tables=("sensitivity-grid", "sensitivity-penalties", "sensitivity-readings"),
    figures=("sensitivity-grid", "sensitivity-penalties", "sensitivity-readings"),
    uses_datasets=True,
)
