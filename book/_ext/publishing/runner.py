"""Run a notebook in this process, which spares it a kernel and the imports of a fresh Python."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data
from IPython.utils.capture import capture_output
from traitlets.config import Config

from prometheus_model.report.output import STALE


class CellError(Exception):
    """A cell raised, or a sentence failed its check. The message says which."""


class _ShowResult(DisplayHook):
    """Display a cell's last value in every format, where a terminal would print it."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        publish_display_data(format_dict, md_dict)


def _outputs(captured: Any) -> Iterator[dict[str, Any]]:
    """What a cell printed and displayed, as a notebook's outputs."""
    for name in ("stdout", "stderr"):
        if text := getattr(captured, name):
            yield {"output_type": "stream", "name": name, "text": text}
    for shown in captured.outputs:
        yield {"output_type": "display_data", "data": shown.data, "metadata": shown.metadata or {}}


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
        cell.execution_count, cell.outputs = count, nbformat.from_dict(list(_outputs(captured)))
    if notices := list(notices_in(notebook)):
        raise CellError("\n".join([f"{path.name} cannot be published:", *notices]))
    return str(nbformat.writes(notebook))
