"""The evolution loop, and a run that the estimator and the study step through."""

import copy
import os
import time
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from treevo.compiled import borrowing_kernel
from treevo.estimator import Training
from treevo.gp.evaluation import BitSets, Rows, bit_sets, evaluate, no_bit_sets, training_rows
from treevo.gp.genome import Population, as_node, empty_population
from treevo.gp.rules import Genes, candidate_genes
from treevo.gp.selection import Arena, empty_arena, rescore_elite, select, select_lazily
from treevo.gp.settings import FULL, LAZY, ROWWISE, KernelSettings
from treevo.gp.variation import breed, mutate, populate
from treevo.gp.weights import Urn, even_urn
from treevo.schema import Matrix
from treevo.structure import with_counts
from treevo.tree import Tree

OPERATORS = ("evaluation", "selection", "crossover", "mutation")
EVALUATION, SELECTION, CROSSOVER, MUTATION, TIMER = np.arange(5)  # ints would each compile `lap`
SECONDS_AT_ONCE = 0.1  # Ctrl-C is heard only between calls to a kernel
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
    genes, rows, bits, urn, arena, ticks = state
    evaluations = 0
    now = clock() if len(ticks) else 0
    for _ in range(generations):
        if settings.evaluation == LAZY:
            evaluations += select_lazily(trees, rows, urn, arena, settings, rng)
            if settings.rescore_elite:
                evaluations += rescore_elite(trees, rows, arena, settings)
        else:
            evaluate(trees, rows, bits, settings, arena.fitness)
            evaluations += len(trees.roots) * len(rows.leaf_genes)
        now = lap(ticks, EVALUATION, now)
        if settings.evaluation != LAZY:
            select(arena, settings, rng)
        now = lap(ticks, SELECTION, now)
        end = breed(trees, arena.chosen, spare, settings, rng)
        now = lap(ticks, CROSSOVER, now)
        mutate(spare, end, genes, settings, rng)
        now = lap(ticks, MUTATION, now)
        now = lap(ticks, TIMER, now)
        trees, spare = spare, trees
    return evaluations


class Evolution:
    """One evolution. Its course depends on the seed alone, not on how it is stepped or read."""

    def __init__(
        self,
        training: Training,
        settings: KernelSettings,
        rng: np.random.Generator,
        timed: bool = False,
    ) -> None:
        genes = candidate_genes(training.matrix, training.schema, len(training.classes))
        rows = training_rows(training.matrix, training.labels, genes)
        lazy, full = settings.evaluation == LAZY, settings.evaluation == FULL
        self._state = State(
            genes,
            rows,
            bit_sets(rows, genes, settings.max_depth) if full else no_bit_sets(),
            even_urn(len(training.labels) if lazy else 0, max(1, settings.misses_per_weight)),
            empty_arena(settings),
            np.zeros(TIMER + 1 if timed else 0, np.int64),
        )
        self._training, self._settings, self._rng = training, settings, rng
        self._trees = empty_population(settings.population_size, settings.max_depth)
        self._spare = empty_population(settings.population_size, settings.max_depth)
        populate(self._trees, genes, settings, rng)
        # Compile or load the kernel now, so that no generation's time includes that.
        self._spent = int(evolve(self._trees, self._spare, self._state, settings, 0, rng))
        self._stride = 1  # the generations in one call to the kernel
        self.generation = 0
        self.seconds = 0.0  # CPU time in generations: no set-up, and no reading of trees

    @property
    def n_evaluations(self) -> int:
        """The evaluations of a fit that stops here, with those that choose its tree."""
        return self._spent + self._scores_last_population * self._population_cost

    @property
    def weights(self) -> Matrix:
        """Each training row's weight in a lazy run."""
        return self._state.urn.accounts["mass"] / max(1, self._settings.misses_per_weight)

    @property
    def picks(self) -> NDArray[np.int64]:
        """How often each training row has been drawn in a lazy run, since its start."""
        return self._state.urn.accounts["picks"].copy()

    @property
    def operator_seconds(self) -> dict[str, float]:
        """Each operator's CPU time in a timed run, less the measured cost of timing it.

        A lazy tournament evaluates as it selects, and all of it counts as evaluation.
        """
        if not len(self._state.ticks):
            raise ValueError("Operators are timed only in a run started with timed=True.")
        ticks = np.maximum(self._state.ticks[:TIMER] - self._state.ticks[TIMER], 0)
        return dict(zip(OPERATORS, (ticks / TICKS_PER_SECOND).tolist(), strict=True))

    def advance(self, generations: int) -> None:
        last = self.generation + generations
        while self.generation < last:
            self._evolve(min(self._stride, last - self.generation))

    def advance_until(self, seconds: float) -> None:
        """Go on until `self.seconds` reaches this, which it passes by about one generation."""
        while self.seconds < seconds:
            pace = self.generation / self.seconds if self.seconds else 0
            self._evolve(max(1, min(self._stride, int((seconds - self.seconds) * pace / 2))))

    def advance_within(self, evaluations: int, generations: int) -> None:
        """Go on for `generations`, or until one more could take `n_evaluations` past the budget."""
        settings, cost = self._settings, self._population_cost
        closing = cost if settings.rescore_final else 0
        if settings.evaluation == LAZY:
            cost = settings.tournaments * settings.tournament_size * settings.largest_sample
            cost += settings.rescore_elite * 2 * settings.elite_size * len(self._training.labels)
        while (safe := min(generations, (evaluations - closing - self._spent) // cost)) > 0:
            self.advance(safe)
            generations -= safe

    def tree(self) -> Tree:
        """The tree of a fit that stops here. Reading it leaves the run as it was."""
        training, state, best = self._training, self._state, 0  # the elite lead the population
        if self._scores_last_population:
            fitness = np.empty(self._settings.population_size)
            evaluate(self._trees, state.rows, state.bits, self._settings, fitness)
            best = int(fitness.argmin())
        root = as_node(self._trees.nodes, self._trees.roots[best], state.genes, training.schema)
        return with_counts(training.tree(root), training.matrix, training.labels)

    def row_by_row(self) -> "Evolution":
        """A copy of a standard run that goes on row by row, with its clock at zero.

        It shares the training rows and scratch memory, and leaves this run's course as it was.
        """
        twin = copy.copy(self)
        twin._settings = self._settings._replace(evaluation=ROWWISE)
        twin._trees, twin._spare, twin._rng = copy.deepcopy((self._trees, self._spare, self._rng))
        twin.seconds = 0.0
        return twin

    @property
    def _scores_last_population(self) -> bool:
        return self._settings.rescore_final or self.generation == 0

    @property
    def _population_cost(self) -> int:
        return self._settings.population_size * len(self._training.labels)

    def _evolve(self, generations: int) -> None:
        start = time.process_time()
        self._spent += int(
            evolve(self._trees, self._spare, self._state, self._settings, generations, self._rng)
        )
        seconds = time.process_time() - start
        if generations % 2:
            self._trees, self._spare = self._spare, self._trees
        self.generation += generations
        self.seconds += seconds
        affordable = int(generations * SECONDS_AT_ONCE / max(seconds, 1e-6))
        self._stride = max(1, min(affordable, max(self._stride, 8 * generations)))


Run = Evolution  # the former name, until the analyses have moved
