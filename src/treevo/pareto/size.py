"""Which size the training rows support: the one that describes their classes most briefly."""

from math import lgamma, log
from typing import NamedTuple

from treevo.pareto.front import Point

TREE_WEIGHT = 0.8  # below 1, since many trees describe the same split of the rows


class Description(NamedTuple):
    """The length, in nats, of a tree together with a list of the rows that it gets wrong."""

    rows: int
    classes: int
    features: int

    def length(self, leaves: int, price: float, errors: float) -> float:
        """`price` is that of the tree's tests, once their features are named."""
        tree = price + leaves * log(2 * self.classes * self.features)
        which = lgamma(self.rows + 1) - lgamma(errors + 1) - lgamma(self.rows - errors + 1)
        return TREE_WEIGHT * tree + which + errors * log(max(1, self.classes - 1))

    def choose(self, front: list[Point]) -> Point:
        """A flawless tree with one leaf for each class is taken however few the rows are."""
        if not front[-1].error and front[-1].tree.n_leaves <= self.classes:
            return front[-1]
        lengths = [
            self.length(tree.n_leaves, price, error * self.rows) for tree, error, price, _ in front
        ]
        return front[lengths.index(min(lengths))]
