"""Several searches on each random instance, for each size."""

from collections.abc import Iterator

from treevo.study.analyses import Analysis
from treevo.study.analyses.hardness.experiments import repeated_searches
from treevo.study.runs import Run
from treevo.study.study import Study
from treevo.study.synthetic import random_instances


def searches(study: Study) -> Iterator[Run]:
    semantic, hardness, seed = study.settings.semantic, study.settings.hardness, study.settings.seed
    for size in semantic.sizes:
        shape = {"variables": size, "rows": size, "count": hardness.instances}
        alphabets = {"alphabet": semantic.alphabet, "classes": semantic.classes}
        arguments = {
            "instances": Run(random_instances, shape | alphabets | {"study_seed": seed}),
            "repeats": hardness.repeats,
            "max_generations": semantic.max_generations,
            "block_variables": semantic.block_variables,
            "accept_ties": semantic.accept_ties,
            "study_seed": seed,
        }
        seconds = hardness.instances * hardness.repeats * size * 1e-4
        yield Run(repeated_searches, arguments, {"size": size}, seconds)


ANALYSIS = Analysis(
    notebook="09-hard-instances",
    runs={"searches": searches},
    tables=("hardness-solvable", "hardness-accuracy", "hardness-prefixes"),
    figures=("hardness-prediction", "hardness-prefix"),
)
