"""The runs that test Theorems 2 to 5 of the 2013 paper, and tell its two caps apart."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

import pandas as pd

from treevo.semantic.operators import MUTATIONS
from treevo.study.runs import Run, depends_on
from treevo.study.study import Analysis, Study
from workflow.experiments.search import instances, searches, seeded_searches
from workflow.published.theory import theorem_4_variables

FIRST_STEPS = 40  # measuring a tree visits all its nodes, so later trees are only sampled
SPARE_VARIABLES = 10  # so that two rows in one block are almost never the same row
INSTANCES_FOR_EACH_TREE = 50
# With ties accepted nearly every generation adds up to 2n nodes, all of which are built.
TIED_GENERATIONS, TIED_TESTS = 1000, 50_000


@depends_on("treevo.semantic", "workflow.experiments.search", "workflow.synthetic")
def grow_trees(
    instances: pd.DataFrame, mutation: str, accept_ties: bool, max_generations: int, study_seed: int
) -> pd.DataFrame:
    """A row for each checkpoint of each run. A run that has ended keeps its last tree."""
    from treevo.semantic.replay import replay

    powers = range(math.ceil(3 * math.log10(max_generations)))
    checkpoints = sorted({round(10 ** (power / 3)) for power in powers} | {max_generations})
    options = {"accept_ties": accept_ties, "max_generations": max_generations}
    rows = []
    for names, outcome in seeded_searches(instances, mutation, study_seed, **options):
        born, trees = zip(*replay(outcome), strict=True)
        sizes = [tree.n_nodes for tree in trees[: FIRST_STEPS + 1]]
        halfway = trees[bisect_right(born, outcome.generations // 2) - 1]
        whole_run = {
            "v": len(outcome.order),
            "generations": outcome.generations,
            "largest_step": float(max((new - old for old, new in pairwise(sizes)), default=0)),
            "log_halfway": math.log10(halfway.n_nodes),
            "depth": trees[-1].depth,
        }
        for generation in checkpoints:
            tree = trees[bisect_right(born, generation) - 1]
            size = {"stored": tree.n_stored_nodes, "log_expanded": math.log10(tree.n_nodes)}
            rows.append(names | {"generation": generation} | size | whole_run)
    return pd.DataFrame(rows)


def point_searches(study: Study) -> Iterator[Run]:
    for n in sorted(study.settings.theory.sgmp_sizes):
        yield _to_the_end(study, "sgmp", n, n, n)


def block_searches(study: Study) -> Iterator[Run]:
    sizes = sorted(study.settings.theory.block_variables)
    for n, v in product(sorted(study.settings.semantic.sizes), sizes):
        yield _to_the_end(study, "fbm", sizes[-1] + SPARE_VARIABLES, n, v)


def block_rules(study: Study) -> Iterator[Run]:
    from treevo.semantic.search import default_block_variables

    semantic = study.settings.semantic
    rules = {"experiment": default_block_variables, "Theorem 4": theorem_4_variables}
    for n, (name, rule) in product(sorted(semantic.sizes), rules.items()):
        run = _to_the_end(study, "fbm", n, n, min(n, rule(n, semantic.alphabet)))
        yield replace(run, labels={**run.labels, "rule": name})


def growth(study: Study) -> Iterator[Run]:
    settings = study.settings
    trees = max(2, settings.theory.instances // INSTANCES_FOR_EACH_TREE)
    for n, mutation, ties in product(sorted(settings.semantic.sizes), MUTATIONS, (False, True)):
        cap = settings.semantic.max_generations
        arguments = {
            "instances": instances(study, n, n, trees),
            "mutation": mutation,
            "accept_ties": ties,
            "max_generations": min(cap, TIED_GENERATIONS, TIED_TESTS // n) if ties else cap,
            "study_seed": settings.seed,
        }
        labels = {"n": n, "mutation": mutation.upper(), "ties": "accepted" if ties else "kept"}
        yield Run(grow_trees, arguments, labels, trees * (n / 150 if ties else 2e-8 * cap))


def caps(study: Study) -> Iterator[Run]:
    """At the highest cap only: a run at a lower one is the same run, cut short."""
    semantic, theory = study.settings.semantic, study.settings.theory
    for n, mutation in product(sorted(semantic.sizes), semantic.mutations):
        data = instances(study, n, n, theory.cap_instances)
        yield searches(study, data, mutation, max_generations=max(theory.caps))


def _to_the_end(study: Study, mutation: str, variables: int, rows: int, v: int) -> Run:
    """The theorems know no cap, but an optimum out of reach needs one.

    A run that could succeed outlasts R·b·(ln τ + 20) generations with a chance below e^−20.
    """
    semantic, theory = study.settings.semantic, study.settings.theory
    enough = semantic.classes * semantic.alphabet**v * math.ceil(math.log(rows) + 20)
    data = instances(study, variables, rows, theory.instances)
    cap = min(enough, 10 * max(theory.caps))
    return searches(study, data, mutation, block_variables=v, max_generations=cap)


ANALYSIS = Analysis(
    notebook="06-semantic-theory",
    runs={
        "point": point_searches,
        "blocks": block_searches,
        "rules": block_rules,
        "growth": growth,
        "caps": caps,
    },
    uses_datasets=False,
)
