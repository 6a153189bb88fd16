"""The front: the trees that no smaller tree matches."""

from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from treevo.estimator import Training
from treevo.schema import Matrix
from treevo.tree import Leaf, Split, Tree


class Point(NamedTuple):
    """A tree, its weighted share of training errors, and the price of its tests."""

    tree: Tree
    error: float
    price: float


def undominated(points: Iterable[Point]) -> list[Point]:
    """Smallest first, each with fewer errors than the one before."""
    front, least = [], inf
    for point in sorted(points, key=lambda point: (point.tree.n_leaves, point.error)):
        if point.error < least * (1 - 1e-9):
            front.append(point)
            least = point.error
    return front


def importances(tree: Tree, training: Training, weights: Matrix) -> Matrix:
    """Each column's share of the Gini impurity that the tree removes, as in scikit-learn."""
    masses: dict[int, Any] = {
        id(node): np.bincount(training.labels[rows], weights[rows], len(training.classes))
        for node, rows in tree._route(training.matrix)
        if isinstance(node, Leaf)
    }
    removed = np.zeros(len(tree.schema.columns))

    def at_split(split: Split, sides: list[Matrix]) -> Matrix:
        whole = np.sum(sides, axis=0)
        removed[split.column] += max(0.0, _gini(whole) - sum(map(_gini, sides)))
        return whole

    def at_leaf(leaf: Leaf) -> Matrix:
        return masses[id(leaf)]

    tree._fold(at_leaf, at_split)
    return removed / (removed.sum() or 1)


def _gini(mass: Matrix) -> float:
    return float(mass @ (1 - mass / mass.sum()))
