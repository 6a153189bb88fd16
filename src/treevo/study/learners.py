"""A classifier named by import path, with the parameters that a study gives it."""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

from treevo.study.fingerprint import LEARNERS, learner_of

GP = LEARNERS["treevo.gp"]
HOOKS = ("fitness", "selection")  # a GP's, which a study file names by import path


def imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def _hook(named: str | Mapping[str, Any]) -> Any:
    """A function or object by its import path, or a class with the parameters to make one."""
    if isinstance(named, Mapping) and not {"class"} <= {*named} <= {"class", "parameters"}:
        raise ValueError(f"a hook is an import path, or `class` with `parameters`; got {named!r}.")
    try:
        found = imported(_path(named))
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import the hook {_path(named)!r}: {error}.") from None
    parameters = named.get("parameters", {}) if isinstance(named, Mapping) else {}
    return found(**parameters) if inspect.isclass(found) else found


def _path(named: str | Mapping[str, Any]) -> str:
    return named if isinstance(named, str) else str(named["class"])


@dataclass(frozen=True, eq=False)
class Learner:
    """`tune` maps parameters to values to choose among by inner cross-validation."""

    import_path: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, list[Any]] = field(default_factory=dict)
    raw: bool = False

    @cached_property
    def factory(self) -> Any:
        return imported(self.import_path)

    def is_a(self, path: str) -> bool:
        """Whether it is that class or a subclass. What cannot be imported is neither."""
        try:
            return self.import_path == path or issubclass(self.factory, imported(path))
        except (ImportError, AttributeError, ValueError, TypeError):
            return False

    @property
    def is_treevos(self) -> bool:
        return any(module in LEARNERS for module in self.modules)

    @property
    def takes_raw_columns(self) -> bool:
        return self.raw or self.is_treevos

    def takes(self, name: str) -> bool:
        known = inspect.signature(self.factory).parameters
        return name in known or any(each.kind is each.VAR_KEYWORD for each in known.values())

    @cached_property
    def hooks(self) -> dict[str, Any]:
        given = {name: self.parameters.get(name) for name in HOOKS}
        named = {name: each for name, each in given.items() if isinstance(each, str | Mapping)}
        return {name: _hook(each) for name, each in named.items() if self.is_a(GP)}

    @cached_property
    def modules(self) -> list[str]:
        """Where its hooks, its class and those that it inherits from are defined."""
        hooks = [hook if inspect.isfunction(hook) else type(hook) for hook in self.hooks.values()]
        kinds = [*self.factory.__mro__, *hooks]
        named = [_path(self.parameters[name]).rpartition(".")[0] for name in self.hooks]
        homes = dict.fromkeys(map(learner_of, [*(each.__module__ for each in kinds), *named]))
        return [home for home in homes if home.partition(".")[0] not in sys.stdlib_module_names]

    @cached_property
    def fingerprint(self) -> Any:
        # Naming a default changes nothing, so two analyses that mean the same run share it.
        own = self.import_path in LEARNERS.values()
        defaults = self.build(0).get_params(deep=False) if own else {}
        return [
            self.import_path,
            {name: repr(value) for name, value in {**defaults, **self.parameters}.items()},
            repr(dict(self.tune)),
            self.takes_raw_columns,
            "random_state" in self.parameters,  # `build(0)` looks the same as a fixed seed of 0
        ]

    def build(self, seed: int) -> Any:
        from sklearn.base import clone  # slow to import, and a notebook seldom needs it

        estimator = clone(self.factory(**{**self.parameters, **self.hooks}))
        if "random_state" in estimator.get_params() and "random_state" not in self.parameters:
            estimator.set_params(random_state=seed)
        return estimator

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self.import_path, self.parameters, self.tune, self.raw)
