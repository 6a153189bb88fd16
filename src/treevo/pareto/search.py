"""The schedule of the search: islands that evolve apart, and then pool their best trees."""

import numpy as np

from treevo.pareto.ablation import Parts
from treevo.pareto.archive import Archive, breed
from treevo.pareto.genome import Bench, Rules
from treevo.pareto.size import Description
from treevo.pareto.table import Indices, Table
from treevo.pareto.workers import Workers

K = dict(
    islands=8,
    rounds=12,
    apart=4,
    offspring=40000,
    impurity=0.02,
    rpn=0.1,
    window=2048,
    regrow=4,
    up=0.5,
    bal=0.5,
    seeds=4,
    power=1.0,
    moves=(2, 1, 2, 2, 1, 1),
    start=32,
    pace=2,
)

MAX_LEAVES = 512
DEFAULT_LEAVES = 128


class Search:
    """Each island has its own archive and random stream, so threads cannot change the result."""

    def __init__(
        self,
        table: Table,
        parts: Parts,
        limits: tuple[int | None, int | None],
        description: Description,
        rng: np.random.Generator,
    ) -> None:
        max_leaves, max_depth = limits
        most = max_leaves or max(DEFAULT_LEAVES, 2 * description.classes)
        self._most = int(min(most, MAX_LEAVES, description.rows, 2 ** min(max_depth or 30, 30)))
        first = self._most if max_leaves else min(K["start"], self._most)
        self._rules = _rules(table, parts, first, min(max_depth or MAX_LEAVES, MAX_LEAVES))
        self._table, self._parts, self._description = table, parts, description
        self._archives = [Archive.of(table, self._most) for _ in range(K["islands"])]
        self._benches = [Bench.of(table, self._most) for _ in self._archives]
        self._streams = rng.spawn(K["islands"])
        self._rng = rng

    def run(self, workers: Workers) -> Archive:
        """The best trees found by the end of the schedule, or of the workers' time."""
        islands = K["islands"]
        with workers.clock_paused():
            self._breed(0, np.zeros(0, np.intp))  # compiles or loads the kernels
        self._seed(1, workers)
        brood = int(
            K["offspring"] / islands / K["rounds"] * min(1, 32 / len(self._table.rows)) ** 0.5
        )
        for round_ in workers.progress(range(K["rounds"])):
            if workers.stopped():
                break
            self._make_room(workers)
            stage = round_ - K["apart"] if self._parts.islands else islands
            if stage >= 0:
                self._pool(2 << stage // K["pace"])
            # Small trees are parents more often: they are cheap, and large ones grow from them.
            spread = self._rng.random((islands, brood * self._parts.evolution)) ** K["power"]
            self._evolve(((self._rules.max_leaves + 1) ** spread + 0.5).astype(np.intp), workers)
        self._pool(islands)
        return self._archives[0]

    def _seed(self, smallest: int, workers: Workers) -> None:
        growth = -np.repeat(np.arange(smallest, self._rules.max_leaves), K["seeds"])
        self._evolve(np.tile(growth, (K["islands"], 1)), workers)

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
    odds = np.array(K["moves"]) * [1, 1, parts.crossover, parts.regrowth, parts.lifting, 1]
    return Rules(
        impurity=float(K["impurity"] * parts.impurity),
        rows_per_nat=float(K["rpn"] * parts.prices),
        max_leaves=max_leaves,
        max_depth=int(max_depth),
        window=K["window"],
        subsets=parts.subsets,
        retesting=parts.retesting,
        moves=np.repeat(np.arange(6), odds),
        knobs=np.array([K["regrow"], K["up"], K["bal"]], float),
    )
