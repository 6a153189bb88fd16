"""The paper's worked examples, computed by the library's operators, in the paper's notation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np

from treevo.schema import Column, Schema
from treevo.semantic.operators import Case, Condition, case_of, equals, fbm, msbm, sgmp
from treevo.study.analyses.operators import published
from treevo.tree import Leaf, Node, Tree

SYMBOLS, OUTPUTS = (1, 2, 3), (1, 2, 3, 4)
PLACEHOLDER = Leaf(len(OUTPUTS))  # drawn as T, for the whole parent

Mutation = tuple[Mapping[int, int], int]


def tree(root: Node, variables: int = 3) -> Tree:
    columns = tuple(Column(f"X{number + 1}", SYMBOLS) for number in range(variables))
    return Tree(root, Schema(columns, named=False), (*OUTPUTS, "T"))


def outputs(root: Node, inputs: Sequence[Sequence[int]]) -> tuple[int, ...]:
    return tuple(tree(root, len(inputs[0])).predict(np.array(inputs)).tolist())


def distance(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(one != other for one, other in zip(first, second, strict=True))


def mutated(operator: Callable[[Node, Condition, int], Node], root: Node, *steps: Mutation) -> Node:
    for symbols, output in steps:
        root = operator(root, _condition(symbols), OUTPUTS.index(output))
    return root


def point_example() -> tuple[Node, Node]:
    """The parent and offspring of Table I and Figure 1."""
    parent = mutated(fbm, _leaf(3), ({1: 1}, 2))
    return parent, mutated(sgmp, parent, published.MUTATION_1)


def block_example() -> tuple[Node, Node]:
    """The parent and offspring of Table II."""
    conditions = (dict(enumerate(row, 1)) for row in published.INPUTS_2)
    parent = mutated(msbm, _leaf(1), *zip(conditions, published.PARENT_2, strict=True))
    return parent, mutated(fbm, parent, published.MUTATION_2)


def fewest_block_errors() -> int:
    """On the target of Table II, over every way for FBM to fill the blocks of X1 and X2."""
    blocks = [{1: x1, 2: x2} for x1, x2 in sorted({row[:2] for row in published.INPUTS_2})]
    trees = (
        mutated(fbm, _leaf(1), *zip(blocks, filling, strict=True))
        for filling in product(OUTPUTS, repeat=len(blocks))
    )
    return min(distance(outputs(root, published.INPUTS_2), published.TARGET_2) for root in trees)


def case_examples() -> list[tuple[Case, Mutation, Node, Node]]:
    """The mutations of Figure 2, each with the case that it meets, our parent and the offspring."""
    shallow = mutated(msbm, _leaf(2), ({1: 1}, 1))
    deep = mutated(msbm, shallow, ({1: 1, 2: 2}, 4))
    return [
        (case_of(parent, _condition(step[0])), step, parent, mutated(msbm, parent, step))
        for parent, step in zip((shallow, shallow, deep, shallow), published.CASES, strict=True)
    ]


def _leaf(output: int) -> Leaf:
    return Leaf(OUTPUTS.index(output))


def _condition(symbols: Mapping[int, int]) -> Condition:
    return equals({variable - 1: SYMBOLS.index(symbol) for variable, symbol in symbols.items()})
