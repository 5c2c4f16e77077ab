"""Give each page only the scripts and style sheets that it uses."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

# A pattern for a file's name or an inline script, and one for the markup that needs it.
_NEEDED_BY = {
    "mathjax": r'class="[^"]*\bmath\b',
    "copybutton|clipboard": r'class="highlight"',
    "togglebutton|toggleHint|toggleOpen": r'class="[^"]*(?<![\w-])(toggle|dropdown)[ "]',
    "design-tabs": r'class="sd-tab-set',
    "thebe": r"(?!)",  # Jupyter Book always loads it, and it throws when it is not configured
}
_THEBE = re.compile(
    r'<script type="text/x-thebe-config">.*?</script>\s*<script>kernelName.*?</script>', re.S
)


def _without_scripts(html: str, names: str) -> str:
    """Some HTML without the script tags whose file names match a pattern."""
    return re.sub(rf'<script [^>]*src="[^"]*({names})\.js[^>]*></script>', "", html)


def add_templates(app: Sphinx, config: Config) -> None:
    """Have Sphinx use the page layout in `templates`."""
    config.templates_path = [*config.templates_path, str(Path(__file__).parent / "templates")]


def prune(app: Sphinx, page: str, template: str, context: Any, doctree: object) -> None:
    """Drop the scripts and style sheets that nothing on a page needs."""
    body = context["body"] = _THEBE.sub("", context.get("body", ""))
    context["without_scripts"] = _without_scripts
    unused = "|".join(name for name, markup in _NEEDED_BY.items() if not re.search(markup, body))
    for files in (context["script_files"], context["css_files"]):
        files[:] = [f for f in files if not re.search(unused, f"{f.filename}{f.attributes}", re.I)]
