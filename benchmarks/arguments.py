"""The one argument that the benchmarks on real data share."""

import argparse
from pathlib import Path


def arff_files(description: str) -> list[Path]:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds the ten data sets as ARFF files")
    folder = parser.parse_args().folder
    if not (paths := sorted(folder.glob("*.arff"))):
        parser.error(f"{folder} holds no ARFF file")
    return paths
