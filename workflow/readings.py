"""Readings of what the 2017 paper leaves open, and standard against lazy GP under each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study

STANDARD = "standard GP"
OWN_READING = "the study's own"
TOURNAMENT = "tournament"

Changes = Mapping[str, Any]


@dataclass(frozen=True)
class Reading:
    """Changes to the study's GP. One that is a cell of the factorial has a level of each factor."""

    name: str
    changes: Changes
    levels: Mapping[str, str] = field(default_factory=dict)


def lazy_name(instances: int) -> str:
    return f"lazy {instances}"


def factors(study: Study) -> dict[str, dict[str, Changes]]:
    """Each factor's levels, by name. The penalty is not among them: the paper states it."""
    settings = study.settings.sensitivity
    sizes = sorted(settings.tournament_sizes)
    given = {TOURNAMENT: {f"tournaments of {size}": {"tournament_size": size} for size in sizes}}
    return {factor: levels for factor, levels in (given | settings.factors).items() if levels}


def design(study: Study) -> list[Reading]:
    """The cells of the factorial, then the further readings. The study's own is always there."""
    settings, crossed, own = study.settings.sensitivity, factors(study), parameters(study, {})
    found = []
    for cell in product(*crossed.values()):
        levels = dict(zip(crossed, cell, strict=True))
        places = [list(crossed[each]).index(levels[each]) for each in settings.half_fraction]
        if sum(places) % 2 == 0:
            chosen = [(level, crossed[factor][level]) for factor, level in levels.items()]
            names = [level for level, each in chosen if own | dict(each) != own]
            changes = {key: value for _, each in chosen for key, value in each.items()}
            found.append(Reading(", ".join(names) or OWN_READING, changes, levels))
    for name, further in {OWN_READING: {}, **settings.readings}.items():
        if all(own | dict(each.changes) != own | further for each in found):
            found.append(Reading(name, further))
    return found


def fresh_readings(study: Study) -> dict[str, Changes]:
    """Those that were chosen from the design, to be repeated on fresh folds."""
    return dict(study.settings.lazy.fresh_readings)


def parameters(study: Study, changes: Changes) -> dict[str, Any]:
    """All those of the study's lazy GP, after the changes."""
    return dict(study.gp(**{**changes, "evaluation": "lazy"}).build(0).get_params(deep=False))


def name_of(study: Study, changes: Changes) -> str:
    """The name of the reading that these changes make, or else the changes spelt out."""
    own = parameters(study, {})
    same = (each.name for each in design(study) if own | dict(each.changes) == own | dict(changes))
    return next(same, ", ".join(f"{key} = {value}" for key, value in changes.items()))


def contest(
    study: Study,
    changes: Changes,
    instances: list[int],
    repeats: int | None = None,
    timed_repeats: int = 0,
    **labels: Any,
) -> Iterator[Run]:
    """Standard GP, and lazy GP with each size of sample, all with the same changes."""
    methods: dict[str, dict[str, Any]] = {STANDARD: {"evaluation": "full"}}
    for count in instances:
        methods[lazy_name(count)] = {"evaluation": "lazy", "lazy_instances": count}
    for method, evaluation in methods.items():
        learner = study.gp(**{**changes, **evaluation})
        if _keeps_its_fittest(learner):  # the same tree either way, so two readings share a run
            learner = study.gp(**{**changes, **evaluation, "final_from": "last"})
        runs = study.cross_validation(
            learner, repeats or study.sweep_repeats, timed_repeats, method=method, **labels
        )
        effort = _effort(learner)
        yield from (replace(run, seconds=run.seconds * effort) for run in runs)


def readings(study: Study) -> Iterator[Run]:
    """A contest under each reading. Those that differ only for lazy GP share a standard run."""
    settings = study.settings
    repeats = min(settings.sensitivity.repeats, settings.repeats)
    for each in design(study):
        yield from contest(
            study, each.changes, [max(settings.lazy.instances)], repeats, reading=each.name
        )


def _keeps_its_fittest(learner: Learner) -> bool:
    """Whether it returns the fittest tree of the whole run, whatever `final_from` is."""
    model = learner.build(0)
    scored = model.evaluation != "lazy" or model.lazy_elite == model.lazy_final == "rescored"
    return bool(scored and model.elite_size and model.final_by == "fitness" and not model.fitness)


def _effort(learner: Learner) -> float:
    """Roughly its time over what a study assumes for any GP. Tournaments cost a lazy run most."""
    model = learner.build(0)
    if model.evaluation != "lazy":
        return 1.5
    return (0.8 + 0.2 * model.tournament_size) * (1.7 if model.lazy_sample == "contestant" else 1)
