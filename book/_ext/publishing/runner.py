"""Run a chapter in a forked process, for the build and for `make refresh`.

With nbclient, each chapter waits for a kernel and its imports, and the build takes over twice as
long. nbval then runs the same cells in a real kernel, against what this has stored.
"""

import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data
from IPython.utils.capture import capture_output
from traitlets.config import Config

from prometheus_model.report.output import STALE

_RESULT = {"is_result": True}  # marks a cell's last value among what it displayed


class CellError(Exception):
    """A cell raised. The message says which."""


class _ShowResult(DisplayHook):
    """Display a cell's last value in every format, where a terminal would print it."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        publish_display_data(format_dict, md_dict, transient=_RESULT)


def _outputs(captured: Any, count: int) -> Iterator[dict[str, Any]]:
    """What a cell printed and displayed, as a notebook's outputs."""
    for name in ("stdout", "stderr"):
        if text := getattr(captured, name):
            yield {"output_type": "stream", "name": name, "text": text}
    for shown in captured.outputs:
        output = {"output_type": "display_data", "data": shown.data}
        if shown.transient == _RESULT:
            output |= {"output_type": "execute_result", "execution_count": count}
        yield output | {"metadata": shown.metadata or {}}


def notices_in(notebook: Any) -> Iterator[str]:
    """Every notice in a notebook's outputs."""
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            yield from output.get("metadata", {}).get(STALE, ())


def run(path: Path) -> str:
    """The notebook with fresh outputs, as JSON. It uses up the process: call it once in each."""
    notebook = nbformat.read(path, as_version=4)
    os.chdir(path.parent)
    sys.path.insert(0, "")  # as in a kernel
    shell: Any = InteractiveShell.instance(
        config=Config(HistoryManager={"enabled": False}),
        colors="nocolor",
        displayhook_class=_ShowResult,
    )
    shell.display_formatter.active_types = shell.display_formatter.format_types
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), start=1):
        with capture_output() as captured:
            result = shell.run_cell(cell.source, store_history=True)
        if not result.success:
            raise CellError(f"code cell {count} of {path.name} failed\n{captured.stdout}")
        cell.execution_count = count
        cell.outputs = nbformat.from_dict(list(_outputs(captured, count)))
    return str(nbformat.writes(notebook))


def workers() -> ProcessPoolExecutor:
    """Workers that each run one chapter, forked from a preloaded process where possible."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return ProcessPoolExecutor(max_tasks_per_child=1)
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.preload"])
    # In Python 3.11 the server ignores `sys.path`, and would skip the preload in silence.
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    forkserver.ensure_running()  # it gets ready while Sphinx does
    return ProcessPoolExecutor(mp_context=context, max_tasks_per_child=1)
