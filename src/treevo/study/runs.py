"""A run: one call of an experiment, whose tidy rows are stored under a digest of all it depends on.

So a finished run is never repeated, and a changed setting, learner or data file is never missed.
"""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from treevo.files import write_whole
from treevo.study.data import Dataset
from treevo.study.fingerprint import code_digest, digest
from treevo.study.learners import Learner


@dataclass(frozen=True, eq=False)
class Run:
    """`experiment(**arguments)`, where an argument is a plain value, Dataset, Learner or Run.

    A Run as an argument is synthetic data: the experiment receives its rows.
    `labels` become columns when the rows are read, and can change without repeating the run.
    `seconds` is a rough cost, used only to pack runs into jobs.
    A `timed` run has the machine to itself.
    """

    experiment: Callable[..., pd.DataFrame]
    arguments: Mapping[str, Any]
    labels: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.1
    timed: bool = False

    @cached_property
    def fingerprint(self) -> str:
        code = code_digest(self.experiment.__module__), self.experiment.__name__, _versions()
        return digest([code, dict(self.arguments), self.timed])

    @cached_property
    def file_name(self) -> str:
        readable = [re.sub(r"[^A-Za-z0-9-]+", "_", data.name)[:40] for data in self.given(Dataset)]
        stem = "-".join([*readable, self.fingerprint])
        return f"{self.experiment.__name__}/{stem}.csv.gz"

    def given(self, kind: type) -> list[Any]:
        return [value for value in self.arguments.values() if isinstance(value, kind)]


@dataclass(frozen=True)
class Store:
    """Runs on disk. gzip's own checksum tells a damaged file, which is then made again."""

    folder: Path
    synthetic: Path

    def holds(self, run: Run) -> bool:
        return self._content(run) is not None

    def ensure(self, run: Run) -> bytes:
        if content := self._content(run):
            return content
        arguments = {
            name: self.generated.rows(value) if isinstance(value, Run) else value
            for name, value in run.arguments.items()
        }
        settings = json.dumps(dict(run.arguments), default=_described)
        rows = run.experiment(**arguments).assign(settings=settings)
        content = rows.to_csv(index=False, lineterminator="\n").encode()
        write_whole(self.folder / run.file_name, gzip.compress(content, 6, mtime=0))
        return content

    def rows(self, run: Run) -> pd.DataFrame:
        rows = pd.read_csv(
            io.BytesIO(self.ensure(run)),
            usecols=lambda name: name != "settings",
            keep_default_na=False,
            na_values=[""],
        )
        return rows.assign(**run.labels)

    @property
    def generated(self) -> "Store":
        return Store(self.synthetic, self.synthetic)

    def _content(self, run: Run) -> bytes | None:
        try:
            return gzip.decompress((self.folder / run.file_name).read_bytes()) or None
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return None


@cache
def _versions() -> list[str]:
    """The packages whose random streams or algorithms decide a result."""
    return [version(name) for name in ("numpy", "numba", "scikit-learn")]


def _described(value: Dataset | Learner | Run) -> Any:
    if isinstance(value, Learner):
        return {"class": value.import_path, "parameters": value.parameters, "tune": value.tune}
    return value.name if isinstance(value, Dataset) else value.file_name
