"""The one public, frozen Tree. Every walk is a loop, since the 2013 paper's trees get very deep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from treevo.schema import Label, Matrix, Schema

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Interval:
    """The test `above < x <= at_most`, open on a side that is None. `empty` admits empty cells."""

    above: float | None = None
    at_most: float | None = None
    empty: bool = False

    def passes(self, values: Matrix) -> NDArray[np.bool_]:
        inside = np.ones(len(values), bool)
        if self.above is not None:
            inside &= values > self.above
        if self.at_most is not None:
            inside &= values <= self.at_most
        return np.where(np.isnan(values), self.empty, inside)


@dataclass(frozen=True, slots=True)
class OneOf:
    """The test that a category's position is among `codes`. `empty` admits empty cells."""

    codes: tuple[int, ...]
    empty: bool = False

    def passes(self, values: Matrix) -> NDArray[np.bool_]:
        return np.where(np.isnan(values), self.empty, np.isin(values, self.codes))


Test = Interval | OneOf


@dataclass(frozen=True, slots=True)
class Leaf:
    """Predicts `classes[label]`. It may know its training rows, and each class's share of them."""

    label: int
    rows: int | None = None
    shares: tuple[float, ...] | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Split:
    """A row takes the first branch whose test its cell passes, and `otherwise` if there is none."""

    column: int
    branches: tuple[tuple[Test, "Node"], ...]
    otherwise: "Node"

    @property
    def children(self) -> tuple["Node", ...]:
        return (*(child for _, child in self.branches), self.otherwise)

    def with_children(self, children: Sequence["Node"]) -> "Split":
        tests = (test for test, _ in self.branches)
        return Split(self.column, tuple(zip(tests, children[:-1], strict=True)), children[-1])


Node = Leaf | Split


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A classification tree. Subtrees may be shared; sizes count the tree as if they were not."""

    root: Node
    schema: Schema
    classes: tuple[Label, ...]

    @cached_property
    def n_nodes(self) -> int:
        return self._fold(lambda _: 1, lambda _, sizes: 1 + sum(sizes))

    @cached_property
    def n_leaves(self) -> int:
        return self._fold(lambda _: 1, lambda _, sizes: sum(sizes))

    @cached_property
    def depth(self) -> int:
        """The most splits on a path from the root to a leaf."""
        return self._fold(lambda _: 0, lambda _, depths: 1 + max(depths))

    @property
    def n_stored_nodes(self) -> int:
        """The nodes held in memory, where a shared subtree counts once."""
        return len(self._nodes)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A DataFrame's columns are matched by name."""
        mixed = len({type(label) for label in self.classes}) > 1
        classes = np.array(self.classes, dtype=object if mixed else None)
        return classes[self._labels(self.schema.encode(X))]

    def __repr__(self) -> str:
        return f"<Tree of depth {self.depth} with {self.n_stored_nodes} stored nodes>"

    @cached_property
    def _nodes(self) -> tuple[Node, ...]:
        """Each stored node once, children before parents, so the root is last."""
        ordered: dict[int, Node] = {}
        pending = [(self.root, False)]
        while pending:
            node, opened = pending.pop()
            if id(node) in ordered:
                continue
            if opened or isinstance(node, Leaf):
                ordered[id(node)] = node
            else:
                pending.append((node, True))
                pending.extend((child, False) for child in reversed(node.children))
        return tuple(ordered.values())

    def _fold(
        self, at_leaf: Callable[[Leaf], Result], at_split: Callable[[Split, list[Result]], Result]
    ) -> Result:
        results: dict[int, Result] = {}
        for node in self._nodes:
            results[id(node)] = (
                at_leaf(node)
                if isinstance(node, Leaf)
                else at_split(node, [results[id(child)] for child in node.children])
            )
        return results[id(self.root)]

    def _route(self, matrix: Matrix) -> Iterator[tuple[Node, NDArray[np.intp]]]:
        """Each node that some encoded row reaches, parents first, with those rows."""
        arriving = {id(self.root): [np.arange(len(matrix))]}
        for node in reversed(self._nodes):
            if id(node) not in arriving:
                continue
            rows = np.concatenate(arriving.pop(id(node)))
            yield node, rows
            if isinstance(node, Leaf):
                continue
            for test, child in node.branches:
                passes = test.passes(matrix[rows, node.column])
                if passes.any():
                    arriving.setdefault(id(child), []).append(rows[passes])
                    rows = rows[~passes]
            if len(rows):
                arriving.setdefault(id(node.otherwise), []).append(rows)

    def _labels(self, matrix: Matrix) -> NDArray[np.intp]:
        """The position in `classes` of each encoded row's prediction."""
        labels = np.empty(len(matrix), np.intp)
        for node, rows in self._route(matrix):
            if isinstance(node, Leaf):
                labels[rows] = node.label
        return labels

    def _with_counts(
        self, matrix: Matrix, labels: NDArray[np.intp], weights: Matrix | None = None
    ) -> "Tree":
        """The same tree, whose leaves know their training rows and weighted class shares."""
        counted: dict[int, Leaf] = {}
        for node, rows in self._route(matrix):
            if isinstance(node, Leaf):
                mass = np.bincount(
                    labels[rows], None if weights is None else weights[rows], len(self.classes)
                )
                shares = tuple((mass / mass.sum()).tolist()) if mass.any() else None
                counted[id(node)] = Leaf(node.label, len(rows), shares)

        def at_leaf(leaf: Leaf) -> Node:
            return counted.get(id(leaf)) or Leaf(leaf.label, 0)

        return replace(self, root=self._fold(at_leaf, Split.with_children))
