"""The layers from which the page joins a plan's graph, as `planner.wiring.wire` does."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

from prometheus_model.core.errors import InputError
from prometheus_model.core.graph import Node
from prometheus_model.data.hardware import PRECISIONS, Hardware, known_hardware
from prometheus_model.planner import wiring as planner
from prometheus_model.planner.limits import IMPOSSIBLE
from prometheus_model.planner.mixes import COMBINED
from prometheus_model.planner.plan_warnings import GUARD
from prometheus_model.planner.scenario import RATINGS, read_scenario
from prometheus_model.planner.scenario_files import RawScenario
from prometheus_model.training import model_shapes, step

from . import bars
from .program import Program
from .readout import SHOWN

_SITE = planner.site_graph().joined(bars.ON_THE_SITE)
_OWN = step.ON_THE_HARDWARE.joined(planner.ON_EACH_PLATFORM, bars.ON_EACH_PLATFORM)
del _OWN["step_time"]  # the page is always given it, or an MFU


def _subsets(names: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for size in range(len(names) + 1):
        yield from combinations(names, size)


_VARIATIONS = {
    names: {given: vary(given) for given in _subsets(names)}
    for names, vary in planner.VARIATIONS.items()
}


def _all_nodes() -> set[str]:
    """Each node on which anything in the page depends, in any variation."""
    layers = [_SITE, _OWN, *(graph for cases in _VARIATIONS.values() for graph in cases.values())]
    parts = (node for _, nodes in bars.BARS.values() for node in nodes.values())
    found: set[str] = set()
    new = {*SHOWN, *parts, GUARD, *(bound.need for bound in IMPOSSIBLE)}
    while new:
        found |= new
        new = {need for layer in layers for name in new for need in layer.feeding(name)} - found
    return found


ALL_NODES = _all_nodes()


def wiring(program: Program) -> dict[str, Any]:
    """The layers as JSON, without the nodes that only the step model needs."""

    def layer(nodes: Mapping[str, Node]) -> dict[str, Any]:
        return program.nodes({name: node for name, node in nodes.items() if name in ALL_NODES})

    def platform(hardware: Hardware) -> dict[str, Any]:
        peaks = {}
        for precision in PRECISIONS:
            with suppress(InputError):  # it has no such precision
                peaks[precision] = layer({"peak_flops": hardware.inputs(precision)["peak_flops"]})
        return {"title": hardware.title, "nodes": layer(hardware.fields), "peaks": peaks}

    def shape(model: str) -> dict[str, Any]:
        return layer(read_scenario(RawScenario({"model": model})).given)

    # The aliases of a platform share its fields, and its own name comes first.
    known = known_hardware()
    names = {a: next(n for n in known if known[n].fields is known[a].fields) for a in known}
    return {
        "site": layer(_SITE),
        "own": layer(_OWN),
        "itsGpus": program.node("gpus", planner.ITS_GPUS),
        "combined": {name: how for name, how in COMBINED.items() if name in _OWN}
        | dict.fromkeys(bars.SUMMED, "sum"),
        "variations": [
            {"names": names, "cases": {" ".join(given): layer(x) for given, x in cases.items()}}
            for names, cases in _VARIATIONS.items()
        ],
        "platforms": {name: platform(known[name]) for name in dict.fromkeys(names.values())},
        "platformNames": names,
        "ratings": sorted(RATINGS),
        "models": {model: shape(model) for model in model_shapes.presets()},
    }
