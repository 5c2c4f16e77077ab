"""Re-execute every chapter on every build, on all cores, while Sphinx reads those that are done."""

import multiprocessing
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ExtensionError

from . import runner


class _Execution:
    """The runs of the chapters in one build."""

    def __init__(self) -> None:
        self.pool = runner.workers()
        self.runs: dict[str, Future[str]] = {}

    def start(self, app: Sphinx, env: Any, *changes: object) -> list[str]:
        """Start every chapter, and mark all pages outdated, as the library may have changed."""
        for name in sorted(env.found_docs):  # the order in which Sphinx reads them
            path = Path(env.doc2path(name))
            if path.suffix == ".ipynb":
                self.runs[name] = self.pool.submit(runner.run, path)
        env.mystnb_config = env.mystnb_config.copy(execution_mode="off")
        return list(env.found_docs)

    def substitute(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Wait for a chapter's run, and have Sphinx read that in place of the stored notebook."""
        if name not in self.runs:
            return
        try:
            source[0] = self.runs[name].result(timeout=app.config.nb_execution_timeout)
        except runner.CellError as error:
            raise ExtensionError(str(error)) from None
        except TimeoutError:
            for process in multiprocessing.active_children():
                process.kill()
            raise ExtensionError(f"{name} ran for too long") from None
        if notices := list(runner.notices_in(nbformat.reads(source[0], as_version=4))):
            raise ExtensionError("\n".join([f"{name}.ipynb cannot be published:", *notices]))

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Stop the workers, and offer each chapter for download with its fresh outputs."""
        self.pool.shutdown(cancel_futures=True)
        if error is None:
            # Sphinx offers the tracked file for download, and its outputs may be older.
            for name, run in self.runs.items():
                download = Path(app.outdir) / "_sources" / f"{name}.ipynb"
                if download.exists():
                    download.write_text(run.result(), encoding="utf-8")


def take_over(app: Sphinx, config: Config) -> None:
    """Run the chapters here in place of MyST-NB, if the book asks for all to be run."""
    if config.nb_execution_mode == "force":
        execution = _Execution()
        app.connect("env-get-outdated", execution.start)
        app.connect("source-read", execution.substitute)
        app.connect("build-finished", execution.finish)
