"""What Mambrini, Manzoni and Moraglio 2013 print in section IV, and whether a study matches it."""

from typing import Any

from treevo.study.settings import Semantic

# Section IV-A. It states a cap of 10^5 generations, and section IV-B one of 10^6.
SIZES = (9, 18, 27, 36)
MUTATIONS = ("ifbm", "msbm")
INSTANCES = 100
CAP, OTHER_CAP = 10**6, 10**5
SETTINGS: dict[str, Any] = {
    "alphabet": 3,
    "classes": 3,
    "max_generations": CAP,
    "block_variables": None,
    "accept_ties": False,
}

# Table III.
SUCCESS = {
    ("ifbm", 9): 0.92,
    ("ifbm", 18): 0.95,
    ("ifbm", 27): 0.90,
    ("ifbm", 36): 0.99,
    ("msbm", 9): 1.00,
    ("msbm", 18): 0.99,
    ("msbm", 27): 0.97,
    ("msbm", 36): 0.96,
}


def difference(semantic: Semantic) -> str | None:
    """The first way in which these settings fall short of the paper's experiment."""
    if not set(SIZES) <= set(semantic.sizes):
        return "the paper's sizes are 9, 18, 27 and 36"
    if not set(MUTATIONS) <= set(semantic.mutations):
        return "the paper compares IFBM with MSBM"
    if semantic.instances < INSTANCES:
        return f"the paper has {INSTANCES} instances of each size"
    for key, value in SETTINGS.items():
        if getattr(semantic, key) != value:
            return f"semantic.{key} is not the paper's"
    return None
