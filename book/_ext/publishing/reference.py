"""What the reference pages need from a build: the ledger's downloads, and the API's settings."""

import json

from sphinx.application import Sphinx
from sphinx.config import Config

from prometheus_model.audit import verify
from prometheus_model.tables.writing import csv_text


def ledger_files() -> dict[str, str]:
    """The text of the ledger's downloads, by file name."""
    rows = [check.to_dict() for check in verify().values()]
    return {"ledger.json": json.dumps(rows, indent=2), "ledger.csv": "\ufeff" + csv_text(rows)}


def configure_api(app: Sphinx, config: Config) -> None:
    """Set how autodoc lays out the Python reference."""
    config.autodoc_typehints, config.autodoc_member_order = "none", "bysource"
    config.default_role, config.toc_object_entries_show_parents = "code", "hide"
    config.add_module_names, config.napoleon_use_rtype = False, False
    config.napoleon_use_ivar = True
    # A parameter's type is given in words, such as "path or DataFrame".
    config.nitpick_ignore_regex = [*config.nitpick_ignore_regex, ("py:class", ".*")]
