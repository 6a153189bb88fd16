"""Repeated searches on one instance and one variable order, beside what was predicted for them."""

import numpy as np
import pandas as pd

from treevo.semantic.search import default_block_variables, search
from treevo.study.analyses.hardness import prediction
from treevo.study.seeds import seed_of
from treevo.study.synthetic import instances_in


def repeated_searches(
    instances: pd.DataFrame,
    repeats: int,
    max_generations: int,
    block_variables: int | None,
    accept_ties: bool,
    study_seed: int,
) -> pd.DataFrame:
    """A row for each search. `prefix` is the longest that two rows of different classes share."""
    rows = []
    for number, instance in instances_in(instances):
        size = len(instance.alphabets)
        block = block_variables or default_block_variables(size, instance.alphabets[0])
        # The columns are independent and alike, so their own order is as random as any other.
        order = range(size)
        forecasts = {
            "ifbm": prediction.ifbm(instance, block, max_generations),
            "msbm": prediction.msbm(instance, max_generations),
        }
        facts = {
            "instance": number,
            "block_variables": min(block, size),
            "prefix": prediction.shared_prefixes(instance).max(),
            "from_prefix": prediction.msbm_from_prefix(instance, max_generations).generations,
        }
        for mutation, forecast in forecasts.items():
            for repeat in range(repeats):
                seed = seed_of(study_seed, "hardness", size, number, mutation, repeat)
                run = search(
                    instance,
                    mutation,
                    np.random.default_rng(seed),
                    max_generations=max_generations,
                    block_variables=block,
                    accept_ties=accept_ties,
                    order=order,
                )
                rows.append(
                    facts
                    | {
                        "mutation": mutation.upper(),
                        "seed": seed,
                        "generations": run.generations,
                        "cut_off": int(not run.converged),
                        "predicted": forecast.generations,
                        "predicted_cut_off": forecast.cut_off,
                    }
                )
    return pd.DataFrame(rows)
