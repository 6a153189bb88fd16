"""The front: the trees that no smaller tree matches."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from treevo.schema import Matrix
from treevo.tree import Tree


class Point(NamedTuple):
    tree: Tree
    error: float  # the weighted share of training rows that it gets wrong
    price: float  # of its tests
    importances: Matrix  # each column's share of the Gini impurity that it removes


def undominated(points: Iterable[Point]) -> list[Point]:
    """Smallest first, each with fewer errors than the one before."""
    front, least = [], inf
    for point in sorted(points, key=lambda point: (point.tree.n_leaves, point.error)):
        if point.error < least * (1 - 1e-9):
            front.append(point)
            least = point.error
    return front
