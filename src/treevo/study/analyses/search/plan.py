"""The paper's experiment and, where a study matches it, the further runs that judge its claims."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from treevo.semantic.search import default_block_variables
from treevo.study.analyses import Analysis
from treevo.study.analyses.search import published
from treevo.study.analyses.search.experiments import search_each
from treevo.study.runs import Run
from treevo.study.study import Study
from treevo.study.synthetic import random_instances

RAISED_CAP = 10**9


def instances(study: Study, variables: int, rows: int, count: int) -> Run:
    semantic = study.settings.semantic
    shape = {"variables": variables, "rows": rows, "count": count}
    symbols = {"alphabet": semantic.alphabet, "classes": semantic.classes}
    return Run(random_instances, shape | symbols | {"study_seed": study.settings.seed})


def searches(study: Study, data: Run, mutation: str, **changes: Any) -> Run:
    """A search on each instance, at the study's `semantic` settings but for the changes."""
    semantic = study.settings.semantic
    options = semantic.model_dump(include={"max_generations", "block_variables", "accept_ties"})
    options |= changes
    n, cap = data.arguments["rows"], options["max_generations"]
    v = options["block_variables"] or default_block_variables(n, semantic.alphabet)
    blocks = semantic.alphabet ** (n if mutation == "sgmp" else min(v, data.arguments["variables"]))
    generations = min(cap, 4 * semantic.classes * blocks + min(cap, published.CAP) // 20)
    return Run(
        search_each,
        {"instances": data, "mutation": mutation, "study_seed": study.settings.seed} | options,
        {"mutation": mutation, "n": n},
        seconds=data.arguments["count"] * (3e-4 + 1.5e-8 * generations),
    )


def experiment(study: Study) -> Iterator[Run]:
    semantic = study.settings.semantic
    for n, mutation in product(sorted(semantic.sizes), semantic.mutations):
        yield searches(study, instances(study, n, n, semantic.instances), mutation)


def enlarged(study: Study) -> Iterator[Run]:
    """MSBM's run times have so long a tail that 100 of them seldom settle an ordering."""
    semantic = study.settings.semantic
    count = max(semantic.instances, study.settings.theory.cap_instances)
    if not published.difference(semantic):
        for n, mutation in product(published.SIZES, published.MUTATIONS):
            yield searches(study, instances(study, n, n, count), mutation)


def raised_cap(study: Study) -> Iterator[Run]:
    if not published.difference(study.settings.semantic):
        for n in published.SIZES:
            data = instances(study, n, n, published.INSTANCES)
            yield replace(searches(study, data, "msbm", max_generations=RAISED_CAP), seconds=2)


ANALYSIS = Analysis(
    notebook="03-semantic-search",
    runs={"experiment": experiment, "enlarged": enlarged, "raised cap": raised_cap},
    tables=("mambrini-table-3", "search-generations"),
    figures=("mambrini-figure-3", "search-success"),
)
