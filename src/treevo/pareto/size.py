"""Which size the training rows support: the one that describes their classes most briefly."""

from math import lgamma, log
from typing import NamedTuple

TREE_WEIGHT = 0.8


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
