"""Keep the released addresses of chapters that are now sections of others."""

import shutil
from html import escape
from pathlib import Path

from sphinx.application import Sphinx

from prometheus_model.report.citations import bibliography

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta http-equiv="refresh" content="0; url={address}"><link rel="icon" href="data:,">
<p>This subject is now part of <a href="{address}">{title}</a>.</p></html>
"""


def write_old_addresses(app: Sphinx, error: Exception | None) -> None:
    """Write a redirect and a download at the old address of each chapter that has moved."""
    if error is not None:
        return
    site = Path(app.outdir)
    for old, section in app.config.moved_chapters.items():
        new, anchor = section.split("#")
        if new in app.env.found_docs:
            address = f"{app.builder.get_relative_uri(old, new)}#{anchor}"
            page = _PAGE.format(title=escape(app.env.titles[new].astext()), address=address)
            (site / f"{old}.html").write_text(page, encoding="utf-8")
            shutil.copy(site / f"_sources/{new}.ipynb", site / f"_sources/{old}.ipynb")
    if "book/bibliography" in app.env.found_docs:  # it was released as a Markdown download
        text = f"# Bibliography\n\n{bibliography().bundle['text/markdown']}\n"
        (site / "_sources/book/bibliography.md").write_text(text, encoding="utf-8")
