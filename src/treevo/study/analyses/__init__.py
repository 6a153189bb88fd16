"""One folder for each notebook: `plan.py` names its runs and outputs, `report.py` makes them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treevo.study.runs import Run
    from treevo.study.study import Study

PAPERS = ("operators", "search", "cost", "lazy")
NAMES = (
    *PAPERS,
    "theory",
    "sensitivity",
    "anatomy",
    "hardness",
    "generalisation",
    "scaling",
    "comparison",
    "ablation",
)


@dataclass(frozen=True)
class Analysis:
    """A notebook, the sets of runs that it reads by name, and the files that it writes."""

    notebook: str
    runs: Mapping[str, Callable[["Study"], Iterable["Run"]]] = field(default_factory=dict)
    tables: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    uses_datasets: bool = False


def analysis(name: str) -> Analysis:
    found: Analysis = import_module(f"{__name__}.{name}.plan").ANALYSIS
    return found
