"""Run a notebook in this process, which spares it a kernel and the imports of a fresh Python."""

import os
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config


class CellError(Exception):
    """A cell raised. The message holds IPython's traceback."""


def run(path: Path) -> str:
    """The notebook with fresh outputs, as JSON. It uses up the process: call it once in each."""
    notebook = nbformat.read(path, as_version=4)
    os.chdir(path.parent)
    shell: Any = InteractiveShell.instance(
        config=Config(HistoryManager={"enabled": False}), colors="nocolor"
    )
    shell.display_formatter.active_types = shell.display_formatter.format_types
    new_output = nbformat.v4.new_output
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), start=1):
        with capture_output() as captured:
            result = shell.run_cell(cell.source, store_history=True)
        if not result.success:
            raise CellError(f"code cell {count} of {path.name} failed\n{captured.stdout}")
        printed = {"stdout": captured.stdout, "stderr": captured.stderr}
        cell.execution_count = count
        cell.outputs = [
            *(new_output("stream", name=name, text=text) for name, text in printed.items() if text),
            *(new_output("display_data", o.data, metadata=o.metadata) for o in captured.outputs),
        ]
    return str(nbformat.writes(notebook))
