"""Give each page only the scripts and style sheets that it uses."""

import re
from pathlib import Path
from typing import Any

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
    return re.sub(rf'<script [^>]*src="[^"]*({names})\.js[^>]*></script>', "", html)


def _add_templates(app: Any, config: Any) -> None:
    config.templates_path = [*config.templates_path, str(Path(__file__).parent / "templates")]


def _prune(app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    body = context["body"] = _THEBE.sub("", context.get("body", ""))
    context["without_scripts"] = _without_scripts
    unused = "|".join(name for name, markup in _NEEDED_BY.items() if not re.search(markup, body))
    for files in (context["script_files"], context["css_files"]):
        files[:] = [f for f in files if not re.search(unused, f"{f.filename}{f.attributes}", re.I)]


def setup(app: Any) -> dict[str, bool]:
    app.connect("config-inited", _add_templates)
    app.connect("html-page-context", _prune, priority=900)
    return {"parallel_read_safe": True}
