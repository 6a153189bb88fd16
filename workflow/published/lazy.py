"""The experiment and figures of Karakatič, Heričko and Podgorelec (2017), section 4."""

from typing import Any

from treevo.study.learners import Learner
from treevo.study.study import GP, Study

DATASETS = (
    "autos",
    "balance-scale",
    "breast-cancer",
    "breast-w",
    "car",
    "credit-a",
    "diabetes",
    "heart-c",
    "iris",
    "vehicle",
)
FOLDS, REPEATS = 5, 10
SETTINGS = {
    "population_size": 150,
    "generations": 2000,
    "node_penalty": 0.02,
    "elite_size": 1,
    "crossover_probability": 1.0,
    "mutation_probability": 0.1,
}
# The text names only the setting with 10 instances. The other two are our reading.
INSTANCES = (2, 5, 10)
BEST = "lazy 10"

# Section 4.1. The two scores are all that our copy keeps of Figure 5's table.
ACCURACY, F_SCORE, ROUNDING = 0.70, 0.54, 0.005
SCORES = {"accuracy": ACCURACY, "f_score": F_SCORE}
CHI_SQUARED = {"accuracy": 370.465, "f_score": 191.558}  # Kruskal-Wallis; both have p < 0.001
POST_HOC = {"accuracy": "p = 0.852", "f_score": "p < 0.001"}  # standard GP against BEST

# Section 4.2.
STANDARD_MILLISECONDS, LAZY_MILLISECONDS, TIME_SHARE = 7182.97, 4495.92, 0.626


def mismatch(study: Study) -> str | None:
    """Why the study is not the paper's experiment under the default reading, if it is not."""
    settings = study.settings
    if {data.name if data.from_uci else None for data in study.datasets} != set(DATASETS):
        return "the data sets are not the paper's ten"
    if settings.folds != FOLDS:
        return f"there are {settings.folds} folds, not {FOLDS}"
    if settings.repeats < REPEATS:
        return f"repeats is {settings.repeats}, below the paper's {REPEATS}"
    if sorted(settings.lazy.instances) != list(INSTANCES):
        return f"lazy.instances is not {list(INSTANCES)}"
    return gp_mismatch(study)


def gp_mismatch(study: Study) -> str | None:
    """Where the paper is silent, the classifier's defaults are the default reading."""
    ours, wanted = _parameters(study.settings.gp), _parameters(SETTINGS)
    name = next((name for name in wanted if ours[name] != wanted[name]), None)
    return name and f"gp.{name} is {ours[name]}, not {wanted[name]}"


def _parameters(given: dict[str, Any]) -> dict[str, Any]:
    return dict(Learner(GP, given).build(0).get_params())
