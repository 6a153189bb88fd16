"""Tournaments and the elite: on known fitness, or lazily, on a few instances drawn by weight.

Both ways fill `chosen` with the elite, followed by the winner of each tournament.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import below, borrowing_kernel
from treevo.gp.evaluation import Rows, fitness_of, misclassifies, misses_by_row
from treevo.gp.genome import Nodes, Population, identical
from treevo.gp.settings import KernelSettings
from treevo.gp.weights import Urn, cover, draw
from treevo.schema import Matrix

TIE = 1e-12  # fitness values this close differ only by rounding

CONTESTANT = np.dtype(
    [("tree", "i8"), ("root", "i8"), ("misses", "i8"), ("fitness", "f8")], align=True
)


class Arena(NamedTuple):
    """The working memory of selection."""

    chosen: NDArray[np.intp]
    fitness: Matrix  # of each tree; under lazy evaluation, its best in a tournament that it won
    sample: NDArray[np.intp]
    contestants: NDArray[np.void]


def empty_arena(settings: KernelSettings) -> Arena:
    return Arena(
        np.zeros(settings.elite_size + settings.tournaments, np.intp),
        np.zeros(settings.population_size),
        np.zeros(settings.largest_sample, np.intp),
        np.zeros(settings.tournament_size, CONTESTANT),
    )


@borrowing_kernel
def take_elite(fitness: Matrix, chosen: NDArray[np.intp], elite_size: int) -> None:
    """Put the fittest trees first in `chosen`, the earlier on a tie. This spoils `fitness`."""
    for rank in range(elite_size):
        best, lowest = chosen[0], np.inf  # with too few lazy winners, the best fills in
        for tree in range(len(fitness)):
            if fitness[tree] < lowest:
                best, lowest = tree, fitness[tree]
        chosen[rank], fitness[best] = best, np.inf


@borrowing_kernel
def select(arena: Arena, settings: KernelSettings, rng: np.random.Generator) -> None:
    """Hold tournaments on `arena.fitness`. Contestants are drawn with replacement."""
    fitness = arena.fitness
    for place in range(settings.elite_size, len(arena.chosen)):
        winner = below(rng, len(fitness))
        for _ in range(settings.tournament_size - 1):
            rival = below(rng, len(fitness))
            winner += (rival - winner) * int(fitness[np.uintp(rival)] < fitness[np.uintp(winner)])
        arena.chosen[place] = winner
    take_elite(fitness, arena.chosen, settings.elite_size)


@borrowing_kernel
def keep_tied(nodes: Nodes, contestants: NDArray[np.void], count: int, best: float) -> int:
    """Move the distinct trees of the best fitness to the front, in order. Return their number."""
    kept = 0
    for place in range(count):
        entry = contestants[place]
        if entry["fitness"] > best + TIE:
            continue
        twin = 0
        while twin < kept and not identical(nodes, contestants[twin]["root"], entry["root"]):
            twin += 1
        if twin == kept:
            contestants[kept] = entry
            kept += 1
    return kept


@borrowing_kernel
def select_lazily(
    trees: Population,
    rows: Rows,
    urn: Urn,
    arena: Arena,
    settings: KernelSettings,
    rng: np.random.Generator,
) -> int:
    """Hold tournaments that evaluate only their contestants. Return the evaluations made."""
    nodes, sample, contestants = trees.nodes, arena.sample, arena.contestants
    gain = int(settings.misses_per_weight > 0)
    evaluations = drawn = 0
    for tree in range(len(arena.fitness)):
        arena.fitness[tree] = np.inf
    for place in range(settings.elite_size, len(arena.chosen)):
        for entry in contestants:
            entry["tree"] = below(rng, len(trees.roots))
            entry["root"], entry["misses"] = trees.roots[entry["tree"]], 0
        if not settings.share_sample:
            drawn = 0
        count, end = len(contestants), 0
        while end == 0 or (count > 1 and end < len(sample)):
            start, end = end, end + settings.lazy_instances
            if drawn < end:
                draw(urn, sample, start, end, rng)
                drawn = end
            best = np.inf
            for index in range(count):
                entry = contestants[index]
                root, misses = entry["root"], entry["misses"]
                for position in range(start, end):
                    row = sample[np.uintp(position)]
                    miss = 1 if misclassifies(nodes, root, rows, row) else 0
                    urn.accounts[np.uintp(row)]["mass"] += gain * miss
                    misses += miss
                entry["misses"] = misses
                entry["fitness"] = fitness_of(misses, end, nodes[root]["length"], settings)
                best = min(best, entry["fitness"])
            for position in range(start, end):
                account = urn.accounts[np.uintp(sample[np.uintp(position)])]
                if account["covered"] < account["mass"]:
                    cover(urn, sample[position])
            evaluations += count * settings.lazy_instances
            count = keep_tied(nodes, contestants, count, best)
        winner = arena.chosen[place] = contestants[0]["tree"]
        arena.fitness[winner] = min(arena.fitness[winner], contestants[0]["fitness"])
    take_elite(arena.fitness, arena.chosen, settings.elite_size)
    return evaluations


@borrowing_kernel
def rescore_elite(trees: Population, rows: Rows, arena: Arena, settings: KernelSettings) -> int:
    """Choose between the old elite and the new on all rows. Return the evaluations made."""
    n_rows, size, evaluations = len(rows.leaf_genes), settings.elite_size, 0
    for tree in range(len(arena.fitness)):
        arena.fitness[tree] = np.inf
    for rank in range(2 * size):
        tree = rank if rank < size else arena.chosen[rank - size]
        if arena.fitness[tree] == np.inf:
            root = trees.roots[tree]
            misses = misses_by_row(trees.nodes, root, rows)
            arena.fitness[tree] = fitness_of(misses, n_rows, trees.nodes[root]["length"], settings)
            evaluations += n_rows
    take_elite(arena.fitness, arena.chosen, size)
    return evaluations
