"""Data that needs no download: scikit-learn's bundled UCI sets, and sets made from their rules."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    Table = tuple[pd.DataFrame, pd.Series]

_LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
_SEGMENTS = ("top", "upper-left", "upper-right", "middle", "lower-left", "lower-right", "bottom")
_DIGITS = (
    *("1110111", "0010010", "1011101", "1011011", "0111010"),
    *("1101011", "1101111", "1010010", "1111111", "1111011"),
)


def load_builtin(name: str) -> Table:
    """One of BUILTIN as features and classes, typed as read_table would, and always the same."""
    if name not in _LOADERS:
        raise ValueError(f"{name!r} is not one of the built-in data sets: {', '.join(BUILTIN)}.")
    return _LOADERS[name]()


def _table(names: Sequence[str], rows: Sequence[Sequence[str | float]]) -> Table:
    import pandas as pd

    frame = pd.DataFrame(rows, columns=[*names, "class"])
    frame = frame.astype(
        {
            name: "category" if isinstance(cell, str) else float
            for name, cell in zip(frame.columns, rows[0], strict=True)
        }
    )
    y = frame.pop("class")
    return frame, y


def _bundled(name: str) -> Table:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")()
    labels = data.target_names[data.target].tolist()
    rows = [(*row, label) for row, label in zip(data.data.tolist(), labels, strict=True)]
    return _table([str(name) for name in data.feature_names], rows)


def _balance_scale() -> Table:
    """Which way a scale tips, for every weight and distance from 1 to 5 (Siegler 1976)."""
    rows = [
        (a, b, c, d, "B" if a * b == c * d else "L" if a * b > c * d else "R")
        for a, b, c, d in product(range(1, 6), repeat=4)
    ]
    return _table(["left-weight", "left-distance", "right-weight", "right-distance"], rows)


def _tic_tac_toe() -> Table:
    """Every board at the end of a game that x began, and whether x won (Aha 1991)."""

    def wins(board: str, player: str) -> bool:
        return any(board[a] == board[b] == board[c] == player for a, b, c in _LINES)

    def moves(board: str, player: str) -> Iterator[str]:
        return (board[:i] + player + board[i + 1 :] for i in range(9) if board[i] == "b")

    playing, ended = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {after for board in playing for after in moves(board, player)}
        ended |= {board for board in boards if wins(board, player) or "b" not in board}
        playing = boards - ended
    names = [f"{r}-{c}" for r in ("top", "middle", "bottom") for c in ("left", "middle", "right")]
    rows = [(*board, "positive" if wins(board, "x") else "negative") for board in sorted(ended)]
    return _table(names, rows)


def _monks(problem: int) -> Table:
    """All 432 robots of a MONK's problem, without noise (Thrun et al. 1991)."""
    rows = []
    for robot in product(*(range(1, size + 1) for size in (3, 3, 2, 3, 4, 2))):
        a1, a2, _, a4, a5, _ = robot
        holds = {
            1: a1 == a2 or a5 == 1,
            2: robot.count(1) == 2,
            3: (a5 == 3 and a4 == 1) or (a5 != 4 and a2 != 3),
        }[problem]
        rows.append((*map(str, robot), str(int(holds))))
    return _table([f"a{i}" for i in range(1, 7)], rows)


def _led() -> Table:
    """Each digit 100 times, on segments that are wrong one time in ten (Breiman et al. 1984)."""
    draw = random.Random(0).random  # Python keeps this stream the same in every version
    rows = [
        (*("on" if (lit == "1") != (draw() < 0.1) else "off" for lit in segments), str(digit))
        for _ in range(100)
        for digit, segments in enumerate(_DIGITS)
    ]
    return _table(_SEGMENTS, rows)


_LOADERS: dict[str, Callable[[], Table]] = {
    "sklearn-iris": partial(_bundled, "iris"),
    "sklearn-wine": partial(_bundled, "wine"),
    "sklearn-breast-cancer": partial(_bundled, "breast_cancer"),
    "rule-balance-scale": _balance_scale,
    "rule-tic-tac-toe": _tic_tac_toe,
    "rule-monks-1": partial(_monks, 1),
    "rule-monks-2": partial(_monks, 2),
    "rule-monks-3": partial(_monks, 3),
    "rule-led": _led,
}
BUILTIN = tuple(_LOADERS)
