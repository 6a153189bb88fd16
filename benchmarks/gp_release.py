"""The GP's trees, counts and CPU time, against those of another installed release.

    python benchmarks/gp_release.py FOLDER_OF_ARFF_FILES PYTHON_OF_THE_OTHER_RELEASE

The two take turns, fit by fit, so that both meet the same load. Exits with 1 if a tree or a count
differs, or if a setting has become slower by more than the noise.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from treevo import Tree

NOISE, SEEDS = 0.1, 2
LAZY = {"evaluation": "lazy"}
SETTINGS = {
    "bit sets": {},
    "row by row": {"evaluation": "rowwise", "generations": 200},
    "lazy, 2 instances": LAZY | {"lazy_instances": 2},
    "lazy": LAZY,
    "lazy, tournaments of 5, rescored": LAZY | {"tournament_size": 5, "lazy_elite": "rescored"},
}
WORKER = """
import json, sys, time
from treevo import GPTreeClassifier, read_table
GPTreeClassifier(generations=1).fit([[0], [1]], [0, 1])
for line in sys.stdin:
    path, options = json.loads(line)
    X, y = read_table(path)
    start = time.process_time()
    model = GPTreeClassifier(**options).fit(X, y)
    seconds = time.process_time() - start
    print(json.dumps([seconds, model.n_evaluations_, model.tree_.to_json()]), flush=True)
"""


def start(python: str, environment: dict[str, str]) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [python, "-P", "-c", WORKER], stdin=pipe, stdout=pipe, text=True, env=environment
    )


def fit(worker: subprocess.Popen[str], path: Path, options: dict) -> tuple[float, tuple]:
    print(json.dumps([str(path), options]), file=worker.stdin, flush=True)
    seconds, evaluations, tree = json.loads(worker.stdout.readline())
    return seconds, (evaluations, Tree.from_json(tree))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds the ten data sets as ARFF files")
    parser.add_argument("python", help="an interpreter that has the other release")
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.arff"))):
        parser.error(f"{arguments.folder} holds no ARFF file")
    isolated = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    rows = []
    with (
        start(sys.executable, dict(os.environ)) as ours,
        start(arguments.python, isolated) as other,
    ):
        for name, options in SETTINGS.items():
            for path in paths:
                for seed in range(SEEDS):
                    seeded = options | {"random_state": seed}
                    (now, mine), (then, theirs) = fit(ours, path, seeded), fit(other, path, seeded)
                    rows.append(
                        {"setting": name, "this": now, "other": then, "same": mine == theirs}
                    )
    table = pd.DataFrame(rows).groupby("setting", sort=False).mean()
    table["ratio"] = table["this"] / table["other"]
    print(f"CPU seconds per fit, and the share with the same tree and count\n{table.round(3)}")
    raise SystemExit(int((table["same"] < 1).any() or (table["ratio"] > 1 + NOISE).any()))


if __name__ == "__main__":
    main()
