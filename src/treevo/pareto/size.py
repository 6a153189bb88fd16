"""Which size the training rows support: the one that describes their classes most briefly."""

from math import lgamma, log
from typing import NamedTuple

from treevo.pareto.front import Point
from treevo.schema import Matrix

TREE_WEIGHT = 0.8  # below 1, since many trees describe the same split of the rows


class Description(NamedTuple):
    """The length, in nats, of a tree together with a list of the rows that it gets wrong."""

    rows: float
    classes: int
    features: int

    @classmethod
    def of(cls, weights: Matrix, classes: int, features: int) -> "Description":
        """Uneven weights are worth fewer rows (Kish's effective sample size)."""
        return cls(float(weights.sum() ** 2 / (weights**2).sum()), classes, features)

    def length(self, leaves: int, price: float, error: float) -> float:
        """`price` is that of the tree's tests, once their features are named."""
        tree, wrong = price + leaves * log(2 * self.classes * self.features), error * self.rows
        which = lgamma(self.rows + 1) - lgamma(wrong + 1) - lgamma(self.rows - wrong + 1)
        return TREE_WEIGHT * tree + which + wrong * log(max(1, self.classes - 1))

    def choose(self, front: list[Point]) -> Point:
        """A flawless tree with one leaf for each class is taken however few the rows are."""
        if not front[-1].error and front[-1].tree.n_leaves <= self.classes:
            return front[-1]
        return min(front, key=lambda each: self.length(each.tree.n_leaves, each.price, each.error))
