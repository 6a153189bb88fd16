"""Standard against lazy GP under other readings of the 2017 paper, for several analyses."""

from collections.abc import Iterator, Mapping
from typing import Any

from treevo.study.runs import Run
from treevo.study.study import Study

STANDARD = "standard GP"
OWN_READING = "the study's own"


def lazy_name(instances: int) -> str:
    return f"lazy {instances}"


def other_readings(study: Study) -> dict[str, Mapping[str, Any]]:
    """Changes to the study's GP, by name. The penalty is not among them: the paper states it."""
    settings, own_size = study.settings.sensitivity, study.gp().build(0).tournament_size
    sizes = {
        f"tournament size {size}": {"tournament_size": size}
        for size in settings.tournament_sizes
        if size != own_size
    }
    return sizes | {name: each for name, each in settings.readings.items() if each is not None}


def contest(
    study: Study, changes: Mapping[str, Any], instances: list[int], **labels: Any
) -> Iterator[Run]:
    """Standard GP, and lazy GP with each size of sample, all with the same changes."""
    methods: dict[str, dict[str, Any]] = {STANDARD: {"evaluation": "full"}}
    for count in instances:
        methods[lazy_name(count)] = {"evaluation": "lazy", "lazy_instances": count}
    for method, evaluation in methods.items():
        learner = study.gp(**{**changes, **evaluation})
        yield from study.cross_validation(learner, study.sweep_repeats, method=method, **labels)


def readings(study: Study) -> Iterator[Run]:
    """A contest under each other reading, or under the study's own if there is no other."""
    for name, changes in (other_readings(study) or {OWN_READING: {}}).items():
        yield from contest(study, changes, [max(study.settings.lazy.instances)], reading=name)
