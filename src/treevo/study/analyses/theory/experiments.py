"""How a tree grows while the search runs."""

import math
from bisect import bisect_right
from itertools import pairwise

import pandas as pd

from treevo.semantic.replay import replay
from treevo.study.analyses.search.experiments import seeded_searches

FIRST_STEPS = 40  # measuring a tree visits all its nodes, so later trees are only sampled


def grow_trees(
    instances: pd.DataFrame, mutation: str, accept_ties: bool, max_generations: int, study_seed: int
) -> pd.DataFrame:
    """A row for each checkpoint of each run. A run that has ended keeps its last tree."""
    powers = range(math.ceil(3 * math.log10(max_generations)))
    checkpoints = sorted({round(10 ** (power / 3)) for power in powers} | {max_generations})
    options = {"accept_ties": accept_ties, "max_generations": max_generations}
    rows = []
    for names, run in seeded_searches(instances, mutation, study_seed, **options):
        born, trees = zip(*replay(run), strict=True)
        sizes = [tree.n_nodes for tree in trees[: FIRST_STEPS + 1]]
        halfway = trees[bisect_right(born, run.generations // 2) - 1]
        whole_run = {
            "v": len(run.order),
            "generations": run.generations,
            "largest_step": float(max((new - old for old, new in pairwise(sizes)), default=0)),
            "log_halfway": math.log10(halfway.n_nodes),
            "depth": trees[-1].depth,
        }
        for generation in checkpoints:
            tree = trees[bisect_right(born, generation) - 1]
            size = {"stored": tree.n_stored_nodes, "log_expanded": math.log10(tree.n_nodes)}
            rows.append(names | {"generation": generation} | size | whole_run)
    return pd.DataFrame(rows)
