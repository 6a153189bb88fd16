"""The `treevo` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from treevo import __version__
from treevo.folders import init


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="treevo", description="Evolved classification trees.")
    parser.add_argument("--version", action="version", version=f"treevo {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    summary = "write the Snakefile, notebooks, workflow and configs into a folder"
    command = commands.add_parser("init", help=summary)
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument(
        "--upgrade",
        action="store_true",
        help="replace the files of an earlier treevo, and set aside those that you edited",
    )
    command.set_defaults(run=lambda given: init(given.folder, given.upgrade))

    given = parser.parse_args(arguments)
    try:
        given.run(given)
    except OSError as error:
        sys.exit(f"treevo {given.command}: {error}")
