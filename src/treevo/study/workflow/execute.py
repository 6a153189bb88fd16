"""Executing a notebook with papermill, and exporting it as a page that needs no network."""

import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbconvert import HTMLExporter

from treevo.files import write_whole
from treevo.study import text
from treevo.study.errors import StudyError
from treevo.study.workflow import layout


class _OwnKernel(AsyncKernelManager):
    """This environment's Python, whatever kernels the user has, and without a race for ports."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        if sys.platform != "win32":
            self._sockets = tempfile.TemporaryDirectory(dir="/tmp")  # socket paths must be short
            self.transport, self.ip = "ipc", f"{self._sockets.name}/kernel"


def execute(source: Path, folder: Path) -> None:
    """Runs in `logs`, since Snakemake deletes a failed job's outputs, traceback and all."""
    cells = nbformat.read(source, as_version=4).cells
    if not any("parameters" in cell.metadata.get("tags", ()) for cell in cells):
        raise StudyError(f"{source} has no cell tagged `parameters`.")
    log = folder / "logs" / source.name
    log.parent.mkdir(parents=True, exist_ok=True)
    try:
        notebook = papermill.execute_notebook(
            source,
            log,
            parameters={"study_file": (folder / layout.CONFIG).as_posix()},
            kernel_name="python3",
            kernel_manager_class=f"{__name__}._OwnKernel",
            progress_bar=False,
            start_timeout=600,
        )
    except papermill.PapermillExecutionError as error:
        raise StudyError(
            f"{source} failed with {error.ename}: {error.evalue}\n"
            f"It is kept, with its traceback, in {log}."
        ) from None
    except DeadKernelError:
        raise StudyError(
            f"The kernel of {source} died, perhaps for lack of memory. Run the same command "
            f"again. The notebook is kept, as far as it got, in {log}."
        ) from None
    record = json.loads((folder / layout.PROVENANCE).read_bytes())
    _unlink_others(notebook, record["notebooks"])
    if record["offline"]:
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell(text.OFFLINE))
    _drop_bookkeeping(notebook)
    write_whole(folder / "notebooks" / source.name, nbformat.writes(notebook) + "\n")
    write_whole(folder / "notebooks" / f"{source.stem}.html", _html(notebook))


def title(notebook: Any) -> str:
    headings = (re.match(r"# (.+)", cell.source) for cell in notebook.cells)
    return next((match[1] for match in headings if match), "Untitled")


def _unlink_others(notebook: Any, present: list[str]) -> None:
    """A link to a notebook that this study leaves out becomes plain text."""
    link = re.compile(r"\[([^\]]+)\]\(([\w-]+)\.ipynb\)")
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        cell.source = link.sub(lambda found: found[0 if found[2] in present else 1], cell.source)


def _drop_bookkeeping(notebook: Any) -> None:
    """Clock times and paths would make two equal runs differ."""
    notebook.metadata.pop("papermill", None)
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)


def _html(notebook: Any) -> str:
    exporter = HTMLExporter(
        mathjax_url="",
        require_js_url="",
        mermaid_js_url="",
        mermaid_layout_elk_js_url="",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title(notebook)}})
    page = re.sub(r"<script\b.*?</script>", "", page, flags=re.DOTALL)
    page = page.replace("</head>", "<style>main{max-width:72rem;margin:auto}</style></head>", 1)
    return re.sub(r'(href="[\w-]+)\.ipynb', r"\1.html", page)
