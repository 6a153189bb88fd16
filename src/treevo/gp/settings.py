"""A run's settings in the form that kernels take. GPTreeClassifier documents their meaning."""

from typing import NamedTuple

FULL, ROWWISE, LAZY = range(3)
SCORED, SELECTED = 3, 4  # the kernel is given the fitness, or the parents too
EVALUATIONS = {"full": FULL, "rowwise": ROWWISE, "lazy": LAZY}

# The parameters of GPTreeClassifier that change nothing unless evaluation="lazy".
LAZY_ONLY = (
    "lazy_instances",
    "weight_step",
    "weight_update",
    "tie_rounds",
    "lazy_sample",
    "lazy_elite",
    "lazy_final",
)


class KernelSettings(NamedTuple):
    population_size: int
    tournament_size: int
    elite_size: int
    offspring: int
    crossover_probability: float
    mutation_probability: float
    node_mutation_share: float
    initial_depth: int
    split_probability: float
    split_root: bool
    max_depth: int
    protect_root: bool
    retest_root: bool
    descend: bool
    even_thresholds: bool
    label_first: bool
    label_offspring: bool
    node_penalty: float
    count_leaves: bool
    evaluation: int
    lazy_instances: int
    tie_rounds: int
    misses_per_weight: int  # the misses that raise a weight by one; 0 keeps all weights at one
    defer_weights: bool
    share_sample: bool
    own_samples: bool
    rescore_elite: bool
    rescore_final: bool
    final_by_accuracy: bool
    keep_champion: bool

    @property
    def tournaments(self) -> int:
        """The tournaments of one generation: two for each crossover."""
        return 2 * -(-(self.population_size - self.elite_size) // self.offspring)

    @property
    def largest_sample(self) -> int:
        return self.lazy_instances * (1 + self.tie_rounds)

    def most_evaluations(self, n_rows: int) -> int:
        """The most that one generation can make."""
        labelled = self.label_offspring * (self.population_size - self.elite_size)
        if self.evaluation != LAZY:
            return (self.population_size + labelled) * n_rows
        rescored = 2 * self.elite_size if self.rescore_elite else int(self.keep_champion)
        sampled = self.tournaments * self.tournament_size * self.largest_sample
        return sampled + (rescored + labelled) * n_rows
