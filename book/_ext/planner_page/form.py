"""What a reader may set in the page."""

from collections.abc import Collection
from typing import Any

from prometheus_model.charts.fields import page_field
from prometheus_model.core.variable import COUNT, FRACTION, POSITIVE, Variable
from prometheus_model.data.example_jobs import EXAMPLE_JOBS
from prometheus_model.data.hardware import PRECISIONS, RESIZING
from prometheus_model.data.names import ALIASES
from prometheus_model.models.planning import counts
from prometheus_model.planner import targets
from prometheus_model.planner.explanations import shown_unit
from prometheus_model.planner.inputs import GROUPS, INPUTS, OF_ONE_SIZE, SIZES, TABLES, WORDS
from prometheus_model.planner.platforms import MAX_MIX
from prometheus_model.planner.results import result_named
from prometheus_model.planner.scenario_files import FORMAT_VERSION, RIVALS
from prometheus_model.training.search import LAYOUT

# The inputs that show at first, with labels shorter than their meanings.
_FIRST = {
    "active_gpus": "Active GPUs",
    "gpu_mtbi": "GPU time to an interruption (MTBI)",
    "parameters": "Parameters",
    "active_parameters": "Parameters active for a token",
    "tokens": "Tokens to train on",
    "mfu": "Share of the peak in use (MFU)",
}
# The results for which the number of GPUs can be found, each with a value to start from.
_TARGETS = {
    "site_power": ("Most for a site's power", "1 GW"),
    "rack_power": ("Most for the racks' power", "100 MW"),
    "racks": ("Most for so many racks", "1,000"),
    "provisioned_gpus": ("Most for a total with spares", "100k"),
    "goodput": ("Most that keep a goodput", "90%"),
    "training_time": ("Fewest for a deadline", "30 days"),
}


def _input(name: str) -> dict[str, Any]:
    variable = INPUTS[name].variable
    label = _FIRST.get(name, variable.meaning)
    return page_field(variable, shown_unit(name, variable)) | {"label": label}


def _target(node: str, label: str, start: str) -> dict[str, Any]:
    result = result_named(node)
    allowed = {"": COUNT, "%": FRACTION}.get(result.shown_in, POSITIVE)
    return page_field(Variable(node, "x", result.shown_in, label, allowed)) | {
        "label": label,
        "start": start,
        "fieldName": result.name,
        "fieldUnit": result.unit,
        "isFloor": result.more_is_better,
        "wantsFewest": node in targets.GAINS,
    }


def form(nodes: Collection[str]) -> dict[str, Any]:
    """The inputs as JSON, without those that are not among the page's `nodes`."""
    inputs = {name: _input(name) for name in INPUTS if name in nodes and name not in LAYOUT}
    return {
        "inputs": inputs,
        "first": list(_FIRST),
        "groups": {
            heading.capitalize(): [name for name in group if name in inputs and name not in _FIRST]
            for heading, group in GROUPS.items()
        },
        "names": [*INPUTS, *WORDS, *TABLES],
        "aliases": ALIASES,
        "rivals": RIVALS,
        "sizes": SIZES,
        "ofOneSize": OF_ONE_SIZE,
        "precisions": list(PRECISIONS),
        "usualModel": EXAMPLE_JOBS["Dense"]["model"],
        "resizing": sorted(RESIZING),
        "share": page_field(counts.share, "%"),
        "maxMix": MAX_MIX,
        "targets": {node: _target(node, *texts) for node, texts in _TARGETS.items()},
        "solver": {
            "trials": targets.GPU_TRIALS.astype(int).tolist(),
            "reserveSteps": targets.RESERVE_STEPS,
            "nearTrials": targets.NEAR_TRIALS,
            "zooms": targets.ZOOMS,
        },
        "formatVersion": FORMAT_VERSION,
    }
