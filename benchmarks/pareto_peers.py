"""ParetoTreeClassifier against a random forest and, if Weka is installed, J48.

    python benchmarks/pareto_peers.py FOLDER_OF_ARFF_FILES

All share scikit-learn's StratifiedKFold(5, shuffle=True, random_state=0). Times are CPU seconds of
a fit on one core; only the Pareto learner's include encoding. Exits with 1 if a target is missed.
"""

import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from arguments import arff_files
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from treevo import ParetoTreeClassifier, read_table

SEEDS = (0, 1, 2)
WEKA = Path("/usr/share/java/weka.jar")  # Debian's `weka`
LEAST_ACCURACY, MOST_LEAVES, MOST_TIME = 0.817, 17, 4


def scores(path: Path) -> list[tuple[str, str, float, float, float]]:
    X, classes = read_table(path)
    y, numeric, rows = classes.astype(str).to_numpy(), pd.get_dummies(X).to_numpy(float), []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        for seed in SEEDS:
            for name, model, table in (
                ("Pareto", ParetoTreeClassifier(random_state=seed), X.iloc),
                ("forest", RandomForestClassifier(100, random_state=seed), numeric),
            ):
                start = time.process_time()
                model.fit(table[train], y[train])
                seconds = time.process_time() - start
                tree = getattr(model, "tree_", None)
                accuracy = model.score(table[test], y[test])
                rows.append((path.stem, name, accuracy, tree.n_leaves if tree else np.nan, seconds))
        if WEKA.exists():
            rows.append((path.stem, "J48", *j48(path, train, test), np.nan))
    return rows


def j48(path: Path, train: np.ndarray, test: np.ndarray) -> tuple[float, float]:
    """Weka's test accuracy and leaves, at its defaults."""
    header, body = re.split(r"(?im)^@data.*$", path.read_text())
    lines = [line for line in map(str.strip, body.splitlines()) if line and line[0] != "%"]
    command = ["java", "-cp", str(WEKA), "weka.classifiers.trees.J48"]
    with tempfile.TemporaryDirectory() as folder:
        for flag, name, rows in (("-t", "train", train), ("-T", "test", test)):
            part = Path(folder, f"{name}.arff")
            part.write_text("\n".join([header, "@data", *(lines[row] for row in rows)]))
            command += [flag, str(part)]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    right = re.findall(r"\nCorrectly Classified Instances\s+(\d+)", output)[-1]
    return int(right) / len(test), int(re.findall(r"Number of Leaves\s*:\s*(\d+)", output)[0])


def main() -> None:
    paths = arff_files(__doc__)
    ParetoTreeClassifier().fit([[0], [1]], [0, 1])  # compile before timing
    columns = ["data set", "learner", "accuracy", "leaves", "seconds"]
    rows = pd.DataFrame([row for path in paths for row in scores(path)], columns=columns)
    print(rows.pivot_table(["accuracy", "leaves"], "data set", "learner").round(3).to_string())
    means = rows.groupby("learner")[columns[2:]].mean()
    means["time / forest"] = means["seconds"] / means.loc["forest", "seconds"]
    print(means.round(4))
    accuracy, leaves, _, ratio = means.loc["Pareto"]
    raise SystemExit(int(accuracy < LEAST_ACCURACY or leaves > MOST_LEAVES or ratio > MOST_TIME))


if __name__ == "__main__":
    main()
