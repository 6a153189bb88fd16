"""A study: its settings, the runs that they call for, and the folder that holds its results."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from treevo.study.analyses import NAMES, Analysis, analysis
from treevo.study.crossval import cross_validate
from treevo.study.data import Dataset
from treevo.study.learners import Learner
from treevo.study.runs import Run, Store
from treevo.study.settings import OwnData, Settings

GP = "treevo.GPTreeClassifier"
# Left out of a standard run, which changing them must not repeat.
LAZY_ONLY = ("weight_step", "tie_rounds", "lazy_sample", "lazy_elite", "lazy_final")
OFFLINE_SUFFIX = "-offline"


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    root: Path = Path()

    @property
    def folder(self) -> Path:
        return self.root / "results" / self.settings.study

    @property
    def store(self) -> Store:
        return Store(self.folder / "runs", self.root / "data" / "synthetic")

    @property
    def offline(self) -> bool:
        """Whether built-in data stands in for UCI sets that could not be had."""
        named = self.settings.study.endswith(OFFLINE_SUFFIX)
        by_name = [data for data in self.datasets if not data.path]
        return named and bool(by_name) and not any(data.from_uci for data in by_name)

    @property
    def sweep_repeats(self) -> int:
        return min(self.settings.sweep_repeats, self.settings.repeats)

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        """In reading order: the summary, the data if any is used, then those that were chosen."""
        chosen = {name: analysis(name) for name in NAMES if name in self.settings.analyses}
        with_data = any(each.uses_datasets for each in chosen.values())
        first = ["summary", "data"] if with_data else ["summary"]
        return {name: analysis(name) for name in first} | chosen

    @cached_property
    def datasets(self) -> list[Dataset]:
        cache = self.root / "data" / "uci"
        return [
            Dataset(
                entry.name or Path(entry.path).stem,
                cache,
                self.root / Path(entry.path).expanduser(),
                entry.model_extra or {},
            )
            if isinstance(entry, OwnData)
            else Dataset(entry, cache)
            for entry in self.settings.datasets
        ]

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """Those of the comparison. A GPTreeClassifier among them starts from the `gp` settings."""
        return {
            name: Learner(
                entry.import_path,
                self.gp(**entry.parameters).parameters
                if entry.import_path == GP
                else entry.parameters,
                entry.tune,
                entry.raw,
            )
            for name, entry in self.settings.learners.items()
            if entry
        }

    def gp(self, **changes: Any) -> Learner:
        """The 2017 learner at the study's settings, but for the changes."""
        parameters = self.settings.gp | changes
        if parameters.get("evaluation") != "lazy":
            parameters = {key: parameters[key] for key in parameters if key not in LAZY_ONLY}
        return Learner(GP, parameters)

    def cross_validation(
        self, learner: Learner, repeats: int, timed_repeats: int = 0, **labels: Any
    ) -> Iterator[Run]:
        """A run for each data set and repeat, on the study's shared folds."""
        shared = {
            "learner": learner,
            "folds": self.settings.folds,
            "study_seed": self.settings.seed,
        }
        seconds_per_fit = _rough_fit_seconds(learner)
        for data in self.datasets:
            seconds = self.settings.folds * seconds_per_fit * max(1, data.n_rows / 1000)
            for repeat in range(repeats):
                timed = repeat < timed_repeats
                arguments = shared | {"data": data, "repeat": repeat}
                columns = labels | {"dataset": data.name, "timed": timed}
                yield Run(cross_validate, arguments, columns, seconds, timed)

    def rows(self, analysis_name: str, set_name: str) -> pd.DataFrame:
        """The rows of one set of runs, in the plan's order. A run not yet stored is done now."""
        runs = list(analysis(analysis_name).runs[set_name](self))
        store = self.store
        if missing := [run for run in runs if not store.holds(run)]:
            for run in tqdm(missing, f"Running {analysis_name}: {set_name}", delay=2, leave=False):
                store.ensure(run)
        return pd.concat([store.rows(run) for run in runs], ignore_index=True)


def _rough_fit_seconds(learner: Learner) -> float:
    if learner.import_path != GP:
        return 0.4 if "Pareto" in learner.import_path else 0.1
    settings = learner.build(0).get_params()
    per_tree = {"full": 1e-7, "lazy": 3e-7, "rowwise": 8e-7}[settings["evaluation"]]
    return 0.01 + per_tree * settings["population_size"] * settings["generations"]
