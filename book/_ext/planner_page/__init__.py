"""All that the planner in the page knows of clusters. `static/planner` evaluates and draws it."""

import json

from .advice import advice
from .form import form
from .graph import ALL_NODES, wiring
from .presets import presets
from .program import Program
from .readout import readout


def planner_data() -> str:
    """JavaScript that defines `PLANNER`, and the `LAWS` that its nodes refer to by number."""
    program = Program()
    data = wiring(program) | form(ALL_NODES) | readout() | advice(program) | presets()
    return f"{program.source()}\nconst PLANNER = {json.dumps(data, allow_nan=False)};"
