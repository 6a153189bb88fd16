"""One search on each of some random instances."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from treevo.semantic.search import Run, search
from treevo.study.seeds import seed_of
from treevo.study.synthetic import instances_in


def seeded_searches(
    instances: pd.DataFrame, mutation: str, study_seed: int, **options: Any
) -> Iterator[tuple[dict[str, int], Run]]:
    """The seed depends on the instance alone.

    So all mutations share the order of the variables, and a lower cap only cuts a run short.
    """
    for number, instance in instances_in(instances):
        seed = seed_of(study_seed, "search", *instance.rows.shape, number)
        run = search(instance, mutation, np.random.default_rng(seed), **options)
        yield {"instance": number, "seed": seed}, run


def search_each(
    instances: pd.DataFrame, mutation: str, study_seed: int, **options: Any
) -> pd.DataFrame:
    return pd.DataFrame(
        names | {"solved": run.converged, "generations": run.generations} | _blocks(run)
        for names, run in seeded_searches(instances, mutation, study_seed, **options)
    )


def _blocks(run: Run) -> dict[str, Any]:
    """What the smallest blocks that the mutation can force hold, before the search begins."""
    classes_in = defaultdict(set)
    for row, label in zip(run.instance.rows[:, run.order], run.instance.labels, strict=True):
        classes_in[row.tobytes()].add(label)
    return {
        "v": len(run.order),
        "reachable": all(len(classes) == 1 for classes in classes_in.values()),
        "wrong_blocks": sum(classes != {run.first_output} for classes in classes_in.values()),
    }
