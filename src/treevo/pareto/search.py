"""The schedule of the search: islands that evolve apart, and then pool their best trees."""

from math import ceil
from typing import NamedTuple

import numpy as np

from treevo.pareto.ablation import Parts
from treevo.pareto.archive import Archive, breed
from treevo.pareto.genome import Bench, Rules
from treevo.pareto.size import Description
from treevo.pareto.table import Indices, Table
from treevo.pareto.workers import Workers

ROUNDS, ROUNDS_APART = 12, 4  # after those, groups of islands double in size every other round
OFFSPRING = 150_000  # in one fit, on a small table
SEEDS = 4  # greedy attempts at each size
FIRST_LEAVES = 32
HEADROOM = 8  # leaves past the limit, since the best trees are often prunings of larger ones
MAX_LEAVES = 512
DEFAULT_LEAVES = 128
# Gini's share of the loss, by leaves. Small trees reach the optimum by drifting among ties, which
# impurity would break. Large ones cannot reach it, and are better guided by the smoother measure.
IMPURITY = np.interp(np.arange(21), [6, 20], [0, 0.8])


class Limits(NamedTuple):
    leaves: int | None
    depth: int | None
    effort: float


class Search:
    """Each island has its own archive and random stream, so threads cannot change the result."""

    def __init__(
        self,
        table: Table,
        parts: Parts,
        limits: Limits,
        description: Description,
        rng: np.random.Generator,
    ) -> None:
        max_leaves, max_depth = int(limits.leaves or 0), int(limits.depth or 0)
        # More effort makes more steps and not longer ones, which would take more memory.
        self._steps = ceil(limits.effort)
        self._effort = limits.effort / self._steps
        wanted = min(max_leaves or max(DEFAULT_LEAVES, 2 * description.classes), MAX_LEAVES)
        possible = min(int(np.bitwise_count(table.rows).sum()), 2 ** min(max_depth or 30, 30))
        self._wanted, self._most = int(wanted), int(min(wanted + HEADROOM, possible))
        first = self._most if max_leaves else min(FIRST_LEAVES, self._most)
        self._rules = _rules(table, parts, first, min(max_depth or MAX_LEAVES, MAX_LEAVES))
        self._table, self._parts, self._description = table, parts, description
        # Small trees converge early, so they gain more from many starts than from long ones.
        self._islands = 8 if first < 20 else 4
        self._archives = [Archive.of(table, self._most) for _ in range(self._islands)]
        self._benches = [Bench.of(table, self._most) for _ in self._archives]
        self._streams = rng.spawn(self._islands)
        self._rng = rng

    def load_kernels(self) -> None:
        self._breed(0, np.zeros(0, np.intp))

    def run(self, workers: Workers) -> Archive:
        """The best trees found by the end of the schedule, or of the workers' time."""
        self._seed(1, workers)
        for step in workers.progress(range(ROUNDS * self._steps)):
            round_ = step // self._steps
            if workers.stopped():
                break
            self._make_room(workers)
            if not self._parts.islands:
                self._pool(self._islands)
            elif round_ >= ROUNDS_APART:
                self._pool(2 << (round_ - ROUNDS_APART) // 2)
            # Small trees are parents more often: they are cheap, and large ones grow from them.
            spread = self._rng.random((self._islands, self._brood())) ** 0.7
            self._evolve(((self._rules.max_leaves + 1) ** spread + 0.5).astype(np.intp), workers)
        self._pool(self._islands)
        self._archives[0].loss[self._wanted + 1 :] = np.inf
        return self._archives[0]

    def _brood(self) -> int:
        """An island's offspring in one step: fewer where each costs more."""
        slots, words = self._table.by_slot.shape
        cost = words * (min(slots, self._rules.window) + 4 * FIRST_LEAVES)
        share = self._effort * min(1, 3000 / cost) ** (1 / 3)
        return ceil(OFFSPRING * share / self._islands / ROUNDS) * self._parts.evolution

    def _seed(self, smallest: int, workers: Workers) -> None:
        growth = -np.repeat(np.arange(smallest, self._rules.max_leaves), SEEDS)
        self._evolve(np.tile(growth, (self._islands, 1)), workers)

    def _make_room(self, workers: Workers) -> None:
        """Raise the limit on leaves while the size that would be chosen is near it."""
        while (limit := self._rules.max_leaves) < self._most:
            if 3 * self._archives[0].ranking(self._description)[0] <= 2 * limit:
                return
            self._rules = self._rules._replace(max_leaves=min(2 * limit, self._most))
            self._seed(limit, workers)

    def _evolve(self, parents: Indices, workers: Workers) -> None:
        """Breed each island's row of `parents`, in batches of a few hundredths of a second."""
        slots, words = self._table.by_slot.shape
        work = (words + 8) * (min(slots, self._rules.window) + 8 * self._rules.max_leaves)
        batch = max(1, 2**24 // work)

        def evolve_island(island: int) -> None:
            for start in range(0, parents.shape[1], batch):
                if (island or start) and workers.stopped():
                    return
                self._breed(island, parents[island, start : start + batch])

        workers.map(evolve_island, range(len(parents)))

    def _breed(self, island: int, parents: Indices) -> None:
        bench, archive, rng = self._benches[island], self._archives[island], self._streams[island]
        breed(self._table, self._rules, bench, archive, parents, rng)

    def _pool(self, group: int) -> None:
        """Give each run of `group` islands the best trees among them."""
        for start in range(0, len(self._archives), group):
            first, *others = self._archives[start : start + group]
            for other in others:
                first.adopt(other)
            for other in others:
                other.adopt(first)


def _rules(table: Table, parts: Parts, max_leaves: int, max_depth: int) -> Rules:
    # In the order of the moves in `variation`.
    odds = [2, 1, parts.regrowth]
    return Rules(
        impurity=IMPURITY * parts.impurity,
        rows_per_nat=0.2 * parts.prices,
        max_leaves=max_leaves,
        max_depth=int(max_depth),
        window=2048,
        subsets=parts.subsets,
        exact=parts.exactness,
        moves=np.repeat(np.arange(len(odds)), odds),
    )
