"""Do the time and memory of read_table grow in step with the file?

    python benchmarks/reading_scale.py

Reads each format at a usual size, and with ten times the rows or the columns. Half the columns
hold numbers that hardly ever repeat, which is the slow case. Time is CPU time, the least of
three runs; memory is the peak that tracemalloc sees in a further run.
"""

import sys
import tempfile
import time
import tracemalloc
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
    sys.exit(main())
