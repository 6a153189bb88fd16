"""Settings that are each in range, but with which this study could not finish."""

from collections.abc import Iterator

from treevo.study.resolve import learner_problem
from treevo.study.study import Study

MOST_SGMP_INPUTS = 10**6


def problems(study: Study) -> list[str]:
    return [*_learner_problems(study), *_semantic_problems(study)]


def _learner_problems(study: Study) -> Iterator[str]:
    settings = study.settings
    readings = {name: each for name, each in settings.sensitivity.readings.items() if each}
    for key, parameters in [("gp", settings.gp), *readings.items()]:
        for name in sorted(parameters.keys() & {"evaluation", "lazy_instances", "random_state"}):
            yield f"`{key}` cannot set {name!r}: the analyses do, from `lazy` and `seed`."
    if problem := learner_problem("gp", study.gp(evaluation="lazy")):
        yield problem
        return
    learners = {
        f"sensitivity.readings.{name}": study.gp(**each | {"evaluation": "lazy"})
        for name, each in readings.items()
    }
    if {"comparison", "ablation"} & {*settings.analyses}:
        learners |= {f"learners.{name}": each for name, each in study.learners.items()}
        if "comparison" in settings.analyses and not study.learners:
            yield "`learners` is empty, so the comparison has nothing to compare."
    yield from filter(None, (learner_problem(key, each) for key, each in learners.items()))


def _semantic_problems(study: Study) -> Iterator[str]:
    settings, semantic = study.settings, study.settings.semantic
    size = max(semantic.sizes)
    if "sgmp" in semantic.mutations and (
        semantic.alphabet**size * semantic.classes > semantic.max_generations
    ):
        yield (
            f"`semantic.mutations`: sgmp cannot finish at n = {size}. It changes one of "
            f"{semantic.alphabet}^{size} inputs at a time, so mending even one row takes more than "
            f"`semantic.max_generations` = {semantic.max_generations:,}. Use smaller "
            "`semantic.sizes`, or a block mutation."
        )
    size = max(settings.theory.sgmp_sizes)
    if "theory" in settings.analyses and semantic.alphabet ** min(size, 64) > MOST_SGMP_INPUTS:
        yield (
            f"`theory.sgmp_sizes`: sgmp cannot finish at n = {size}. It changes one of "
            f"{semantic.alphabet}^{size} inputs at a time; the limit is {MOST_SGMP_INPUTS:,}."
        )
