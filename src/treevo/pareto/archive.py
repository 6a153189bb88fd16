"""The population: the best tree found for each number of leaves."""

from typing import NamedTuple

import numpy as np

from treevo.compiled import below, borrowing_kernel
from treevo.pareto.genome import (
    LEAF,
    NODE,
    Bench,
    Genome,
    Rules,
    copy_subtree,
    index,
    make_leaf,
    resize,
    right_child,
)
from treevo.pareto.size import Description
from treevo.pareto.table import Indices, Table
from treevo.pareto.variation import grow, vary
from treevo.schema import Matrix


class Archive(NamedTuple):
    trees: Genome  # [leaves, node]
    loss: Matrix  # [leaves], infinite where there is no tree yet
    weight: float  # of all rows

    @classmethod
    def of(cls, table: Table, max_leaves: int) -> "Archive":
        """An archive that holds the tree of one leaf."""
        trees = np.zeros((max_leaves + 1, 2 * max_leaves - 1), NODE)
        loss = np.full(max_leaves + 1, np.inf)
        mass = np.bincount(table.label, table.weight * np.bitwise_count(table.rows))
        leaf = trees[1, 0]
        leaf.feature, leaf.length, leaf.label = LEAF, 1, mass.argmax()
        leaf.errors = mass.sum() - mass.max()
        loss[1] = mass.sum()
        return cls(trees, loss, float(mass.sum()))

    def error(self, size: int) -> float:
        tree = self.trees[size, : 2 * size - 1]
        return float(tree["errors"][tree["feature"] == LEAF].sum() / self.weight)

    def price(self, size: int) -> float:
        tree = self.trees[size, : 2 * size - 1]
        return float(tree["price"][tree["feature"] != LEAF].sum())

    def ranking(self, description: Description) -> list[int]:
        """The sizes that have a tree, that with the shortest description first."""
        return sorted(
            np.flatnonzero(np.isfinite(self.loss)).tolist(),
            key=lambda size: description.length(size, self.price(size), self.error(size)),
        )

    def adopt(self, other: "Archive") -> None:
        """Take those of another archive's trees that are better."""
        better = np.flatnonzero(other.loss < self.loss)
        nodes = 2 * better.max(initial=0)
        self.trees[better, :nodes] = other.trees[better, :nodes]
        self.loss[better] = other.loss[better]


@borrowing_kernel
def breed(
    table: Table,
    rules: Rules,
    bench: Bench,
    archive: Archive,
    parents: Indices,
    rng: np.random.Generator,
) -> None:
    """Make one offspring for each size in `parents`. A negative size asks for greedy growth."""
    for wanted in parents:
        size = _nearest(archive.loss, abs(wanted))
        copy_subtree(archive.trees[size], index(0), bench.tree, index(0))
        if wanted < 0:
            grow(table, rules, bench, rng)
        else:
            vary(table, rules, bench, rules.moves[below(rng, len(rules.moves))], rng)
        _offer(rules, archive, bench.tree, size - 1)


@borrowing_kernel
def _nearest(loss: Matrix, size: int) -> int:
    size = min(size, len(loss) - 1)
    while loss[size] == np.inf:
        size -= 1
    return size


@borrowing_kernel
def _loss(tree: Genome, node: int, impurity: float) -> float:
    """A node's loss, were it a leaf."""
    return float((1 - impurity) * tree[node].errors + impurity * tree[node].gini)


@borrowing_kernel
def _offer(rules: Rules, archive: Archive, tree: Genome, smallest: int) -> None:
    """Keep a tree if none of its size is better. Likewise its prunings, down to `smallest`."""
    while True:
        size = (tree[0].length + 1) // 2
        share = rules.impurity[min(size, len(rules.impurity) - 1)]
        loss, weakest, least = 0.0, -1, np.inf
        for node in range(tree[0].length - 1, -1, -1):
            if tree[node].feature == LEAF:
                loss += _loss(tree, node, share)
                tree[node].height = 0
                continue
            left, right = node + 1, right_child(tree, node)
            tree[node].height = 1 + max(tree[left].height, tree[right].height)
            charge = rules.rows_per_nat * tree[node].price
            loss += charge
            worth = _loss(tree, node, share) - charge
            worth -= _loss(tree, left, share) + _loss(tree, right, share)
            if tree[node].length == 3 and worth < least:
                weakest, least = node, worth
        fits = size <= rules.max_leaves and tree[0].height <= rules.max_depth
        if fits and loss <= archive.loss[size]:
            archive.loss[size] = loss
            copy_subtree(tree, index(0), archive.trees[size], index(0))
        if size <= max(smallest, 1):
            return
        resize(tree, weakest, index(1))
        make_leaf(tree, weakest)
