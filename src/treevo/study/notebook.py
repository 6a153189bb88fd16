"""What a notebook opens: the study, with a place to show and save its prose, tables and figures."""

import ast
import base64
import html
import io
import os
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from treevo.files import write_whole
from treevo.study import style, tables, text
from treevo.study.analyses import Analysis, analysis
from treevo.study.config import load_settings, read_study_file
from treevo.study.errors import StudyError
from treevo.study.resolve import resolve_study
from treevo.study.settings import hint
from treevo.study.study import Study
from treevo.study.workflow.lock import TOKEN


@dataclass(frozen=True)
class Page:
    """One notebook's view of a study."""

    study: Study
    analysis: Analysis
    folder: Path

    def say(self, markdown: str) -> None:
        display(Markdown(markdown))

    def table(self, table: pd.DataFrame, name: str | None = None) -> None:
        """Show a table. With a name, save it too."""
        if name:
            self.save(table, name)
        if len(table):
            display({"text/html": tables.to_html(table), "text/plain": "A table"}, raw=True)

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Save a table without showing it."""
        _check_declared(name, self.analysis.tables)
        write_whole(self.folder / "tables" / f"{name}.csv", tables.to_csv(table))
        write_whole(self.folder / "tables" / f"{name}.tex", tables.to_latex(table))

    def figure(self, figure: Figure, name: str, description: str) -> None:
        """Save a figure and show it. The description stands in for it where it cannot be seen."""
        _check_declared(name, self.analysis.figures)
        style.plain_log_ticks(figure)
        if self.study.offline and self.analysis.uses_datasets:
            note = "Offline run on built-in data: not the paper's data sets"
            figure.text(1, 0, note, ha="right", va="top", color=style.VERMILION)
        images = {}
        for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", None)):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, metadata=metadata, bbox_inches="tight")
            images[suffix] = buffer.getvalue()
            write_whole(self.folder / "figures" / f"{name}.{suffix}", images[suffix])
        plt.close(figure)
        display(
            {"image/png": base64.b64encode(images["png"]).decode(), "text/plain": description},
            metadata={"image/png": {"alt": html.escape(description)}},
            raw=True,
        )


def open_page(name: str, study_file: str, **changes: Any) -> tuple[Study, Page]:
    """Open a study for one analysis. A change that is None keeps the study file's value."""
    _refuse_unknown_parameters()
    style.apply()
    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    root = next((up for up in (Path.cwd(), *Path.cwd().parents) if _is_root(up)), Path.cwd())
    sys.path.append(str(root))  # for a learner of the user's own
    layers = read_study_file(root / study_file), _given(changes)
    if TOKEN in os.environ:
        study = Study(load_settings(*layers, root=root), root)
        page = Page(study, analysis(name), study.folder)
    else:
        alone = {} if name in ("summary", "data") else {"analyses": [name]}
        study = resolve_study(*layers, alone, root=root, study_files=[root / study_file])
        # Changed parameters must not overwrite what the workflow made from the study file.
        page = Page(study, analysis(name), study.folder / "interactive")
        page.say(f"*Tables and figures go to {text.markdown(page.folder.relative_to(root))}.*")
        if study.offline:
            page.say(text.OFFLINE)
    return study, page


def _is_root(folder: Path) -> bool:
    return (folder / "Snakefile").is_file() or (TOKEN in os.environ and folder == Path.cwd())


def _given(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _given(value) if isinstance(value, Mapping) and key != "learners" else value
        for key, value in changes.items()
        if value is not None
    }


def _check_declared(name: str, declared: tuple[str, ...]) -> None:
    if name not in declared:
        raise StudyError(f"Add {name!r} to this analysis's plan.py.{hint(name, declared)}")


def _refuse_unknown_parameters() -> None:
    """papermill only warns of a misspelt parameter, which would then quietly change nothing."""
    shell = get_ipython()
    cells = shell.user_ns["In"] if shell else []
    for position, cell in enumerate(cells):
        if cell.startswith("# Parameters\n"):
            known = _assigned(cells[position - 1])
            for name in sorted(_assigned(cell) - known):
                raise StudyError(f"This notebook has no parameter {name!r}.{hint(name, known)}")


def _assigned(cell: str) -> set[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
