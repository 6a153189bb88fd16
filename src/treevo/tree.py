"""The one public, frozen Tree. Every walk is a loop, since the 2013 paper's trees get very deep."""

from collections.abc import Callable, Hashable, Iterator, Sequence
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

    # The exporters import this module, and drawing loads matplotlib, so they are imported on use.

    def to_text(self, max_nodes: int = 1000) -> str:
        """The tree as exact rules. A tree of more than `max_nodes` is cut off, and says so."""
        from treevo.export.text import to_text

        return to_text(self, max_nodes)

    def to_dot(self, max_nodes: int = 1000) -> str:
        """The tree in Graphviz's DOT language, cut off like the text."""
        from treevo.export.dot import to_dot

        return to_dot(self, max_nodes)

    def plot(self, ax: "Axes | None" = None, max_nodes: int = 127) -> "Axes":
        """Draw the tree, scaled to fit `ax` or in a new figure of the size it needs."""
        from treevo.export.drawing import plot

        return plot(self, ax, max_nodes)

    def to_json(self) -> str:
        """The whole tree, in a form that every later release can load."""
        from treevo.export.saving import to_json

        return to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Tree":
        """Load what `to_json` wrote. Anything damaged or newer raises ValueError."""
        from treevo.export.saving import from_json

        return from_json(text)

    def __eq__(self, other: object) -> bool:
        """Equal in columns, classes, tests and leaves, however their subtrees are shared."""
        if not isinstance(other, Tree):
            return NotImplemented
        if (self.schema, self.classes) != (other.schema, other.classes):
            return False
        numbers: dict[Hashable, int] = {}

        def number(shape: Hashable) -> int:
            return numbers.setdefault(shape, len(numbers))

        return self._identify(number) == other._identify(number)

    def __hash__(self) -> int:
        return hash((self.schema, self.classes, self._identify(hash)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, where pickling the nodes would recurse once for each level.
        return Tree.from_json, (self.to_json(),)

    def __copy__(self) -> "Tree":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Tree":
        return self

    def __str__(self) -> str:
        return self.to_text()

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
        # A result is dropped after its last use: the sizes in a deep, shared tree are huge numbers.
        last_parent = {
            id(child): node
            for node in self._nodes
            if isinstance(node, Split)
            for child in node.children
        }
        results: dict[int, Result] = {}
        for node in self._nodes:
            if isinstance(node, Leaf):
                results[id(node)] = at_leaf(node)
                continue
            children = [id(child) for child in node.children]
            results[id(node)] = at_split(node, [results[child] for child in children])
            for child in children:
                if last_parent[child] is node:
                    results.pop(child, None)
        return results[id(self.root)]

    def _identify(self, number: Callable[[Hashable], int]) -> int:
        """Number each subtree by its shape, and return the root's number."""

        def at_split(split: Split, children: list[int]) -> int:
            return number((split.column, *(test for test, _ in split.branches), *children))

        return self._fold(number, at_split)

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

    def _with_counts(self, matrix: Matrix, labels: NDArray[np.intp]) -> "Tree":
        """The same tree, whose leaves know their training rows and class shares."""
        counted: dict[int, Leaf] = {}
        for node, rows in self._route(matrix):
            if isinstance(node, Leaf):
                mass = np.bincount(labels[rows], minlength=len(self.classes))
                shares = tuple((mass / mass.sum()).tolist()) if mass.any() else None
                counted[id(node)] = Leaf(node.label, len(rows), shares)

        def at_leaf(leaf: Leaf) -> Node:
            return counted.get(id(leaf)) or Leaf(leaf.label, 0)

        return replace(self, root=self._fold(at_leaf, Split.with_children))
