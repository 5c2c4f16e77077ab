"""Serve the package, the chapters and the citation, so that a reader needs nothing but the site."""

import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Put a wheel, the citation and a zip of every page's source in the site's `downloads`."""
    project, site = Path(app.srcdir), Path(app.outdir)
    if error is not None or not (project / "pyproject.toml").exists():
        return
    folder = site / "downloads"
    folder.mkdir(exist_ok=True)
    list(WheelBuilder(str(project)).build(directory=str(folder)))
    shutil.copy(project / "CITATION.cff", folder)
    with ZipFile(folder / "prometheus-derived.zip", "w", ZIP_DEFLATED) as archive:
        for page in sorted(app.env.found_docs):
            name = Path(app.env.doc2path(page, False)).as_posix()
            archive.write(site / "_sources" / name, f"prometheus-derived/{name}")
