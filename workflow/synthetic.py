"""The 2013 paper's random instances as tidy rows, which the workflow keeps in data/synthetic."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from treevo.semantic.instances import Instance, random_instance
from treevo.study.runs import depends_on
from treevo.study.seeds import seed_of


@depends_on("treevo.semantic.instances")
def random_instances(
    variables: int, rows: int, count: int, alphabet: int, classes: int, study_seed: int
) -> pd.DataFrame:
    """A row for each training row. Asking for more instances leaves the first ones as they were."""
    blocks = []
    for number in range(count):
        rng = np.random.default_rng(seed_of(study_seed, "instance", variables, rows, number))
        drawn = random_instance(variables, rng, n_rows=rows, n_symbols=alphabet, n_classes=classes)
        header = np.tile([number, alphabet, classes], (rows, 1))
        blocks.append(np.column_stack([header, drawn.labels, drawn.rows]))
    inputs = [f"X{position + 1}" for position in range(variables)]
    columns = ["instance", "alphabet", "classes", "class", *inputs]
    return pd.DataFrame(np.concatenate(blocks), columns=columns)


def instances_in(table: pd.DataFrame) -> Iterator[tuple[int, Instance]]:
    """Each instance of `random_instances`, with its number."""
    inputs, labels = table.filter(regex=r"^X\d+$").to_numpy(), table["class"].to_numpy()
    alphabets = (int(table["alphabet"].iloc[0]),) * inputs.shape[1]
    classes = int(table["classes"].iloc[0])
    for number, rows in table.groupby("instance").indices.items():
        yield int(number), Instance(inputs[rows], labels[rows], alphabets, classes)
