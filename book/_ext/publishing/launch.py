"""How to run each chapter, with Binder and Colab if the build is told where the repository is."""

import os
import re
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

_GITHUB = "https://github.com/"
_INSTALLING = "docs/installing"


@dataclass(frozen=True)
class Repository:
    """Where the book's source is published, and at which revision."""

    address: str
    revision: str

    def launchers(self, notebook: str) -> dict[str, str]:
        """The address at which each service opens a notebook. Colab reads only from GitHub."""
        revision = quote(self.revision, safe="")
        name = self.address.removeprefix(_GITHUB)
        on_github = name != self.address
        source = f"gh/{name}" if on_github else f"git/{quote(self.address, safe='')}"
        binder = f"https://mybinder.org/v2/{source}/{revision}?urlpath=lab/tree/{notebook}"
        colab = f"https://colab.research.google.com/github/{name}/blob/{revision}/{notebook}"
        return {"Binder": binder, "Colab": colab} if on_github else {"Binder": binder}

    def note(self, notebook: str) -> str:
        """How to run a chapter. Colab fetches the notebook alone, without the package."""
        links = self.launchers(notebook)
        services = " or ".join(f'<a href="{escape(url)}">{name}</a>' for name, url in links.items())
        where = "On Colab, or in a downloaded copy" if "Colab" in links else "In a downloaded copy"
        install = escape(f"%pip install git+{self.address}@{self.revision}")
        return (
            f"<p>Or open it on {services}. Binder has the package already. "
            f"{where}, first run this in a new cell:</p><p><code>{install}</code></p>"
        )


def repository() -> Repository | None:
    """The repository that `BOOK_REPOSITORY` and `BOOK_REVISION` name, if any."""
    address = os.environ.get("BOOK_REPOSITORY", "").rstrip("/").removesuffix(".git")
    if not address:
        return None
    if not re.fullmatch(r"https://[\w.:-]+(/[\w.~-]+)+", address):
        raise ConfigError("BOOK_REPOSITORY must look like https://example.org/owner/name")
    return Repository(address, os.environ.get("BOOK_REVISION") or "main")


def note_for(app: Sphinx, page: str, context: dict[str, Any]) -> str:
    """The HTML that goes under a page's title: how to run it, or where the source is."""
    source = repository()
    if page == _INSTALLING and source:
        address = escape(source.address)
        return f'<p>The source is at <a href="{address}">{address}</a>.</p>'
    if context.get("page_source_suffix") != ".ipynb":
        return ""
    ways = source.note(f"{page}.ipynb") if source else ""
    if _INSTALLING in app.env.found_docs:
        guide, path = context["pathto"](_INSTALLING), context["pathto"]("_sources", 1)
        ways = (
            f'<p><a href="{path}/{page}.ipynb" download>Download its notebook</a>, '
            f'<a href="{guide}">install the package</a>, and open it in JupyterLab.</p>{ways}'
        )
    return f'<details class="pm-launch"><summary>Run this page</summary>{ways}</details>'


def add_buttons(app: Sphinx, page: str, template: str, context: Any, doctree: object) -> None:
    """Put a menu of Binder and Colab links in a chapter's header."""
    source = repository()
    if source is None or context.get("page_source_suffix") != ".ipynb":
        return
    icons = {"Binder": "logo_binder.svg", "Colab": "logo_colab.png"}
    buttons = [
        {"type": "link", "text": name, "url": url, "icon": f"_static/images/{icons[name]}"}
        for name, url in source.launchers(f"{page}.ipynb").items()
    ]
    group = {"type": "group", "label": "launch-buttons", "icon": "fas fa-rocket"}
    context["header_buttons"].insert(0, group | {"tooltip": "Run this chapter", "buttons": buttons})
