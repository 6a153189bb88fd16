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


def imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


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
    def modules(self) -> list[str]:
        """Where its class and those that it inherits from are defined."""
        homes = dict.fromkeys(learner_of(base.__module__) for base in self.factory.__mro__)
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

        estimator = clone(self.factory(**self.parameters))
        if "random_state" in estimator.get_params() and "random_state" not in self.parameters:
            estimator.set_params(random_state=seed)
        return estimator

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self.import_path, self.parameters, self.tune, self.raw)
