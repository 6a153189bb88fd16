"""Functions with structure, each as the table of all its inputs."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from treevo.datasets.builtin import load_builtin
from treevo.semantic.instances import Instance


def random_tree(variables: int, depth: int, rng: np.random.Generator) -> Instance:
    """A full tree on binary variables. No path repeats a variable, and no test is idle."""
    inputs = _binary_inputs(variables)

    def grow(free: list[int], levels: int) -> NDArray[np.integer]:
        if not levels:
            return np.full(len(inputs), rng.integers(2))
        column = rng.choice(free)
        rest = [other for other in free if other != column]
        left, right = grow(rest, levels - 1), grow(rest, levels - 1)
        while np.array_equal(left, right):
            right = grow(rest, levels - 1)
        return np.where(inputs[:, column], right, left)

    return Instance(inputs, grow(list(range(variables)), depth), (2,) * variables, 2)


def parity(variables: int) -> Instance:
    inputs = _binary_inputs(variables)
    return Instance(inputs, inputs.sum(axis=1) % 2, (2,) * variables, 2)


@cache
def monks(problem: int) -> Instance:
    X, y = load_builtin(f"rule-monks-{problem}")
    inputs = np.column_stack([X[name].cat.codes for name in X]).astype(int)
    return Instance(inputs, y.cat.codes.to_numpy(int), tuple(X.nunique()), 2)


@cache
def _binary_inputs(variables: int) -> NDArray[np.integer]:
    return np.array(list(product(range(2), repeat=variables)))
