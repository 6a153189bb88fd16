"""Digests of code and values, which decide whether a stored run is still the run that is wanted."""

import ast
import hashlib
import json
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from treevo.files import PACKAGE, source_digest

LEARNERS = {
    "gp": "treevo.GPTreeClassifier",
    "semantic": "treevo.SemanticTreeClassifier",
    "pareto": "treevo.ParetoTreeClassifier",
}
_IMPORTED_LATE = {"datasets/reading.py": ["treevo.datasets.workbook"]}


def digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda item: item.fingerprint)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def imported_sources(module: str) -> frozenset[str]:
    """The files of treevo that a module's top-level imports reach, and each learner's folder.

    An import inside a function is not followed: that is how `Tree` reaches its drawing code.
    """
    found: set[str] = set()
    pending = [module]
    while pending:
        package, *parts = pending.pop().split(".")
        source = "/".join(parts) + ".py"
        if package != "treevo" or source in found or not (PACKAGE / source).is_file():
            continue
        found |= {source, parts[0]} if parts[0] in LEARNERS else {source}
        pending += _IMPORTED_LATE.get(source, [])
        for statement in ast.parse((PACKAGE / source).read_bytes()).body:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                pending.append(statement.module)
                pending += [f"{statement.module}.{alias.name}" for alias in statement.names]
    return frozenset(found)


@cache
def code_digest(module: str) -> str:
    """Changes with the code that a module runs. For another package: its version and that file."""
    if module.startswith("treevo."):
        return source_digest(*sorted(imported_sources(module)))
    file = getattr(import_module(module), "__file__", None)
    version = getattr(sys.modules[module.partition(".")[0]], "__version__", None)
    return digest([str(version), file and hashlib.sha256(Path(file).read_bytes()).hexdigest()])
