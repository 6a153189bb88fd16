"""A classifier named by import path, with the parameters that a study gives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

from sklearn.base import clone

from treevo.study.fingerprint import code_digest


@dataclass(frozen=True, eq=False)
class Learner:
    """`tune` maps parameters to values to choose among by inner cross-validation."""

    import_path: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, list[Any]] = field(default_factory=dict)
    raw: bool = False

    @cached_property
    def factory(self) -> Any:
        module, _, name = self.import_path.rpartition(".")
        return getattr(import_module(module), name)

    @property
    def takes_raw_columns(self) -> bool:
        return self.raw or self.import_path.startswith("treevo.")

    @cached_property
    def fingerprint(self) -> Any:
        # Naming a default changes nothing, so two analyses that mean the same run share it.
        parameters = self.build(0).get_params(deep=False) | dict(self.parameters)
        return [
            self.import_path,
            code_digest(self.factory.__module__),
            {name: repr(parameters[name]) for name in parameters if self._matters(name)},
            repr(dict(self.tune)),
            self.takes_raw_columns,
            "random_state" in self.parameters,  # `build(0)` looks the same as a fixed seed of 0
        ]

    def build(self, seed: int) -> Any:
        estimator = clone(self.factory(**self.parameters))
        if "random_state" in estimator.get_params() and "random_state" not in self.parameters:
            estimator.set_params(random_state=seed)
        return estimator

    def _matters(self, name: str) -> bool:
        return name in self.parameters or self.import_path.startswith("treevo.")
