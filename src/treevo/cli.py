"""The `treevo` command, which lays out a study in a folder of the user's choice."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from treevo import __version__
from treevo.files import project_root, write_whole

_PROJECT_FILES = (
    "Snakefile",
    "notebooks/*.ipynb",
    "config/**/*.yaml",
    "profiles/*/config.yaml",
    "data/README.md",
)


def init(folder: Path) -> None:
    """Write each project file that the folder lacks. A file that is there stays as it is."""
    root = project_root()
    written = 0
    for source in sorted(path for pattern in _PROJECT_FILES for path in root.glob(pattern)):
        target, content = folder / source.relative_to(root), source.read_bytes()
        if not (target.exists() or target.is_symlink()):
            write_whole(target, content)
            written += 1
        elif not target.is_file() or target.read_bytes() != content:
            print(f"Kept your {target}, which differs from treevo's.")
    print(f"Wrote {written} files. Run the study with:")
    print(f"    cd {shlex.quote(str(folder))} && snakemake --cores 8")
    if not find_spec("snakemake"):
        print("That needs treevo's `study` extra, which is not installed here.")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="treevo", description="Evolved classification trees.")
    parser.add_argument("--version", action="version", version=f"treevo {__version__}")
    summary = "write the Snakefile, notebooks and configs into a folder, overwriting nothing"
    command = parser.add_subparsers(dest="command", required=True).add_parser("init", help=summary)
    command.add_argument("folder", type=Path, metavar="DIR")
    try:
        init(parser.parse_args(arguments).folder)
    except OSError as error:
        sys.exit(f"treevo init: {error}")
