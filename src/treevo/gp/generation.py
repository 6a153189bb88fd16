"""The compiled loop over generations."""

import os
import time
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from treevo.compiled import borrowing_kernel
from treevo.gp.champion import Champion, challenge
from treevo.gp.evaluation import BitSets, Rows, Scores, evaluate
from treevo.gp.genome import Population
from treevo.gp.lazy import Arena, rescore, rescore_elite, select_lazily
from treevo.gp.leaves import label_by_majority
from treevo.gp.rules import Genes
from treevo.gp.selection import Choice, select, take_elite
from treevo.gp.settings import FULL, LAZY, ROWWISE, SELECTED, KernelSettings
from treevo.gp.variation import breed, mutate
from treevo.gp.weights import Urn

OPERATORS = ("evaluation", "selection", "crossover", "mutation")
EVALUATION, SELECTION, CROSSOVER, MUTATION, TIMER = np.arange(5)  # ints would each compile `lap`
TICKS_PER_SECOND = 1000 if os.name == "nt" else 1_000_000

# C's clock() reads CPU time inside the loop. A return to Python would outlast most operators.
clock: Any = (
    (lambda: int(time.process_time() * TICKS_PER_SECOND))
    if numba.config.DISABLE_JIT  # type: ignore[attr-defined]
    else numba.types.ExternalFunction("clock", numba.types.long_())
)


class State(NamedTuple):
    genes: Genes
    rows: Rows
    bits: BitSets
    urn: Urn
    arena: Arena
    scores: Scores  # under lazy evaluation, a tree's fitness is its best in a tournament it won
    choice: Choice
    champion: Champion
    ticks: NDArray[np.int64]  # for each operator, then for the timer itself; empty if untimed


@borrowing_kernel
def lap(ticks: NDArray[np.int64], operator: np.integer, since: int) -> int:
    if not len(ticks):
        return 0
    now = clock()
    ticks[operator] += now - since
    return now


@borrowing_kernel
def evolve(
    trees: Population,
    spare: Population,
    state: State,
    settings: KernelSettings,
    generations: int,
    rng: np.random.Generator,
) -> int:
    """Return the evaluations made. The two populations swap roles in each generation."""
    genes, rows, bits, urn, arena, scores, choice, champion, ticks = state
    lazy, size, n_rows = settings.evaluation == LAZY, len(trees.roots), len(rows.leaf_genes)
    evaluations = 0
    now = clock() if len(ticks) else 0
    for _ in range(generations):
        if lazy:
            evaluations += select_lazily(trees, rows, urn, arena, scores, choice, settings, rng)
            if settings.rescore_elite:
                evaluations += rescore_elite(trees, rows, scores, choice, settings)
            elif settings.keep_champion:
                evaluations += rescore(trees, choice.trees[0], rows, scores, settings)
        else:
            evaluations += size * n_rows
        if settings.evaluation in (FULL, ROWWISE):
            evaluate(trees, rows, bits, settings.evaluation == FULL, settings, scores)
        if settings.keep_champion:
            first, last = (choice.trees[0], choice.trees[0] + 1) if lazy else (0, size)
            challenge(champion, trees, first, last, scores, settings.final_by_accuracy)
        now = lap(ticks, EVALUATION, now)
        if settings.evaluation == SELECTED:
            take_elite(scores.fitness, choice)
        elif not lazy:
            select(scores.fitness, choice, settings, rng)
        now = lap(ticks, SELECTION, now)
        end = breed(trees, choice.trees, spare, settings, rng)
        now = lap(ticks, CROSSOVER, now)
        mutate(spare, end, genes, settings, rng)
        now = lap(ticks, MUTATION, now)
        if settings.label_offspring:
            evaluations += n_rows * label_by_majority(spare, settings.elite_size, genes, bits)
            now = lap(ticks, EVALUATION, now)
        now = lap(ticks, TIMER, now)
        trees, spare = spare, trees
    return evaluations
