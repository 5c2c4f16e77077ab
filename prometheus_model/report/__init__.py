"""What the book's chapters import beside the top level.

The names below are stable. The submodules, such as `plots`, `diagrams` and `studies`, serve the
book and may change with it.
"""

from ..audit import plots as audits  # noqa: F401
from ..charts.calculators import calculator
from ..charts.controls import Slider
from .captions import figure
from .derivations import agrees
from .pasting import formulas, glue
from .prose import load_ipython_extension as load_ipython_extension
from .prose import plain, rounded
from .tables import published, stated, table, verdicts
from .what_if import inputs

__all__ = [
    "Slider",
    "agrees",
    "calculator",
    "figure",
    "formulas",
    "glue",
    "inputs",
    "plain",
    "published",
    "rounded",
    "stated",
    "table",
    "verdicts",
]
