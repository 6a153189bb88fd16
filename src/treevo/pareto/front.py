"""From the archive to the front: trees that know all the training rows, none of them dominated."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from treevo.estimator import Training
from treevo.schema import Matrix
from treevo.tree import Leaf, Node, Split, Tree


class Point(NamedTuple):
    """A tree, its weighted share of training errors, and the price of its tests."""

    tree: Tree
    error: float
    price: float


def measure(root: Node, price: float, training: Training, weights: Matrix) -> Point:
    """Label the leaves from all rows and exact weights, which the search only approximates."""
    tree = training.tree(root)
    masses = _masses(tree, training, weights)

    def counted(leaf: Leaf) -> Node:
        rows, mass = masses[id(leaf)]
        shares = mass / mass.sum()
        return Leaf(int(shares.argmax()), rows, tuple(shares.tolist()))

    errors = sum(mass.sum() - mass.max() for _, mass in masses.values())
    tree = training.tree(tree._fold(counted, Split.with_children))
    return Point(tree, float(errors / weights.sum()), price)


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
    masses = _masses(tree, training, weights)
    removed = np.zeros(len(tree.schema.columns))

    def at_split(split: Split, sides: list[Matrix]) -> Matrix:
        whole = np.sum(sides, axis=0)
        removed[split.column] += max(0.0, _gini(whole) - sum(map(_gini, sides)))
        return whole

    tree._fold(lambda leaf: masses[id(leaf)][1], at_split)
    return removed / (removed.sum() or 1)


def _gini(mass: Matrix) -> float:
    return float(mass @ (1 - mass / mass.sum()))


def _masses(tree: Tree, training: Training, weights: Matrix) -> dict[int, tuple[int, Matrix]]:
    """By a leaf's id, its number of rows and the weight of each class among them."""
    classes = len(training.classes)
    return {
        id(node): (len(rows), np.bincount(training.labels[rows], weights[rows], classes))
        for node, rows in tree._route(training.matrix)
        if isinstance(node, Leaf)
    }
