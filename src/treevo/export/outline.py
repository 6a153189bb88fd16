"""What text, DOT and drawings share: which nodes to show, in what words and colours."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from treevo.nodes import Interval, Leaf, Node, Split, Test
from treevo.schema import Label
from treevo.structure import Structure

RULE = 'Unseen categories fail every test. So do empty cells, unless it says "or empty".'
OKABE_ITO = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#0072B2", "#D55E00", "#999999")
INK, FAINT, LINE, PAPER = "#1A1A1A", "#555555", "#8C8C8C", "#F4F4F4"
LONGEST_WORD = 48

_LOOKS_LIKE_SYNTAX = re.compile(r"""^$|^ | $|["'\\,:<>=\[\]{}]|\.\.\.|(^| )(or|in|is|empty)( |$)""")


@dataclass(eq=False)
class Item:
    """One appearance of a node. A split that has no children here was cut off."""

    node: Node
    level: int = 0
    test: Test | None = None  # None for the root and for `else`
    parent: "Item | None" = field(default=None, repr=False)
    children: list["Item"] = field(default_factory=list, repr=False)

    @property
    def cut(self) -> bool:
        return isinstance(self.node, Split) and not self.children


class Outline:
    """The top of a tree, level by level, in at most `max_nodes` items, and the words for them."""

    def __init__(self, tree: Structure, max_nodes: int) -> None:
        if not isinstance(max_nodes, int | np.integer) or max_nodes < 1:
            raise ValueError(f"max_nodes must be a whole number from 1 up, not {max_nodes!r}.")
        self.tree = tree
        self.classes = _spell_all(tree.classes)
        self._categories = cache(lambda at: _spell_all(tree.schema.columns[at].categories or ()))
        self.items = [Item(_deciding(tree.root))]
        for item in self.items:  # grows as it is read
            node = item.node
            if isinstance(node, Split) and len(self.items) + len(node.branches) < max_nodes:
                item.children = [
                    Item(_deciding(child), item.level + 1, test, item)
                    for test, child in (*node.branches, (None, node.otherwise))
                ]
                self.items += item.children

    def cut_note(self) -> str:
        """Says that the tree was cut off, if it was."""
        if not any(item.cut for item in self.items):
            return ""
        return f"Cut off: showing {len(self.items):,} of {count(self.tree.n_nodes)} nodes."

    def condition(self, item: Item) -> str:
        """The test that leads to an item, as a line of text: `size <= 2.5 or empty`."""
        return self._test(item, spell(self._column_name(item.parent)), "<=")

    def edge(self, item: Item) -> str:
        """The same test on an edge, whose upper end already names the column: `≤ 2.5`."""
        return "else" if item.test is None else self._test(item, "", "≤").strip()

    def title(self, item: Item) -> str:
        """A box's column or class. The box delimits it, so it needs no quotes."""
        if isinstance(item.node, Split):
            return self._column_name(item) + (" …" if item.cut else "")
        label = self.tree.classes[item.node.label]
        has_twin = len(set(map(str, self.tree.classes))) < len(self.classes)
        return repr(label) if has_twin or label == "" else str(label)

    def shares(self, leaf: Leaf, most: int = 3) -> list[str]:
        """The commonest classes in a leaf: `yes: 91%`, `no: 9%`."""
        ranked = sorted(enumerate(leaf.shares or ()), key=lambda pair: -pair[1])
        named = [(self.classes[label], share) for label, share in ranked if share]
        if len(named) > most + 1:
            named[most:] = [(f"{len(named) - most} others", sum(s for _, s in named[most:]))]
        return [f"{name}: {percent(share)}" for name, share in named]

    def _column_name(self, item: Item | None) -> str:
        assert item is not None and isinstance(item.node, Split)
        return self.tree.schema.columns[item.node.column].name

    def _test(self, item: Item, name: str, at_most: str) -> str:
        test = item.test
        assert test is not None and item.parent and isinstance(item.parent.node, Split)
        if isinstance(test, Interval):
            if test.empty and test.above == float("inf"):
                return f"{name} is empty"
            bounds = [
                f"{sign} {_threshold(bound)}"
                for sign, bound in ((">", test.above), (at_most, test.at_most))
                if bound is not None
            ]
            words = " and ".join(bounds) or "is not empty"
        elif test.empty and not test.codes:
            return f"{name} is empty"
        else:
            values = [self._categories(item.parent.node.column)[code] for code in test.codes]
            words = f"= {values[0]}" if len(values) == 1 else f"in {{{', '.join(values)}}}"
        return f"{name} {words}" + (" or empty" if test.empty else "")


def spell(value: Label) -> str:
    """A name as it is, or as a Python literal if it could be taken for part of a rule."""
    text = str(value)
    return text if text.isprintable() and not _LOOKS_LIKE_SYNTAX.search(text) else repr(text)


def wrap(text: str, width: int = 26) -> list[str]:
    """Short lines with control characters made visible. Only a very long word is broken."""
    lines = []
    for line in text.split("\n"):
        visible = "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)
        longest = min(max(map(len, visible.split()), default=0), LONGEST_WORD)
        lines += textwrap.wrap(visible, max(width, longest), break_on_hyphens=False) or [""]
    return lines


def count(number: int) -> str:
    """A count for reading, even one beyond a float's range."""
    if number < 10**15:
        return f"{number:,}"
    exponent, fraction = divmod(math.log10(number), 1)
    return f"about {10**fraction:.1f}e{exponent:.0f}"


def rows(leaf: Leaf) -> str:
    return "" if leaf.rows is None else f"{leaf.rows:,} row{'' if leaf.rows == 1 else 's'}"


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def colour(label: int, strength: float = 1.0) -> str:
    """A class's colour, mixed with white."""
    channels = bytes.fromhex(OKABE_ITO[label % len(OKABE_ITO)][1:])
    return "#" + bytes(round(255 - (255 - value) * strength) for value in channels).hex()


def _deciding(node: Node) -> Node:
    while isinstance(node, Split) and not node.branches:
        node = node.otherwise
    return node


def _spell_all(values: Sequence[Label]) -> list[str]:
    has_twins = len(set(map(str, values))) < len(values)  # such as 1 and "1"
    return [repr(value) if has_twins else spell(value) for value in values]


def _threshold(bound: float) -> str:
    return repr(float(bound)).removesuffix(".0")
