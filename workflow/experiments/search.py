"""2013: how often and how fast the search succeeds. The paper's Table III and Figure 3.

The search is imported on use, since it loads Numba and a notebook needs only its rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from treevo.study.runs import Run, depends_on
from treevo.study.seeds import seed_of
from treevo.study.study import Analysis, Study
from workflow.published import search as published
from workflow.synthetic import instances_in, random_instances

if TYPE_CHECKING:
    from treevo.semantic.search import Outcome

RAISED_CAP = 10**9


def seeded_searches(
    instances: pd.DataFrame, mutation: str, study_seed: int, **options: Any
) -> Iterator[tuple[dict[str, int], "Outcome"]]:
    """The seed depends on the instance alone.

    So all mutations share the order of the variables, and a lower cap only cuts a run short.
    """
    from treevo.semantic.search import search

    for number, instance in instances_in(instances):
        seed = seed_of(study_seed, "search", *instance.rows.shape, number)
        outcome = search(instance, mutation, np.random.default_rng(seed), **options)
        yield {"instance": number, "seed": seed}, outcome


@depends_on("treevo.semantic", "workflow.synthetic")
def search_each(
    instances: pd.DataFrame, mutation: str, study_seed: int, **options: Any
) -> pd.DataFrame:
    return pd.DataFrame(
        names | {"solved": outcome.converged, "generations": outcome.generations} | _blocks(outcome)
        for names, outcome in seeded_searches(instances, mutation, study_seed, **options)
    )


def _blocks(outcome: "Outcome") -> dict[str, Any]:
    """What the smallest blocks that the mutation can force hold, before the search begins."""
    instance, classes_in = outcome.instance, defaultdict(set)
    for row, label in zip(instance.rows[:, outcome.order], instance.labels, strict=True):
        classes_in[row.tobytes()].add(label)
    return {
        "v": len(outcome.order),
        "reachable": all(len(classes) == 1 for classes in classes_in.values()),
        "wrong_blocks": sum(classes != {outcome.first_output} for classes in classes_in.values()),
    }


def instances(study: Study, variables: int, rows: int, count: int) -> Run:
    semantic = study.settings.semantic
    shape = {"variables": variables, "rows": rows, "count": count}
    symbols = {"alphabet": semantic.alphabet, "classes": semantic.classes}
    return Run(random_instances, shape | symbols | {"study_seed": study.settings.seed})


def searches(study: Study, data: Run, mutation: str, **changes: Any) -> Run:
    """A search on each instance, at the study's `semantic` settings but for the changes.

    `mutation` is spelt as in a study file, "ifbm". Its label is as in the paper, "IFBM".
    """
    from treevo.semantic.search import default_block_variables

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
        {"mutation": mutation.upper(), "n": n},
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
            yield searches(study, instances(study, n, n, count), mutation.lower())


def raised_cap(study: Study) -> Iterator[Run]:
    if not published.difference(study.settings.semantic):
        for n in published.SIZES:
            data = instances(study, n, n, published.INSTANCES)
            yield replace(searches(study, data, "msbm", max_generations=RAISED_CAP), seconds=2)


ANALYSIS = Analysis(
    notebook="03-semantic-search",
    runs={"experiment": experiment, "enlarged": enlarged, "raised cap": raised_cap},
    uses_datasets=False,
)
