"""How autodoc lays out the Python reference."""

from sphinx.application import Sphinx
from sphinx.config import Config


def configure_api(app: Sphinx, config: Config) -> None:
    """Set how autodoc lays out the Python reference."""
    config.autodoc_typehints, config.autodoc_member_order = "none", "bysource"
    config.default_role, config.toc_object_entries_show_parents = "code", "hide"
    config.add_module_names, config.napoleon_use_rtype = False, False
    config.napoleon_use_ivar = True
    # A parameter's type is given in words, such as "path or DataFrame".
    config.nitpick_ignore_regex = [*config.nitpick_ignore_regex, ("py:class", ".*")]
