"""From a user's settings to a study that can finish, or to the reason why it cannot."""

import inspect
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sklearn.base import is_classifier

from treevo.datasets.builtin import BUILTIN
from treevo.datasets.fetching import unobtainable
from treevo.datasets.reading import read_table
from treevo.datasets.sources import SOURCES
from treevo.study.config import load_settings
from treevo.study.data import Dataset
from treevo.study.errors import StudyError
from treevo.study.learners import Learner
from treevo.study.settings import OwnData, Settings, hint
from treevo.study.study import GP, OFFLINE_SUFFIX, Study

MOST_SGMP_INPUTS = 10**6


def resolve_study(
    *changes: Mapping[str, Any], root: Path = Path(), study_files: Sequence[Path] = ()
) -> Study:
    """Validate, then fall back to built-in data if a UCI set that is needed cannot be had."""
    settings = _with_files_found(load_settings(*changes, root=root), root, study_files)
    study = Study(settings, root)
    _refuse([*_learner_problems(study), *_semantic_problems(study), *_entry_problems(study)])
    if "data" not in study.analyses:
        return study
    wanted = [data.name for data in study.datasets if data.from_uci]
    if absent := unobtainable(wanted, root / "data" / "uci"):
        study = _offline(study, wanted)
        print(
            f"OFFLINE: {', '.join(absent)} cannot be found in TREEVO_DATA, found in data/uci or "
            f"downloaded.\nBuilt-in data stands in for the UCI sets, so these results are not the "
            f"paper's. They go to results/{study.settings.study}.",
            file=sys.stderr,
        )
    _refuse([problem for data in study.datasets for problem in _data_problems(data, study)])
    return study


def _refuse(problems: list[str]) -> None:
    if problems:
        raise StudyError("\n".join(dict.fromkeys(problems)))


def _with_files_found(settings: Settings, root: Path, study_files: Sequence[Path]) -> Settings:
    """A data file is looked for in the project's folder, then beside the study file."""

    def found(entry: str | OwnData) -> str | OwnData:
        if isinstance(entry, OwnData) and not (root / entry.path).exists():
            for path in (file.parent / entry.path for file in study_files):
                if path.exists():
                    shown = path.absolute()
                    if shown.is_relative_to(root.absolute()):
                        shown = shown.relative_to(root.absolute())
                    return entry.model_copy(update={"path": str(shown)})
        return entry

    return settings.model_copy(update={"datasets": [found(each) for each in settings.datasets]})


def _offline(study: Study, replaced: list[str]) -> Study:
    kept = [entry for entry in study.settings.datasets if entry not in replaced]
    stand_ins = [name for name in BUILTIN if name not in kept][: len(replaced)]
    changes = {"study": study.settings.study + OFFLINE_SUFFIX, "datasets": stand_ins + kept}
    return Study(study.settings.model_copy(update=changes), study.root)


def _learner_problems(study: Study) -> Iterator[str]:
    settings = study.settings
    readings = {name: each for name, each in settings.sensitivity.readings.items() if each}
    for key, parameters in [("gp", settings.gp), *readings.items()]:
        for name in sorted(parameters.keys() & {"evaluation", "lazy_instances", "random_state"}):
            yield f"`{key}` cannot set {name!r}: the analyses do, from `lazy` and `seed`."
    if problem := _learner_problem("gp", study.gp(evaluation="lazy")):
        yield problem
        return
    learners = {
        f"sensitivity.readings.{name}": study.gp(**each | {"evaluation": "lazy"})
        for name, each in readings.items()
    }
    if {"comparison", "ablation"} & {*settings.analyses}:
        learners |= {f"learners.{name}": each for name, each in study.learners.items()}
        if "comparison" in settings.analyses and not study.learners:
            yield "`learners` is empty, so the comparison has nothing to compare."
    yield from filter(None, (_learner_problem(key, each) for key, each in learners.items()))


def _learner_problem(key: str, learner: Learner) -> str | None:
    try:
        signature = inspect.signature(learner.factory).parameters
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        return f"`{key}`: cannot import the class {learner.import_path!r}: {error}."
    if not (inspect.isclass(learner.factory) and hasattr(learner.factory, "get_params")):
        return f"`{key}`: {learner.import_path!r} is not a scikit-learn classifier."
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.values())
    for name in (*learner.parameters, *learner.tune):
        if name not in signature and not takes_any:
            return f"Unknown key `{key}.{name}`.{hint(name, signature)}"
    tuned = [{name: value} for name, values in learner.tune.items() for value in values]
    try:
        for change in [{}, *tuned]:
            estimator = learner.build(0).set_params(**change)
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
            if learner.import_path == GP:
                estimator._settings(n_rows=1)  # checks the parameters against each other
    except (ValueError, TypeError) as error:
        return f"`{key}`: {error}"
    if not is_classifier(estimator):
        return f"`{key}`: {learner.import_path!r} is not a scikit-learn classifier."
    return None


def _semantic_problems(study: Study) -> Iterator[str]:
    settings, semantic = study.settings, study.settings.semantic
    size = max(semantic.sizes)
    if "sgmp" in semantic.mutations and (
        semantic.alphabet**size * semantic.classes > semantic.max_generations
    ):
        yield (
            f"`semantic.mutations`: sgmp cannot finish at n = {size}. It changes one of "
            f"{semantic.alphabet}^{size} inputs at a time, so mending even one row takes more than "
            f"`semantic.max_generations` = {semantic.max_generations:,}. Use smaller "
            "`semantic.sizes`, or a block mutation."
        )
    size = max(settings.theory.sgmp_sizes)
    if "theory" in settings.analyses and semantic.alphabet ** min(size, 64) > MOST_SGMP_INPUTS:
        yield (
            f"`theory.sgmp_sizes`: sgmp cannot finish at n = {size}. It changes one of "
            f"{semantic.alphabet}^{size} inputs at a time; the limit is {MOST_SGMP_INPUTS:,}."
        )


def _entry_problems(study: Study) -> Iterator[str]:
    options = dict(inspect.signature(read_table, eval_str=True).parameters)
    del options["path"]
    for name, count in Counter(data.name for data in study.datasets).items():
        if count > 1:
            yield f"`datasets`: two are called {name!r}. Give one of them another `name`."
    for data in study.datasets:
        if data.path is None and data.name not in (known := [*SOURCES, *BUILTIN]):
            yield (
                f"`datasets` has no {data.name!r}.{hint(data.name, known)} "
                "A file of your own is written {path: wine.csv, target: quality}."
            )
        if data.path and not data.path.is_file():
            yield f"`datasets`: there is no file {data.path}."
        for name, value in data.options.items():
            if name not in options:
                yield f"Unknown key `datasets.{name}`.{hint(name, [*options, 'name', 'path'])}"
                continue
            try:
                TypeAdapter(options[name].annotation).validate_python(value)
            except ValidationError as error:
                yield f"`datasets.{name}`: {error.errors()[0]['msg']}; got {value!r}."


def _data_problems(data: Dataset, study: Study) -> Iterator[str]:
    folds = study.settings.folds
    try:
        rows = data.n_rows
    except ValueError as error:
        yield str(error)
        return
    if folds > rows:
        yield f"`folds` is {folds}, but {data.name!r} has only {rows} rows with a class."
    # Each of the ten has a class of 50 rows or more, so it need not be downloaded to be checked.
    elif not (data.from_uci and folds <= 50) and folds > data.table[1].value_counts().max():
        yield (
            f"`folds` is {folds}, but no class of {data.name!r} has that many rows. "
            "Use fewer folds, or check that `target` names the class and not a measurement."
        )
