"""The formulas of Mambrini, Manzoni and Moraglio 2013, section III, for τ rows in b blocks."""

from typing import Any

import numpy as np


def run_time_bound(classes: int, blocks: Any) -> Any:
    """Theorem 3's R·b·log b, and Theorem 2's, where every input is a block."""
    return classes * blocks * np.log(blocks)


def printed_success(rows: Any, blocks: Any) -> Any:
    """Theorem 3, as our copy prints it."""
    return np.exp(-rows / (2 * blocks))


def proof_success(rows: Any, blocks: Any) -> Any:
    """Theorem 3, as the proof of Theorem 4 uses it."""
    return np.exp(-(rows**2) / (2 * blocks))


def theorem_4_variables(n: int, alphabet: int) -> int:
    """⌈(2c + 1)·log n⌉ for n rows, so c = 1. In integers: a float can round a power up."""
    v = 0
    while alphabet**v < n**3:
        v += 1
    return v
