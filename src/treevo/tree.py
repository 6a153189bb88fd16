"""The one public, frozen Tree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treevo.export.dot import to_dot
from treevo.export.saving import from_json, to_json
from treevo.export.text import to_text
from treevo.nodes import Interval, Leaf, Node, OneOf, Split, Test, condition
from treevo.schema import Schema, as_array, label_order, plain_label
from treevo.structure import Structure, predicted_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Interval", "Leaf", "Node", "OneOf", "Split", "Test", "Tree"]

DRAWN_NODES = 127


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Structure):
    """A classification tree. Subtrees may be shared; sizes count the tree as if they were not."""

    @staticmethod
    def leaf(label: Any, X: Any, y: Any) -> "Tree":
        """A tree that always says `label`, over the columns of X and the classes of y."""
        found = pd.Series(as_array(y).ravel(), dtype=object).dropna().unique()
        classes = tuple(sorted(set(map(plain_label, found)), key=label_order))
        if plain_label(label) not in classes:
            raise ValueError(f"y has no class {label!r}. It has {list(classes[:20])}.")
        return Tree(Leaf(classes.index(plain_label(label))), Schema.of(X), classes)

    @staticmethod
    def split(column: str, value: Any, yes: "Tree", no: "Tree") -> "Tree":
        """`yes` where the column is this category, or at most this number, and otherwise `no`."""
        for side in (yes, no):
            if not isinstance(side, Tree):
                raise TypeError(
                    f"yes and no must be Trees, not {side!r}. Make one with Tree.leaf(label, X, y)."
                )
        if (yes.schema, yes.classes) != (no.schema, no.classes):
            raise ValueError(
                "yes and no differ in their columns or classes. Make both from the same X and y."
            )
        position, test = condition(yes.schema, column, value)
        return Tree(Split(position, ((test, yes.root),), no.root), yes.schema, yes.classes)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A DataFrame's columns are matched by name."""
        mixed = len({type(label) for label in self.classes}) > 1
        classes = np.array(self.classes, dtype=object if mixed else None)
        return classes[predicted_labels(self, self.schema.encode(X))]

    def to_text(self, max_nodes: int = 1000) -> str:
        """The tree as exact rules. A tree of more than `max_nodes` is cut off, and says so."""
        return to_text(self, max_nodes)

    def to_dot(self, max_nodes: int = 1000) -> str:
        """The tree in Graphviz's DOT language, cut off like the text."""
        return to_dot(self, max_nodes)

    def plot(self, ax: "Axes | None" = None, max_nodes: int = DRAWN_NODES) -> "Axes":
        """Draw the tree, scaled to fit `ax` or in a new figure of the size it needs."""
        from treevo.export.drawing import plot  # loads matplotlib

        return plot(self, ax, max_nodes)

    def to_json(self) -> str:
        """The whole tree, in a form that every later release can load."""
        return to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Tree":
        """Load what `to_json` wrote. Anything damaged or newer raises ValueError."""
        return from_json(text, Tree)

    def _repr_png_(self) -> bytes:
        """The drawing that Jupyter shows."""
        from treevo.export.drawing import to_png

        return to_png(self, DRAWN_NODES)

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
