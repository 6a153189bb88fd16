"""The UCI data sets that can be fetched by name, as listed in data/sources.csv."""

import csv
from dataclasses import dataclass

from treevo.files import project_root


@dataclass(frozen=True)
class Source:
    name: str
    rows: int
    features: int
    large: bool  # if not, it is one of the ten of Karakatič et al. (2017)
    sha256: str  # of the bytes at `url`
    table_digest: str  # of the parsed table, for a copy whose bytes differ
    url: str
    openml_url: str


def _listed() -> dict[str, Source]:
    with (project_root() / "data" / "sources.csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return {
        name: Source(name, int(count), int(features), large == "true", *rest)
        for name, count, features, large, *rest in rows
    }


SOURCES = _listed()
