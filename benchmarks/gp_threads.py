"""What a second thread gains, for standard and for lazy GP. Run it on a quiet machine.

    python benchmarks/gp_threads.py

Each generation's evaluation, or its lazy tournaments, is cut into two fixed blocks, so the tree is
the same on one thread as on two. Lazy blocks have a generator each, and weights are updated once a
generation. Each gain is over the library's own whole fit, set-up included:

    ceiling   if evaluation took half its time, and handing it over cost nothing
    by CPU    from the serial CPU time, plus that of each generation's slower block
    by wall   from the wall time, which means nothing unless two cores are free
"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from treevo import GPTreeClassifier
from treevo.gp.estimator import start_evolution
from treevo.gp.evaluation import Scores, empty_scores, evaluate
from treevo.gp.generation import evolve
from treevo.gp.lazy import empty_arena, raise_weights, select_lazily
from treevo.gp.selection import empty_choice
from treevo.gp.settings import FULL, SCORED, SELECTED

COLUMNS, BLOCKS = 16, 2
LAZY = {"evaluation": "lazy", "weight_update": "generation", "tie_rounds": 0, "tournament_size": 5}
LARGE_TREES = {"node_penalty": 0.0005, "tournament_size": 5}
CASES = [
    *(("bit sets", rows, {}) for rows in (1_000, 20_000, 200_000)),
    *(("bit sets, large trees", rows, LARGE_TREES) for rows in (20_000, 200_000)),
    ("row by row", 1_000, {"evaluation": "rowwise"}),
    ("row by row", 20_000, {"evaluation": "rowwise", "generations": 50}),
    *(("lazy", rows, LAZY) for rows in (1_000, 20_000, 200_000)),
]


def table(rows):
    """A slanting boundary, which a tree can follow ever more closely."""
    X = np.random.default_rng(0).random((rows, COLUMNS)).round(2)
    return X, (X[:, :3].sum(axis=1) > 1.5) + 2 * (X[:, 3] > 0.5)


class Standard:
    def __init__(self, run):
        self.run, bits = run, run._state.bits
        self.bits = [bits, bits._replace(words=bits.words.copy(), stack=bits.stack.copy())]

    def block(self, index):
        run, size = self.run, self.run._settings.population_size
        part = slice(index * size // BLOCKS, (index + 1) * size // BLOCKS)
        trees = run._trees._replace(roots=run._trees.roots[part])
        scores = Scores(*(each[part] for each in run._state.scores))
        by_bits = run._settings.evaluation == FULL
        evaluate(trees, run._state.rows, self.bits[index], by_bits, run._settings, scores)

    def join(self):
        """The blocks have written the scores in place."""


class Lazy:
    def __init__(self, run):
        self.run, settings = run, run._settings
        self.settings = settings._replace(misses_per_weight=0, elite_size=0)
        half = self.settings._replace(population_size=settings.tournaments // BLOCKS)
        self.arenas = [empty_arena(half, run._state.genes.n_classes) for _ in range(BLOCKS)]
        self.scores = [empty_scores(settings.population_size) for _ in range(BLOCKS)]
        winners = np.array_split(run._state.choice.trees[settings.elite_size :], BLOCKS)
        self.choices = [empty_choice(half)._replace(trees=part) for part in winners]
        self.rngs = run._rng.spawn(BLOCKS)

    def block(self, index):
        """Both blocks count picks in one urn, but nothing here reads those."""
        run, own = self.run, (self.arenas[index], self.scores[index], self.choices[index])
        select_lazily(
            run._trees, run._state.rows, run._state.urn, *own, self.settings, self.rngs[index]
        )

    def join(self):
        for arena in self.arenas:
            raise_weights(self.run._state.urn, arena, 0, len(arena.sample))
        np.minimum(*(each.fitness for each in self.scores), out=self.run._state.scores.fitness)


def thread_seconds(action):
    start = time.thread_time()
    action()
    return time.thread_time() - start


def blocked_fit(model, X, y, pool):
    """The tree, the CPU time on the critical path, and the wall time."""
    wall, cpu = time.perf_counter(), time.thread_time()
    run = start_evolution(model, X, y)
    work, done = (Lazy(run), SELECTED) if model.evaluation == "lazy" else (Standard(run), SCORED)
    breeding, waited = run._settings._replace(evaluation=done), 0.0
    first, second = (partial(work.block, index) for index in range(BLOCKS))
    for _ in range(model.generations):
        if pool:
            other = pool.submit(thread_seconds, second)
            own = thread_seconds(first)
            waited += max(0.0, other.result() - own)
        else:
            first()
            second()
        work.join()
        evolve(run._trees, run._spare, run._state, breeding, 1, run._rng)
        run._trees, run._spare = run._spare, run._trees
    return run.tree(), time.thread_time() - cpu + waited, time.perf_counter() - wall


def measure(rows, options, pool):
    X, y = table(rows)
    model = GPTreeClassifier(random_state=0, **options)
    wall, cpu = time.perf_counter(), time.thread_time()
    run = start_evolution(model, X, y, timed=True)
    run.advance(model.generations)
    run.tree()
    wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
    divisible = run.operator_seconds["evaluation"]
    tree, path, two_wall = blocked_fit(model, X, y, pool)
    assert tree == (blocked_fit(model, X, y, None)[0] if options is LAZY else run.tree())
    return {
        "CPU s": cpu,
        "nodes": tree.n_nodes,
        "serial share": 1 - divisible / cpu,
        "ceiling": cpu / (cpu - divisible / BLOCKS),
        "by CPU": cpu / path,
        "by wall": wall / two_wall,
    }


def main():
    with ThreadPoolExecutor(1) as pool:
        for options in ({}, LAZY):  # compile before timing
            blocked_fit(GPTreeClassifier(generations=1, **options), *table(100), pool)
        results = {(name, rows): measure(rows, options, pool) for name, rows, options in CASES}
    print(pd.DataFrame(results).T.round(2).to_string())


if __name__ == "__main__":
    main()
