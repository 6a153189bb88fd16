"""A run's settings in the form that kernels take. GPTreeClassifier documents their meaning."""

from typing import NamedTuple

FULL, ROWWISE, LAZY = range(3)
EVALUATIONS = {"full": FULL, "rowwise": ROWWISE, "lazy": LAZY}


class KernelSettings(NamedTuple):
    population_size: int
    tournament_size: int
    elite_size: int
    offspring: int
    crossover_probability: float
    mutation_probability: float
    initial_depth: int
    split_root: bool
    max_depth: int
    node_penalty: float
    count_leaves: bool
    evaluation: int
    lazy_instances: int
    tie_rounds: int
    misses_per_weight: int  # the misses that raise a weight by one; 0 keeps all weights at one
    share_sample: bool
    rescore_elite: bool
    rescore_final: bool

    @property
    def tournaments(self) -> int:
        """The tournaments of one generation: two for each crossover."""
        return 2 * -(-(self.population_size - self.elite_size) // self.offspring)

    @property
    def largest_sample(self) -> int:
        return self.lazy_instances * (1 + self.tie_rounds)
