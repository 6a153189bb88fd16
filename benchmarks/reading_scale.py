"""Do the time and memory of read_table grow in step with the file?

    python benchmarks/reading_scale.py [limits]

Reads each format at a usual size, and with ten times the rows or the columns. Half the columns
hold numbers that hardly ever repeat, which is the slow case. Time is CPU time, the least of
three runs; memory is the peak that tracemalloc sees in a further run.

With `limits`, it times how soon files past each limit are refused, under a cap of 1 GB (Linux).
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from treevo import read_table

ROWS, COLUMNS = 2_000, 20
WORST_RATIO = 15  # for ten times the input; a quadratic step would give 100


def table(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    numbers = {f"n{i}": rng.normal(size=rows).round(6) for i in range(columns // 2)}
    words = {f"w{i}": rng.choice(["red", "green", "blue"], rows) for i in range(columns // 2)}
    return pd.DataFrame(numbers | words)


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    kinds = {"n": "real", "w": "{red,green,blue}"}
    head = "".join(f"@attribute {name} {kinds[name[0]]}\n" for name in frame.columns)
    path.write_text(f"@relation r\n{head}@data\n{frame.to_csv(index=False, header=False)}")


WRITERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "decimal-comma.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "dense.arff": write_arff,
    "book.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def cost(path: Path) -> np.ndarray:
    """Seconds and megabytes."""
    times = []
    for _ in range(3):
        start = time.process_time()
        read_table(path)
        times.append(time.process_time() - start)
    tracemalloc.start()
    read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(times), peak / 1e6])


REFUSE = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from treevo import read_table
start = time.process_time()
try:
    read_table(sys.argv[1])
except ValueError as error:
    print(f"{time.process_time() - start:.1f} s" if "limit" in str(error) else error)
"""
PAST_LIMITS = {"bytes": (60_000, 2_000), "columns": (500, 10_001), "cells": (2_100_000, 10)}


def write_ones(path: Path, rows: int, columns: int) -> None:
    names = [f"c{i}" for i in range(columns)]
    if path.suffix == ".xlsx":
        pd.DataFrame(columns=names).to_excel(small := path.with_stem("small"), index=False)
        row = b"<row>" + b"<c><v>1</v></c>" * columns + b"</row>"
        with zipfile.ZipFile(small) as source, zipfile.ZipFile(path, "w", 8, True, 1) as book:
            for name in source.namelist():
                head, end, tail = source.read(name).partition(b"</sheetData>")
                body = row * min(rows, 350_000_000 // len(row)) if end else b""
                book.writestr(name, head + body + end + tail)
        return
    separator = " " if path.suffix == ".txt" else ","
    head = separator.join(names)
    if path.suffix == ".arff":
        head = "@relation r\n" + "".join(f"@attribute {name} real\n" for name in names) + "@data"
    path.write_text(f"{head}\n" + (separator.join("1" * columns) + "\n") * rows)


def refusals() -> int:
    print(f"| file | {' | '.join(PAST_LIMITS)} |\n|---|---|---|---|")
    answers = []
    with tempfile.TemporaryDirectory() as folder:
        for name in "commas.csv", "spaces.txt", "dense.arff", "book.xlsx":
            for shape in PAST_LIMITS.values():
                write_ones(path := Path(folder, name), *shape)
                command = [sys.executable, "-c", REFUSE, path]
                answers.append(subprocess.check_output(command, text=True).strip())
            print(f"| {name} | {' | '.join(answers[-len(PAST_LIMITS) :])} |")
    return int(not all(answer.endswith(" s") for answer in answers))


def main() -> int:
    shapes = [(ROWS, COLUMNS), (10 * ROWS, COLUMNS), (ROWS, 10 * COLUMNS)]
    print(f"| file | {ROWS:,} × {COLUMNS} | ten times the rows | ten times the columns |")
    print("|---|---|---|---|")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or WRITERS:
            costs = []
            for shape in shapes:
                WRITERS[name](table(*shape), Path(folder, name))
                costs.append(cost(Path(folder, name)))
            usual, *larger = costs
            ratios = [each / usual for each in larger]
            worst = max(worst, np.max(ratios))
            cells = [f"{seconds:.1f}× time, {memory:.1f}× memory" for seconds, memory in ratios]
            print(f"| {name} | {usual[0]:.2f} s, {usual[1]:.0f} MB | {' | '.join(cells)} |")
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(refusals() if sys.argv[1:] == ["limits"] else main())
