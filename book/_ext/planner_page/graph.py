"""The layers from which the page joins a plan's graph, as `planner.wiring.wire` does."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

from prometheus_model.core.errors import InputError
from prometheus_model.core.graph import Given, Graph, Node
from prometheus_model.data.hardware import (
    FOR_TIMING,
    PRECISIONS,
    RESIZING,
    Hardware,
    known_hardware,
)
from prometheus_model.models import symbols
from prometheus_model.planner import wiring as planner
from prometheus_model.planner.limits import IMPOSSIBLE, LOST
from prometheus_model.planner.mixes import COMBINED
from prometheus_model.planner.plan_warnings import GUARD, REMARKS
from prometheus_model.planner.scenario import read_scenario
from prometheus_model.planner.scenario_files import RawScenario
from prometheus_model.training import model_shapes

from . import bars
from .program import Program
from .readout import SHOWN

_SITE = planner.site_graph().joined(bars.ON_THE_SITE)
_OWN = planner.ON_EACH_PLATFORM.joined(bars.ON_EACH_PLATFORM)
_HABITS = planner.usual_habits()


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
    new = {"gpu_racks", *SHOWN, *parts, GUARD, *LOST.values()}
    new |= {need for remark in (*REMARKS, *IMPOSSIBLE.values()) for need in remark.needs}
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
                bits = Given.usual(symbols.number_bits, PRECISIONS[precision], precision)
                added = Graph(hardware.inputs(precision)).without(hardware.fields)
                peaks[precision] = layer(added | {"number_bits": bits})
        return {
            "title": hardware.title,
            "nodes": layer(planner.platform_nodes(hardware.fields, ())),
            "resized": layer(planner.platform_nodes(hardware.fields, RESIZING)),
            "peaks": peaks,
            "usualPrecision": hardware.usual_precision,
            "canBeSearched": hardware.fields.keys() >= set(FOR_TIMING),
        }

    def model(name: str) -> dict[str, Any]:
        """A model's shape, and the constants of the step by size that were fitted to it."""
        shape = read_scenario(RawScenario({"model": name})).given
        return layer(planner.fitted_to(name).joined(shape))

    # The aliases of a platform share its fields, and its own name comes first.
    known = known_hardware()
    names = {a: next(n for n in known if known[n].fields is known[a].fields) for a in known}
    return {
        "site": layer(_SITE),
        "own": layer(_OWN),
        "itsGpus": program.node("gpus", planner.ITS_GPUS),
        "combined": {name: how for name, how in COMBINED.items() if name in (*_OWN, *_HABITS)}
        | dict.fromkeys(bars.SUMMED, "sum"),
        "variations": [
            {"names": names, "cases": {" ".join(given): layer(x) for given, x in cases.items()}}
            for names, cases in _VARIATIONS.items()
        ],
        "platforms": {name: platform(known[name]) for name in dict.fromkeys(names.values())},
        "platformNames": names,
        "models": {name: model(name) for name in model_shapes.presets()},
    }
